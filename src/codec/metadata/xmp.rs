//! XMP, carried as text. Only the few properties that an edit makes false are touched, and
//! every other byte stays as it is.

use std::ops::Range;

use quick_xml::NsReader;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attribute;
use quick_xml::name::{LocalName, Namespace, ResolveResult};

use crate::base::geometry::Size;

const TIFF: &str = "http://ns.adobe.com/tiff/1.0/";
const EXIF: &str = "http://ns.adobe.com/exif/1.0/";
const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";
const DUBLIN_CORE: &str = "http://purl.org/dc/elements/1.1/";
/// The namespaces of the packet's own structure.
const SYNTAX: &[&str] = &[
    "adobe:ns:meta/",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/XML/1998/namespace",
    "http://www.w3.org/2000/xmlns/",
];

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

    pub(super) fn without_location(self) -> Option<Self> {
        self.retain(|_, name| !tells_location(name))
    }

    pub(super) fn only_rights(self) -> Option<Self> {
        self.retain(tells_rights)
    }

    /// Keeps the properties, at any depth, whose namespace and name are wanted. `None` if there are
    /// none, or if the text is not sound XML, as the rest might then hide anything.
    fn retain(self, is_wanted: fn(&str, &str) -> bool) -> Option<Self> {
        let text = self.text.trim_start_matches('\u{feff}');
        let mut sieve = Sieve { is_wanted, unwanted: Vec::new(), has_wanted: false };
        sieve.walk(text)?;
        let mut kept = String::new();
        let mut from = 0;
        for place in sieve.unwanted {
            kept += &text[from..place.start];
            from = place.end;
        }
        kept += &text[from..];
        sieve.has_wanted.then_some(Self { text: kept })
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

/// It goes by the name alone, as the makers of drones and phones have namespaces of their own.
fn tells_location(name: &str) -> bool {
    const PARTS: &[&str] = &["gps", "latitude", "longitude", "longtitude", "altitude", "location"];
    const PLACES: &[&str] = &["city", "state", "provincestate", "country", "countrycode", "countryname"];
    let name = name.to_ascii_lowercase();
    PARTS.iter().any(|part| name.contains(part)) || PLACES.contains(&name.as_str())
}

fn tells_rights(namespace: &str, name: &str) -> bool {
    matches!(
        (namespace, name),
        (DUBLIN_CORE, "creator" | "rights")
            | (TIFF, "Artist" | "Copyright")
            | (PHOTOSHOP, "Credit" | "AuthorsPosition")
            | ("http://ns.adobe.com/xap/1.0/rights/", _)
            | ("http://ns.useplus.org/ldf/xmp/1.0/", _)
            | ("http://creativecommons.org/ns#", _)
    )
}

/// Sorts a packet's properties into wanted and unwanted.
struct Sieve {
    is_wanted: fn(&str, &str) -> bool,
    /// Places in the text, in order.
    unwanted: Vec<Range<usize>>,
    has_wanted: bool,
}

impl Sieve {
    /// `None` if the text is not sound XML.
    fn walk(&mut self, text: &str) -> Option<()> {
        // The parser hands out slices of the text.
        let offset = |slice: &[u8]| slice.as_ptr().addr() - text.as_ptr().addr();
        let mut reader = NsReader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        while reader.resolver().level() < MOST_DEPTH {
            let start = reader.buffer_position() as usize;
            let (element, has_content) = match reader.read_event().ok()? {
                Event::Start(element) => (element, true),
                Event::Empty(element) => (element, false),
                Event::Eof => return Some(()),
                _ => continue,
            };
            if !self.keeps(reader.resolver().resolve_element(element.name())) {
                if has_content {
                    reader.read_to_end(element.name()).ok()?;
                }
                self.unwanted.push(start..reader.buffer_position() as usize);
                continue;
            }
            for attribute in element.attributes().with_checks(false) {
                let Attribute { key, value } = attribute.ok()?;
                if key.as_namespace_binding().is_none()
                    && !self.keeps(reader.resolver().resolve_attribute(key))
                {
                    let closing_quote = 1;
                    self.unwanted.push(offset(key.as_ref())..offset(&value) + value.len() + closing_quote);
                }
            }
        }
        None
    }

    fn keeps(&mut self, (namespace, name): (ResolveResult, LocalName)) -> bool {
        let namespace = match namespace {
            ResolveResult::Bound(Namespace(bytes)) => String::from_utf8_lossy(bytes),
            _ => "".into(),
        };
        if SYNTAX.contains(&&*namespace) {
            return true;
        }
        let is_wanted = (self.is_wanted)(&namespace, &String::from_utf8_lossy(name.as_ref()));
        self.has_wanted |= is_wanted;
        is_wanted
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
    fn properties_are_sifted_in_either_form_and_a_malformed_packet_goes_whole() {
        let packet = |latitude, city| {
            format!(
                "<r:Description xmlns:r='{}' xmlns:t='{TIFF}' xmlns:d='urn:drone' r:about='' {latitude} \
                 t:Artist='Ann'>{city}</r:Description>",
                SYNTAX[1]
            )
        };
        let xmp =
            Xmp::new(packet("d:GpsLatitude='1'", "<d:City><r:li>Oslo</r:li></d:City>").as_bytes()).unwrap();
        assert_eq!(xmp.clone().without_location().unwrap().text, packet("", ""));
        assert_eq!(xmp.only_rights().unwrap().text, packet("", ""));
        assert_eq!(Xmp::new(packet("", "<d:City>Oslo").as_bytes()).unwrap().without_location(), None);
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
