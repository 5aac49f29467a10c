//! Name templates such as `{folder}-{n:03}`. No name that one makes can leave the output folder.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::base::text;

const FIELDS: [(&str, NameField); 8] = [
    ("stem", NameField::Stem),
    ("ext", NameField::Extension),
    ("folder", NameField::Folder),
    ("n", NameField::Number),
    ("width", NameField::Width),
    ("height", NameField::Height),
    ("date", NameField::Date),
    ("page", NameField::Page),
];
const MOST_DIGITS: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Template {
    parts: Vec<TemplatePart>,
    pub(super) typed: String,
}

#[derive(Clone, Debug, PartialEq)]
enum TemplatePart {
    Text(String),
    /// A number is padded with zeros to this many digits.
    Field(NameField, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NameField {
    Stem,
    Extension,
    Folder,
    Number,
    Width,
    Height,
    Date,
    Page,
}

/// What the fields stand for.
pub(crate) struct NameFields<'a> {
    pub stem: &'a OsStr,
    pub extension: &'a OsStr,
    pub folder: &'a OsStr,
    pub number: usize,
    pub size: Size,
    /// When the picture was taken, as EXIF writes that.
    pub captured: &'a str,
    pub page: usize,
}

impl Default for Template {
    fn default() -> Self {
        Self { parts: vec![TemplatePart::Field(NameField::Stem, 0)], typed: "{stem}".into() }
    }
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let mut parts = Vec::new();
        let mut rest = typed;
        while let Some(at) = rest.find(['{', '}']) {
            parts.push(literal(&rest[..at])?);
            let brace = &rest[at..=at];
            let after_brace = &rest[at + 1..];
            if let Some(after_pair) = after_brace.strip_prefix(brace) {
                parts.push(TemplatePart::Text(brace.into()));
                rest = after_pair;
            } else if brace == "{"
                && let Some((inside, after_field)) = after_brace.split_once('}')
            {
                parts.push(field(inside)?);
                rest = after_field;
            } else {
                return Err(Error::usage("a brace has no partner; write {{ or }} for one in the name"));
            }
        }
        parts.push(literal(rest)?);
        if typed.is_empty() {
            return Err(Error::usage("the name is empty; {stem} keeps the input's"));
        } else if typed.contains("..") || typed.starts_with('/') {
            return Err(Error::usage("this name could leave the output folder"));
        } else if typed.split('/').any(|name| name.is_empty() || name.starts_with('.')) {
            return Err(Error::usage("a name or subfolder cannot be empty or start with a dot"));
        }
        Ok(Self { parts, typed: typed.into() })
    }
}

fn literal(text: &str) -> Result<TemplatePart> {
    // On Windows, a backslash or a colon leads to other folders and drives.
    match text.chars().find(|&character| matches!(character, '\\' | ':') || character.is_control()) {
        Some(character) => Err(Error::usage(format!("a name cannot hold \"{character}\""))),
        None => Ok(TemplatePart::Text(text.into())),
    }
}

fn field(inside: &str) -> Result<TemplatePart> {
    let (name, digits) = match inside.split_once(':') {
        Some((name, digits)) => (name, Some(digits)),
        None => (inside, None),
    };
    let Some(&(_, field)) = FIELDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
        return Err(Error::usage(text::unknown("field", name, FIELDS.map(|(name, _)| name))));
    };
    match (digits.map(str::parse), field) {
        (None, _) => Ok(TemplatePart::Field(field, 0)),
        (
            Some(Ok(digits @ ..=MOST_DIGITS)),
            NameField::Number | NameField::Width | NameField::Height | NameField::Page,
        ) => Ok(TemplatePart::Field(field, digits)),
        _ => Err(Error::usage(format!(
            "only a number can be padded, to at most {MOST_DIGITS} digits, as in {{n:04}}"
        ))),
    }
}

