//! XMP, carried as text. Only the few properties that an edit makes false are touched, and
//! every other byte stays as it is.

mod scan;

mod extended;
mod positions;

use std::borrow::Cow;

pub use extended::Extension;
use scan::{Property, RDF, Scan};

use super::left_out::LeftOut;
use super::reframing::Reframing;
use super::text::tells_location;
use crate::base::geometry::Size;

const TIFF: &str = "http://ns.adobe.com/tiff/1.0/";
const EXIF: &str = "http://ns.adobe.com/exif/1.0/";
const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";
const DUBLIN_CORE: &str = "http://purl.org/dc/elements/1.1/";

/// Properties that show the old pixels, or point to parts of the old file that are not carried. Those
/// that are a loss have a name for the warning, unless a reader warns of the part itself.
const LEFT_BEHIND: &[(&str, &str, Option<&str>)] = &[
    ("http://ns.adobe.com/xap/1.0/", "Thumbnails", None),
    (extended::NOTE, "HasExtendedXMP", None),
    ("http://ns.adobe.com/hdr-gain-map/1.0/", "Version", None),
    ("http://ns.google.com/photos/1.0/container/", "Directory", None),
    ("http://ns.google.com/photos/1.0/camera/", "MotionPhoto", None),
    ("http://ns.google.com/photos/1.0/camera/", "MicroVideo", None),
    ("http://ns.google.com/photos/1.0/image/", "Data", Some("a second picture in XMP")),
    ("http://ns.google.com/photos/1.0/depthmap/", "Data", Some("a depth map")),
    ("http://ns.google.com/photos/1.0/depthmap/", "Confidence", Some("a depth map")),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Xmp {
    text: String,
}

impl Xmp {
    pub(super) fn new(packet: &[u8], left_out: &mut LeftOut) -> Option<Self> {
        let mut xmp = Self { text: to_text(packet) };
        for (namespace, name, loss) in LEFT_BEHIND {
            let length = xmp.text.len();
            xmp.remove(namespace, name);
            if let Some(loss) = loss.filter(|_| xmp.text.len() < length) {
                left_out.note(loss);
            }
        }
        xmp.text.contains('<').then_some(xmp)
    }

    /// The gamma that SilverFast says a packet's scan has.
    pub fn scanner_gamma(packet: &[u8]) -> Option<f64> {
        let text = to_text(packet);
        let scan = Scan::new(&text);
        let is_gamma = |property: &&Property| {
            property.name == "Gamma"
                && (property.namespace.starts_with("LSI")
                    || property.namespace.to_lowercase().contains("silverfast"))
        };
        scan.number(scan.properties.iter().find(is_gamma)?)
    }

    /// One packet with the properties of a JPEG's two. `None` if either is unsound.
    pub fn join(packet: &[u8], extension: &[u8]) -> Option<String> {
        extended::join(&to_text(packet), &to_text(extension))
    }

    /// A packet of at most `room` bytes, and an extension with the rest if need be. `None` if it
    /// is too large and too malformed to be split.
    pub fn split(&self, room: usize) -> Option<(Cow<'_, str>, Option<Extension>)> {
        let mut text = Cow::from(&self.text);
        // The padding goes first.
        if let Some(end) = text.rfind("<?xpacket end").filter(|_| text.len() > room) {
            text = format!("{}\n{}", text[..end].trim_end(), &text[end..]).into();
        }
        if text.len() <= room {
            return Some((text, None));
        }
        extended::split(&text, room).map(|(first, extension)| (first.into(), Some(extension)))
    }

    pub(super) fn follow(&mut self, reframing: Reframing, left_out: &mut LeftOut) {
        self.text = positions::follow(&self.text, reframing, left_out);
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

    /// Sets Dublin Core's `rights` or `creator`, in `old` or in a new packet.
    pub(super) fn with_credit(mut old: Option<Self>, name: &str, text: &str, left_out: &mut LeftOut) -> Self {
        let (list, language, twin) = if name == "rights" {
            ("Alt", " xml:lang=\"x-default\"", "Copyright")
        } else {
            ("Seq", "", "Artist")
        };
        if let Some(xmp) = &mut old {
            xmp.remove(TIFF, twin);
        }
        let value = format!(
            "<rdf:{list}><rdf:li{language}>{}</rdf:li></rdf:{list}>",
            quick_xml::escape::escape(text)
        );
        Self::with(old, ("dc", DUBLIN_CORE), name, &value, left_out)
    }

    pub(super) fn with_rating(old: Option<Self>, rating: i8, left_out: &mut LeftOut) -> Self {
        Self::with(old, ("xmp", "http://ns.adobe.com/xap/1.0/"), "Rating", &rating.to_string(), left_out)
    }

    /// `value` is XML. A packet with no sound place for it is replaced, and noted.
    fn with(
        old: Option<Self>,
        (prefix, namespace): (&str, &str),
        name: &str,
        value: &str,
        left_out: &mut LeftOut,
    ) -> Self {
        let description = format!(
            "<rdf:Description rdf:about=\"\" xmlns:rdf=\"{RDF}\" xmlns:{prefix}=\"{namespace}\">\
             <{prefix}:{name}>{value}</{prefix}:{name}></rdf:Description>"
        );
        if let Some(mut xmp) = old {
            xmp.remove(namespace, name);
            let scan = Scan::new(&xmp.text);
            if let Some(root) = scan.named(RDF, "RDF").find(|root| root.value.end < root.whole.end) {
                // All descriptions of a packet must be about the same thing.
                let about = scan
                    .named(RDF, "about")
                    .next()
                    .map_or("", |about| scan.value(about))
                    .replace('"', "&quot;");
                let description = description.replacen("about=\"", &format!("about=\"{about}"), 1);
                return Self { text: scan.edited([(root.value.end..root.value.end, description)]) };
            }
            left_out.note("XMP that is too malformed to be added to");
        }
        let text = format!(
            "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?><x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\
             <rdf:RDF xmlns:rdf=\"{RDF}\">{description}</rdf:RDF></x:xmpmeta><?xpacket end=\"w\"?>"
        );
        Self { text }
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
        let scan = Scan::new(&self.text);
        let (mut unwanted, mut has_wanted): (Vec<&Property>, _) = (Vec::new(), false);
        for property in scan.properties.iter().filter(|property| !property.is_syntax()) {
            if unwanted.last().is_some_and(|last| last.whole.end > property.whole.start) {
                continue;
            } else if is_wanted(&property.namespace, &property.name) {
                has_wanted = true;
            } else {
                unwanted.push(property);
            }
        }
        (scan.is_sound && has_wanted)
            .then(|| Self { text: scan.edited(unwanted.into_iter().map(Property::removal)) })
    }

    fn correct(&mut self, namespace: &str, name: &str, value: impl std::fmt::Display) {
        self.edit(namespace, name, |property| property.correction(&value));
    }

    fn remove(&mut self, namespace: &str, name: &str) {
        self.edit(namespace, name, Property::removal);
    }

    fn edit(&mut self, namespace: &str, name: &str, edit: impl Fn(&Property) -> scan::Edit) {
        // Most properties are absent, which shows without parsing.
        if self.text.contains(name) && self.text.contains(namespace) {
            let scan = Scan::new(&self.text);
            self.text = scan.edited(scan.named(namespace, name).map(edit));
        }
    }
}

fn to_text(packet: &[u8]) -> String {
    String::from_utf8_lossy(packet).trim_end_matches('\0').to_owned()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(packet: &[u8]) -> Option<Xmp> {
        Xmp::new(packet, &mut LeftOut::default())
    }

    #[test]
    fn properties_are_corrected_in_either_form_under_any_prefix() {
        let packet = |orientation, width, thumbnail| {
            format!(
                "<d xmlns:t='{TIFF}' xmlns:xap=\"http://ns.adobe.com/xap/1.0/\" t:Orientation = \"{orientation}\" \
                 not:Orientation='6'><t:ImageWidth>{width}</t:ImageWidth>{thumbnail}<t:Make>Été</t:Make></d>"
            )
        };
        let mut xmp = read(packet(6, 4000, "<xap:Thumbnails>old</xap:Thumbnails>").as_bytes()).unwrap();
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
        let mut xmp = read(packet(6).as_bytes()).unwrap();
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
                scan::RDF
            )
        };
        let xmp = read(packet("d:GpsLatitude='1'", "<d:City><r:li>Oslo</r:li></d:City>").as_bytes()).unwrap();
        assert_eq!(xmp.clone().without_location().unwrap().text, packet("", ""));
        assert_eq!(xmp.only_rights().unwrap().text, packet("", ""));
        assert_eq!(read(packet("", "<d:City>Oslo").as_bytes()).unwrap().without_location(), None);
    }

    #[test]
    fn a_cut_packet_is_corrected_as_far_as_it_goes() {
        let packet =
            |orientation| format!("<d xmlns:t='{TIFF}' t:Orientation='{orientation}'><t:Orientation>6</t:");
        let mut xmp = read(packet(6).as_bytes()).unwrap();
        xmp.reset_orientation();
        assert_eq!(xmp.text, packet(1));
    }
}
