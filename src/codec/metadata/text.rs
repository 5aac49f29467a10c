//! Text that a file holds under a keyword of its writer's choice, as PNG does.

use super::ifd::tag;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedText {
    pub keyword: String,
    pub text: String,
    /// The language's code and the keyword in that language. Both are usually empty.
    pub translation: [String; 2],
}

impl NamedText {
    /// The EXIF tag that means the same, for some of the keywords that PNG defines.
    pub(super) fn exif_tag(&self) -> Option<u16> {
        Some(match self.keyword.to_lowercase().as_str() {
            "title" => tag::DOCUMENT_NAME,
            "description" => tag::DESCRIPTION,
            "author" | "artist" => tag::ARTIST,
            "copyright" => tag::COPYRIGHT,
            "software" => tag::SOFTWARE,
            _ => return None,
        })
    }

    pub(super) fn tells_rights(&self) -> bool {
        matches!(self.exif_tag(), Some(tag::ARTIST | tag::COPYRIGHT))
    }

    pub(super) fn to_comment(&self) -> Vec<u8> {
        format!("{}: {}", self.keyword, self.text).into_bytes()
    }
}

/// It goes by the name alone, as the makers of drones and phones have names of their own.
pub(super) fn tells_location(name: &str) -> bool {
    const PARTS: &[&str] = &["gps", "latitude", "longitude", "longtitude", "altitude", "location"];
    const PLACES: &[&str] = &["city", "state", "provincestate", "country", "countrycode", "countryname"];
    let name = name.to_ascii_lowercase();
    PARTS.iter().any(|part| name.contains(part)) || PLACES.contains(&name.as_str())
}
