//! XMP, carried as text. Only the few properties that an edit makes false are touched.

use std::ops::Range;

use crate::base::geometry::Size;

const TIFF: &str = "http://ns.adobe.com/tiff/1.0/";
const EXIF: &str = "http://ns.adobe.com/exif/1.0/";
const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";

/// Properties that show the old pixels, or point to parts of the old file that are not carried.
const LEFT_BEHIND: &[(&str, &str)] = &[
    ("http://ns.adobe.com/xap/1.0/", "Thumbnails"),
    ("http://ns.adobe.com/xmp/note/", "HasExtendedXMP"),
    ("http://ns.adobe.com/hdr-gain-map/1.0/", "Version"),
    ("http://ns.google.com/photos/1.0/container/", "Directory"),
    ("http://ns.google.com/photos/1.0/camera/", "MotionPhoto"),
    ("http://ns.google.com/photos/1.0/camera/", "MicroVideo"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Xmp(String);

/// Where a property lies in the text: all of it, and its value.
struct Property {
    whole: Range<usize>,
    value: Range<usize>,
}

impl Xmp {
    pub(super) fn new(packet: &[u8]) -> Option<Self> {
        let mut xmp = Self(String::from_utf8_lossy(packet).trim_end_matches('\0').to_owned());
        LEFT_BEHIND.iter().for_each(|(namespace, name)| xmp.remove(namespace, name));
        xmp.0.contains('<').then_some(xmp)
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub(super) fn reset_orientation(&mut self) {
        self.correct(TIFF, "Orientation", 1);
    }

    pub(super) fn describe(&mut self, size: Size, dpi: Option<[f64; 2]>) {
        self.correct(TIFF, "ImageWidth", size.width);
        self.correct(TIFF, "ImageLength", size.height);
        self.correct(EXIF, "PixelXDimension", size.width);
        self.correct(EXIF, "PixelYDimension", size.height);
        if let Some(dpi) = dpi {
            for (name, value) in ["XResolution", "YResolution"].into_iter().zip(dpi) {
                self.correct(TIFF, name, format_args!("{}/100", (value * 100.0).round()));
            }
            self.correct(TIFF, "ResolutionUnit", 2);
        }
    }

    pub(super) fn set_colour_space(&mut self, srgb: bool) {
        self.correct(EXIF, "ColorSpace", if srgb { 1 } else { 0xffff });
        self.remove(PHOTOSHOP, "ICCProfile");
    }

    /// If it is larger than `room`, drops its padding and Photoshop's list of ancestors, which can
    /// grow to megabytes. Returns whether it fits.
    pub(super) fn shrink_to(&mut self, room: usize) -> bool {
        if self.0.len() > room {
            self.remove(PHOTOSHOP, "DocumentAncestors");
            if let Some(end) = self.0.rfind("<?xpacket end") {
                self.0.replace_range(self.0[..end].trim_end().len()..end, "\n");
            }
        }
        self.0.len() <= room
    }

    fn correct(&mut self, namespace: &str, name: &str, value: impl std::fmt::Display) {
        self.replace(namespace, name, |found| found.value, &value.to_string());
    }

    fn remove(&mut self, namespace: &str, name: &str) {
        self.replace(namespace, name, |found| found.whole, "");
    }

    fn replace(&mut self, namespace: &str, name: &str, part: fn(Property) -> Range<usize>, with: &str) {
        let Some(prefix) = self.prefix(namespace) else { return };
        let name = format!("{prefix}:{name}");
        // A property stands once in a sound packet. The bound keeps an unsound one from taking long.
        let places: Vec<usize> = self.0.match_indices(&name).map(|(at, _)| at).take(16).collect();
        for at in places.into_iter().rev() {
            if let Some(found) = self.property_at(at, &name) {
                self.0.replace_range(part(found), with);
            }
        }
    }

    /// The prefix that this packet has chosen for a namespace.
    fn prefix(&self, namespace: &str) -> Option<&str> {
        self.0.match_indices(namespace).find_map(|(at, _)| {
            let (quote, after) = (self.0[..at].chars().next_back()?, &self.0[at + namespace.len()..]);
            let before = self.0[..at].strip_suffix(['"', '\''])?.trim_end().strip_suffix('=')?.trim_end();
            // Stopping at quotes keeps each search from passing the match before it.
            let prefix = before.rsplit(|each: char| each.is_whitespace() || "\"'".contains(each)).next()?;
            prefix.strip_prefix("xmlns:").filter(|_| after.starts_with(quote))
        })
    }

    /// The element or attribute whose name starts at `at`, if one does.
    fn property_at(&self, at: usize, name: &str) -> Option<Property> {
        let (before, after) = (self.0.get(..at)?, self.0.get(at..)?.strip_prefix(name)?);
        let position = |rest: &str| self.0.len() - rest.len();
        if before.ends_with('<') && after.starts_with(|next: char| next == '>' || next.is_whitespace()) {
            let (attributes, inside) = after.split_once('>')?;
            let closing = format!("</{name}>");
            let end = position(inside) + inside.find(&closing).filter(|_| !attributes.ends_with('/'))?;
            Some(Property { whole: at - 1..end + closing.len(), value: position(inside)..end })
        } else if before.ends_with(char::is_whitespace) {
            let quoted = after.trim_start().strip_prefix('=')?.trim_start();
            let inside = quoted.strip_prefix(['"', '\''])?;
            let end = position(inside) + inside.find(&quoted[..1])?;
            Some(Property { whole: at..end + 1, value: position(inside)..end })
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn properties_are_corrected_in_either_form_under_any_prefix() {
        let packet = |orientation, width, thumbnail| {
            format!(
                "<d xmlns:t='{TIFF}' xmlns:xap=\"http://ns.adobe.com/xap/1.0/\" t:Orientation = \"{orientation}\" \
                 not:Orientation='6'><t:ImageWidth>{width}</t:ImageWidth>{thumbnail}<t:Make>Été</t:Make></d>"
            )
        };
        let mut xmp = Xmp::new(packet(6, 4000, "<xap:Thumbnails>old</xap:Thumbnails>").as_bytes()).unwrap();
        xmp.reset_orientation();
        xmp.describe(Size::new(12, 34), None);
        assert_eq!(xmp.0, packet(1, 12, ""));
    }

    #[test]
    fn the_search_for_a_prefix_stops_at_the_value_before_it() {
        assert_eq!(Xmp(format!("<d a='{TIFF}'xmlns:t='{TIFF}'/>")).prefix(TIFF), Some("t"));
    }
}