impl Template {
    /// Whether adding an input can change the names of the others.
    pub(crate) fn is_numbered(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, TemplatePart::Field(NameField::Number, _)))
    }

    pub(crate) fn has_page(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, TemplatePart::Field(NameField::Page, _)))
    }

    /// The name without its extension. It is safe to use once [`check`] has passed it.
    pub(crate) fn fill(&self, fields: &NameFields) -> PathBuf {
        let mut name = OsString::new();
        for part in &self.parts {
            match *part {
                TemplatePart::Text(ref text) => name.push(text),
                TemplatePart::Field(NameField::Stem, _) => name.push(fields.stem),
                TemplatePart::Field(NameField::Extension, _) => name.push(fields.extension),
                TemplatePart::Field(NameField::Folder, _) => name.push(fields.folder),
                TemplatePart::Field(NameField::Date, _) => name.push(date_of(fields.captured)),
                TemplatePart::Field(NameField::Page, digits) => {
                    name.push(format!("{:0digits$}", fields.page))
                }
                TemplatePart::Field(NameField::Number, digits) => {
                    name.push(format!("{:0digits$}", fields.number))
                }
                TemplatePart::Field(NameField::Width, digits) => {
                    name.push(format!("{:0digits$}", fields.size.width))
                }
                TemplatePart::Field(NameField::Height, digits) => {
                    name.push(format!("{:0digits$}", fields.size.height))
                }
            }
        }
        name.into()
    }
}

/// Only digits get through, since a file can say anything.
fn date_of(captured: &str) -> String {
    let mut numbers = captured.trim().split([':', '-', '/', ' ', 'T']).map(|part| part.parse::<u16>().ok());
    match [(); 3].map(|()| numbers.next().flatten()) {
        [Some(year @ 1..), Some(month @ 1..=12), Some(day @ 1..=31)] => {
            format!("{year:04}-{month:02}-{day:02}")
        }
        _ => "undated".into(),
    }
}

/// Refuses what empty or odd fields can make of a sound template. `name` has its extension.
pub(crate) fn check(name: &Path) -> Result<()> {
    /// Most disks allow 255 bytes, some 255 characters.
    const LONGEST: usize = 255;
    for component in name.components() {
        match component {
            Component::Normal(part) if part.to_string_lossy().chars().count() > LONGEST => {
                let cause = format!("its new name is past the limit of {LONGEST} characters");
                return Err(Error::new(Kind::TooLarge, cause));
            }
            Component::Normal(part) if !part.as_encoded_bytes().starts_with(b".") => {}
            _ => {
                let cause = format!("\"{}\" is hidden or empty, so it cannot be a name", name.display());
                return Err(Error::new(Kind::Unsuitable, cause));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_filled_in() {
        let [stem, extension, folder] = ["v1.2", "TIF", "roll"].map(OsStr::new);
        let fields = NameFields {
            stem,
            extension,
            folder,
            number: 7,
            size: Size::new(640, 480),
            captured: "",
            page: 1,
        };
        let fill = |typed: &str| typed.parse::<Template>().unwrap().fill(&fields);
        assert_eq!(fill("{folder}-{n:03}_{n}"), Path::new("roll-007_7"));
        assert_eq!(fill("{ext}/{Stem} {{{width}×{height:4}}}"), Path::new("TIF/v1.2 {640×0480}"));
    }

    #[test]
    fn wrong_templates_are_refused_with_the_reason() {
        for (typed, reason) in [
            ("../{stem}", "leave"),
            ("/tmp/{stem}", "leave"),
            ("{stem}/../../x", "leave"),
            ("..\\{stem}", "cannot hold"),
            ("C:{stem}", "cannot hold"),
            (".tilewright/{stem}", "dot"),
            ("{stem}/", "empty"),
            ("", "empty"),
            ("{stem", "partner"),
            ("stem}", "partner"),
            ("{steam}", "did you mean \"stem\""),
            ("{stem:3}", "padded"),
            ("{n:999999999999}", "padded"),
        ] {
            let error = typed.parse::<Template>().unwrap_err();
            assert!(error.cause.contains(reason), "{typed}: {error}");
        }
    }
}
