//! Finds where each property lies in an XMP packet, so that one can change and all else stay as it is.

use std::ops::Range;

use quick_xml::NsReader;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attribute;
use quick_xml::name::{LocalName, Namespace, ResolveResult};

pub const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
pub const XMLNS: &str = "http://www.w3.org/2000/xmlns/";
/// The namespaces of the packet's own structure.
const SYNTAX: &[&str] = &["adobe:ns:meta/", RDF, "http://www.w3.org/XML/1998/namespace", XMLNS];

// No sound packet passes these bounds, which keep an unsound one from taking long.
const MOST_PROPERTIES: usize = 1 << 20;
const MOST_DEPTH: usize = 64;
const LONGEST_NAMESPACE: usize = 128;

/// An element or an attribute. XMP may write a property as either.
pub struct Property {
    pub namespace: String,
    pub name: String,
    pub whole: Range<usize>,
    pub value: Range<usize>,
}

/// A place in the text, and what to put there.
pub type Edit = (Range<usize>, String);

pub struct Scan<'a> {
    pub text: &'a str,
    /// In the order in which they start, as far as the text is XML.
    pub properties: Vec<Property>,
    pub is_sound: bool,
}

impl Property {
    fn new((namespace, name): (ResolveResult, LocalName), whole: Range<usize>, value: Range<usize>) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let namespace = match namespace {
            ResolveResult::Bound(Namespace(bytes)) if bytes.len() <= LONGEST_NAMESPACE => text(bytes),
            _ => String::new(),
        };
        Self { namespace, name: text(name.as_ref()), whole, value }
    }

    pub fn is(&self, namespace: &str, name: &str) -> bool {
        self.name == name && self.namespace == namespace
    }

    pub fn is_syntax(&self) -> bool {
        SYNTAX.contains(&self.namespace.as_str())
    }

    pub fn removal(&self) -> Edit {
        (self.whole.clone(), String::new())
    }

    pub fn correction(&self, value: impl ToString) -> Edit {
        // An element such as `<a/>` has no place for a value.
        let has_place = self.value.end < self.whole.end;
        if has_place { (self.value.clone(), value.to_string()) } else { self.removal() }
    }
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scan = Self { text, properties: Vec::new(), is_sound: false };
        scan.is_sound = scan.walk().is_some();
        // An element that was never closed has no length.
        scan.properties.retain(|property| !property.whole.is_empty());
        scan
    }

    /// `None` at the first fault.
    fn walk(&mut self) -> Option<()> {
        // The parser hands out slices of the text, but its own positions do not count a byte-order mark.
        let (address, body) = (self.text.as_ptr().addr(), self.text.trim_start_matches('\u{feff}'));
        let offset = |slice: &[u8]| slice.as_ptr().addr() - address;
        let position = |reader: &NsReader<&[u8]>| offset(body.as_bytes()) + reader.buffer_position() as usize;
        let mut reader = NsReader::from_str(body);
        reader.config_mut().allow_dangling_amp = true;
        let mut open: Vec<usize> = Vec::new();
        while open.len() < MOST_DEPTH {
            let start = position(&reader);
            let (element, has_content) = match reader.read_event().ok()? {
                Event::Start(element) => (element, true),
                Event::Empty(element) => (element, false),
                Event::End(_) => {
                    let closed = &mut self.properties[open.pop()?];
                    (closed.value.end, closed.whole.end) = (start, position(&reader));
                    continue;
                }
                Event::Eof => return open.is_empty().then_some(()),
                _ => continue,
            };
            let (end, resolver) = (position(&reader), reader.resolver());
            if has_content {
                open.push(self.properties.len());
            }
            let whole = if has_content { start..start } else { start..end };
            self.add(Property::new(resolver.resolve_element(element.name()), whole, end..end))?;
            for attribute in element.attributes().with_checks(false) {
                let Attribute { key, value } = attribute.ok()?;
                let value = offset(&value)..offset(&value) + value.len();
                let closing_quote = 1;
                let whole = offset(key.as_ref())..value.end + closing_quote;
                let mut property = Property::new(resolver.resolve_attribute(key), whole, value);
                if key.as_namespace_binding().is_some() {
                    property.namespace = XMLNS.into();
                }
                self.add(property)?;
            }
        }
        None
    }

    fn add(&mut self, property: Property) -> Option<()> {
        self.properties.push(property);
        (self.properties.len() < MOST_PROPERTIES).then_some(())
    }

    pub fn named(&self, namespace: &str, name: &str) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(move |property| property.is(namespace, name))
    }

    /// All that a property holds, at any depth.
    pub fn inside(&self, outer: &Property) -> &[Property] {
        let first_from = |place: usize| self.properties.partition_point(|each| each.whole.start < place);
        &self.properties[first_from(outer.whole.start + 1)..first_from(outer.whole.end)]
    }

    pub fn value(&self, property: &Property) -> &'a str {
        self.text[property.value.clone()].trim()
    }

    pub fn number(&self, property: &Property) -> Option<f64> {
        self.value(property).parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The text with the edits made. One that lies within another is moot.
    pub fn edited(&self, edits: impl IntoIterator<Item = Edit>) -> String {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|(place, _)| place.start);
        let mut text = String::new();
        let mut from = 0;
        for (place, with) in edits {
            if place.start >= from {
                text += &self.text[from..place.start];
                text += &with;
                from = place.end;
            }
        }
        text + &self.text[from..]
    }
}
