//! Extended XMP: a JPEG keeps the properties that overfill a segment in a second packet.

use super::scan::{Property, RDF, Scan, XMLNS};

pub const NOTE: &str = "http://ns.adobe.com/xmp/note/";

/// The second packet. The first names it by its digest.
pub struct Extension {
    /// MD5, in 32 capital hexadecimal digits.
    pub digest: String,
    pub text: String,
}

/// One packet with the properties of both. `None` if either is unsound.
pub fn join(first: &str, second: &str) -> Option<String> {
    let (first, second) = (Scan::new(first), Scan::new(second));
    let from = second.named(RDF, "RDF").next().filter(|_| second.is_sound)?;
    // A description takes along the namespaces that are declared above it.
    let above = second.properties.iter().take_while(|each| each.whole.start < from.value.start);
    let bindings: Vec<&Property> = above.filter(|each| each.namespace == XMLNS).take(32).collect();
    let mut edits = Vec::new();
    for description in
        outermost(second.inside(from), |each| each.is(RDF, "Description")).into_iter().take(256)
    {
        let start = description.whole.start;
        let after_name = start + second.text[start..].find([' ', '\t', '\r', '\n', '/', '>'])?;
        let own =
            second.inside(description).iter().take_while(|each| each.whole.start < description.value.start);
        let mut declared: Vec<&str> =
            own.filter(|each| each.namespace == XMLNS).map(|each| &*each.name).collect();
        for binding in bindings.iter().rev().filter(|binding| binding.whole.len() < 256) {
            if !declared.contains(&&*binding.name) {
                declared.push(&binding.name);
                edits.push((after_name..after_name, format!(" {}", &second.text[binding.whole.clone()])));
            }
        }
    }
    edits.push((0..from.value.start, String::new()));
    edits.push((from.value.end..second.text.len(), String::new()));
    append(&first, second.edited(edits))
}

/// Moves the largest properties to a second packet, until the first takes at most `room` bytes.
pub fn split(text: &str, room: usize) -> Option<(String, Extension)> {
    /// For the description that names the second packet.
    const RESERVED: usize = 320;
    let scan = Scan::new(text);
    let root = scan.properties.first().filter(|_| scan.is_sound)?;
    let mut staying = outermost(&scan.properties, |each| !each.is_syntax());
    staying.sort_by_key(|property| property.whole.len());
    let (mut moving, mut length) = (Vec::new(), text.len() + RESERVED);
    while length > room {
        let largest = staying.pop()?;
        length -= largest.whole.len();
        moving.push(largest.removal());
    }
    // The second has no `xpacket` wrapper.
    let wrapper = [(0..root.whole.start, String::new()), (root.whole.end..text.len(), String::new())];
    let second = scan.edited(staying.into_iter().map(Property::removal).chain(wrapper));
    let digest = format!("{:X}", md5::compute(&second));
    let note = format!(
        "<rdf:Description xmlns:rdf='{RDF}' rdf:about='' xmlns:xmpNote='{NOTE}' xmpNote:HasExtendedXMP='{digest}'/>"
    );
    let first = append(&Scan::new(&scan.edited(moving)), note)?;
    Some((first, Extension { digest, text: second }))
}

fn append(packet: &Scan, descriptions: String) -> Option<String> {
    let list = packet.named(RDF, "RDF").next().filter(|list| list.value.end < list.whole.end)?;
    Some(packet.edited([(list.value.end..list.value.end, descriptions)]))
}

/// The wanted properties that lie in no other wanted one.
fn outermost(properties: &[Property], is_wanted: impl Fn(&Property) -> bool) -> Vec<&Property> {
    let mut found: Vec<&Property> = Vec::new();
    for property in properties.iter().filter(|property| is_wanted(property)) {
        if found.last().is_none_or(|last| last.whole.end <= property.whole.start) {
            found.push(property);
        }
    }
    found
}
