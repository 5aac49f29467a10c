//! Takes arbitrary bytes through each of our own parsers, and on through what uses the result.
//!
//! The fuzzer and the mutation tests share it. A refusal is no finding, but a panic is.

#[cfg(test)]
pub(crate) mod corpus;
pub(crate) mod pictures;

mod steps;
mod templates;
#[cfg(test)]
mod tests;

use crate::base::error::{Error, Kind, Result};
use crate::base::text;

/// `parser` is one of the names in `scripts/fuzz`.
pub(crate) fn exercise(parser: &str, bytes: &[u8]) -> Result<()> {
    match parser {
        "steps" => steps::typed(&text::decode(bytes)),
        "recipes" => steps::recipe(&text::decode(bytes)),
        "cube" => steps::table(&text::decode(bytes)),
        "templates" => templates::typed(&text::decode(bytes)),
        "metadata" => pictures::metadata(bytes).and_then(|()| steps::profile(bytes)),
        // Keeps the search from wandering off into other formats.
        format if pictures::parser_of(bytes).as_deref() != Some(format) => {
            Err(Error::new(Kind::Unrecognised, "another format"))
        }
        _ => pictures::picture(bytes),
    }
}
