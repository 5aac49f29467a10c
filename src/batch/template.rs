//! Name templates such as `{folder}-{n:03}`. No name that one makes can leave the output folder.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::base::text;

const FIELDS: [(&str, Field); 6] = [
    ("stem", Field::Stem),
    ("ext", Field::Extension),
    ("folder", Field::Folder),
    ("n", Field::Number),
    ("width", Field::Width),
    ("height", Field::Height),
];
const MOST_DIGITS: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Template(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    /// A number is padded with zeros to this many digits.
    Field(Field, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Field {
    Stem,
    Extension,
    Folder,
    Number,
    Width,
    Height,
}

/// What the fields stand for.
pub(super) struct Values<'a> {
    pub stem: &'a OsStr,
    pub extension: &'a OsStr,
    pub folder: &'a OsStr,
    pub number: usize,
    pub size: Size,
}

impl Default for Template {
    fn default() -> Self {
        Self(vec![Part::Field(Field::Stem, 0)])
    }
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let (mut parts, mut rest) = (Vec::new(), typed);
        while let Some(at) = rest.find(['{', '}']) {
            let (text, brace, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
            parts.push(literal(text)?);
            rest = match (after.strip_prefix(brace), after.split_once('}')) {
                (Some(after), _) => {
                    parts.push(Part::Text(brace.into()));
                    after
                }
                (None, Some((inside, after))) if brace == "{" => {
                    parts.push(field(inside)?);
                    after
                }
                _ => return Err(Error::usage("a brace has no partner; write {{ or }} for one in the name")),
            };
        }
        parts.push(literal(rest)?);
        if typed.is_empty() {
            return Err(Error::usage("the name is empty; {stem} keeps the input's"));
        } else if typed.contains("..") || typed.starts_with('/') {
            return Err(Error::usage("this name could leave the output folder"));
        } else if typed.split('/').any(|name| name.is_empty() || name.starts_with('.')) {
            return Err(Error::usage("a name or subfolder cannot be empty or start with a dot"));
        }
        Ok(Self(parts))
    }
}

fn literal(text: &str) -> Result<Part> {
    // On Windows the first two lead to other folders and drives.
    match text.chars().find(|&character| matches!(character, '\\' | ':') || character.is_control()) {
        Some(character) => Err(Error::usage(format!("a name cannot hold \"{character}\""))),
        None => Ok(Part::Text(text.into())),
    }
}

fn field(inside: &str) -> Result<Part> {
    let (name, digits) = inside.split_once(':').map_or((inside, None), |(name, digits)| (name, Some(digits)));
    let known = FIELDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let &(_, field) =
        known.ok_or_else(|| Error::usage(text::unknown("field", name, FIELDS.map(|(name, _)| name))))?;
    match (digits.map(str::parse), field) {
        (None, _) => Ok(Part::Field(field, 0)),
        (Some(Ok(digits @ ..=MOST_DIGITS)), Field::Number | Field::Width | Field::Height) => {
            Ok(Part::Field(field, digits))
        }
        _ => Err(Error::usage(format!(
            "only a number can be padded, to at most {MOST_DIGITS} digits, as in {{n:04}}"
        ))),
    }
}

impl Template {
    /// Whether adding an input can change the names of the others.
    pub(super) fn is_numbered(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Field(Field::Number, _)))
    }

    /// The name without its extension. It is safe to use once [`check`] has passed it.
    pub(super) fn fill(&self, values: &Values) -> PathBuf {
        let mut name = OsString::new();
        for part in &self.0 {
            match *part {
                Part::Text(ref text) => name.push(text),
                Part::Field(Field::Stem, _) => name.push(values.stem),
                Part::Field(Field::Extension, _) => name.push(values.extension),
                Part::Field(Field::Folder, _) => name.push(values.folder),
                Part::Field(Field::Number, digits) => name.push(format!("{:0digits$}", values.number)),
                Part::Field(Field::Width, digits) => name.push(format!("{:0digits$}", values.size.width)),
                Part::Field(Field::Height, digits) => name.push(format!("{:0digits$}", values.size.height)),
            }
        }
        name.into()
    }
}

/// Refuses what empty or odd fields can make of a sound template. `name` has its extension.
pub(super) fn check(name: &Path) -> Result<()> {
    /// Most disks allow 255 bytes, some 255 characters.
    const LONGEST: usize = 255;
    name.components().try_for_each(|component| match component {
        Component::Normal(part) if part.to_string_lossy().chars().count() > LONGEST => {
            Err(Error::failed(format!("its new name is past the limit of {LONGEST} characters")))
        }
        Component::Normal(part) if !part.as_encoded_bytes().starts_with(b".") => Ok(()),
        _ => Err(Error::failed(format!("\"{}\" is hidden or empty, so it cannot be a name", name.display()))),
    })
}

#[cfg(any(test, fuzzing))]
fn values<'a>(stem: &'a str, extension: &'a str, folder: &'a str) -> Values<'a> {
    let [stem, extension, folder] = [stem, extension, folder].map(OsStr::new);
    Values { stem, extension, folder, number: 7, size: Size::new(640, 480) }
}

/// Panics if a template, with fields as odd as they come, makes a name outside the output folder.
#[cfg(any(test, fuzzing))]
pub(crate) fn exercise_template(typed: &str) -> Result<()> {
    let template: Template = typed.parse()?;
    for values in [values("a", "tif", "roll"), values(".", "", ""), values("", "", ".tilewright")] {
        let name = format!("{}.tif", template.fill(&values).display());
        let leaves = name.starts_with(['/', '.']) || name.contains("/..") || name.contains(['\\', '\0']);
        assert!(check(name.as_ref()).is_err() || !leaves, "{typed}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_filled_in() {
        let fill = |typed: &str| typed.parse::<Template>().unwrap().fill(&values("v1.2", "TIF", "roll"));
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
