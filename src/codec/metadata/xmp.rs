//! XMP, carried as text. Only the few properties that an edit makes false are touched, and
//! every other byte stays as it is.

use std::ops::Range;

use quick_xml::NsReader;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attribute;
use quick_xml::name::{Namespace, ResolveResult};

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

/// In a sound packet a property stands once, and not far down. These bounds keep an unsound one
/// from taking long.
const MOST_MATCHES: usize = 16;
const MOST_DEPTH: u16 = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Xmp {
    text: String,
}

/// Where a property lies in the text: all of it, and its value.
struct Property {
    whole: Range<usize>,
    value: Range<usize>,
}

impl Xmp {
    pub(super) fn new(packet: &[u8]) -> Option<Self> {
        let mut xmp = Self { text: String::from_utf8_lossy(packet).trim_end_matches('\0').to_owned() };
        for (namespace, name) in LEFT_BEHIND {
            xmp.remove(namespace, name);
        }
        xmp.text.contains('<').then_some(xmp)
    }

    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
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
        if self.text.len() > room {
            self.remove(PHOTOSHOP, "DocumentAncestors");
            if let Some(end) = self.text.rfind("<?xpacket end") {
                self.text.replace_range(self.text[..end].trim_end().len()..end, "\n");
            }
        }
        self.text.len() <= room
    }

    fn correct(&mut self, namespace: &str, name: &str, value: impl std::fmt::Display) {
        self.replace(namespace, name, |found| found.value, &value.to_string());
    }

    fn remove(&mut self, namespace: &str, name: &str) {
        self.replace(namespace, name, |found| found.whole, "");
    }

    fn replace(&mut self, namespace: &str, name: &str, part: fn(Property) -> Range<usize>, with: &str) {
        // Most properties are absent, which shows without parsing.
        if !self.text.contains(name) {
            return;
        }
        // The parser's positions do not count a byte-order mark.
        let text = self.text.trim_start_matches('\u{feff}');
        let start = self.text.len() - text.len();
        for property in find(text, namespace, name).into_iter().rev() {
            let place = part(property);
            self.text.replace_range(start + place.start..start + place.end, with);
        }
    }
}

/// The elements and attributes with this name, in order, as far as the text is XML.
fn find(text: &str, namespace: &str, name: &str) -> Vec<Property> {
    let is_wanted =
        |resolved: ResolveResult| resolved == ResolveResult::Bound(Namespace(namespace.as_bytes()));
    // The parser hands out slices of the text.
    let offset = |slice: &[u8]| slice.as_ptr().addr() - text.as_ptr().addr();
    let mut reader = NsReader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().check_end_names = false;
    let mut found = Vec::new();
    while found.len() < MOST_MATCHES && reader.resolver().level() < MOST_DEPTH {
        let start = reader.buffer_position() as usize;
        let (element, has_content) = match reader.read_event() {
            Ok(Event::Start(element)) => (element, true),
            Ok(Event::Empty(element)) => (element, false),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        if has_content
            && element.local_name().as_ref() == name.as_bytes()
            && is_wanted(reader.resolver().resolve_element(element.name()).0)
        {
            let Ok(content) = reader.read_to_end(element.name()) else { break };
            let value = content.start as usize..content.end as usize;
            found.push(Property { whole: start..reader.buffer_position() as usize, value });
            continue;
        }
        let mut attributes = element.attributes();
        let named = attributes
            .with_checks(false)
            .flatten()
            .filter(|each| each.key.local_name().as_ref() == name.as_bytes());
        for Attribute { key, value } in named.take(MOST_MATCHES) {
            if is_wanted(reader.resolver().resolve_attribute(key).0) {
                let value = offset(&value)..offset(&value) + value.len();
                let closing_quote = 1;
                found.push(Property { whole: offset(key.as_ref())..value.end + closing_quote, value });
            }
        }
    }
    found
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
        assert_eq!(xmp.text, packet(1, 12, ""));
    }

    #[test]
    fn what_only_looks_like_a_property_is_left_alone() {
        let packet = |orientation| {
            format!(
                "\u{feff}<?xpacket begin='\u{feff}'?>\r\n<r><!-- <t:Orientation>6</t:Orientation> -->\
                 <d xmlns:t='{TIFF}'><t:Make>Smith & t:Orientation='6'</t:Make>\
                 <t:Orientation\n>{orientation}</t:Orientation ></d>\
                 <d xmlns:t='urn:other' t:Orientation='6'/><d xmlns:u='{TIFF}' u:Orientation='{orientation}'/></r>  "
            )
        };
        let mut xmp = Xmp::new(packet(6).as_bytes()).unwrap();
        assert_eq!(xmp.text, packet(6));
        xmp.reset_orientation();
        assert_eq!(xmp.text, packet(1));
    }

    #[test]
    fn a_cut_packet_is_corrected_as_far_as_it_goes() {
        let packet =
            |orientation| format!("<d xmlns:t='{TIFF}' t:Orientation='{orientation}'><t:Orientation>6</t:");
        let mut xmp = Xmp::new(packet(6).as_bytes()).unwrap();
        xmp.reset_orientation();
        assert_eq!(xmp.text, packet(1));
    }
}
