//! Everything that a user can ask of a batch, checked.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::glob::Glob;
use super::shard::Shard;
use super::template::Template;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::{self, Picture};
use crate::job::Job;
use crate::recipe::{OptionValue, Recipe};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BatchOptions {
    /// Folders and single files. If there are several, each folder keeps its name in the output.
    pub sources: Vec<PathBuf>,
    pub recursive: bool,
    pub include: Vec<Glob>,
    pub exclude: Vec<Glob>,
    pub shard: Option<Shard>,

    pub recipe: Recipe,

    pub folder: PathBuf,
    /// An extension from [`parse_format`], or else each input's own format.
    pub format: Option<String>,
    pub name: Template,
    pub on_conflict: Conflict,
}

impl BatchOptions {
    pub(in crate::batch) fn job<'a>(&'a self, picture: &'a Picture) -> Job<'a> {
        Job { picture, recipe: &self.recipe }
    }

    /// Whether the globs let this file in. `relative` is its path below its source.
    pub(in crate::batch) fn takes(&self, relative: &Path) -> bool {
        let any = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(relative));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }

    /// A checksum of all that decides what an output holds. Records store it, so changing how it is
    /// worked out would make every user's batches start again.
    pub(in crate::batch) fn fingerprint(&self) -> u32 {
        let mut lines = Vec::new();
        for step in self.recipe.steps.iter().filter(|step| step.enabled) {
            lines.push(step.filter.name.to_owned());
            for (param, value) in
                step.given().filter(|(param, value)| param.default_value().as_ref() != Some(value))
            {
                // A table counts by what it holds, not by where it lies.
                let value = value.file_checksum().map_or_else(|| value.to_string(), |sum| sum.to_string());
                lines.push(format!("{}={value}", param.name));
            }
        }
        let mut settings = Vec::new();
        for (option, value) in self.recipe.output.given() {
            let value = match value {
                OptionValue::Switch(on) => on.to_string(),
                OptionValue::Whole(whole) => whole.to_string(),
                OptionValue::Number(number) => format!("{number:?}"),
                OptionValue::Choice(name) => format!("\"{name}\""),
            };
            settings.push(format!("output {}={value}", option.key));
        }
        settings.sort();
        lines.extend(settings);
        lines.extend(self.recipe.input.page.filter(|&page| page > 1).map(|page| format!("page {page}")));
        lines.extend(
            self.recipe
                .input
                .profile
                .iter()
                .map(|profile| format!("assume {}", crc32fast::hash(profile.icc()))),
        );
        crc32fast::hash(lines.join("\n").as_bytes())
    }
}

/// The extension of a format that can be written, with or without its dot.
pub(crate) fn parse_format(typed: &str) -> Result<String> {
    let extension = typed.strip_prefix('.').unwrap_or(typed);
    if !extension.chars().all(|character| character.is_ascii_alphanumeric()) {
        return Err(Error::usage("must be an extension such as jpg or tif"));
    }
    codec::writable_format(extension)?;
    Ok(extension.to_owned())
}

/// What to do about a name that a stranger's file holds, or that two inputs want.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Conflict {
    #[default]
    Fail,
    Skip,
    Rename,
    Overwrite,
}

impl FromStr for Conflict {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let names = [
            ("fail", Self::Fail),
            ("skip", Self::Skip),
            ("rename", Self::Rename),
            ("overwrite", Self::Overwrite),
        ];
        match names.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed.trim())) {
            Some(&(_, conflict)) => Ok(conflict),
            None => Err(Error::usage(format!("must be {}", text::alternatives(names.map(|(name, _)| name))))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::parse_step;

    /// The numbers are from records that version 0.1.0 wrote.
    #[test]
    fn fingerprints_are_those_of_the_first_release() {
        let all = "depth = 8, quality = 7, chroma = 444, compression = 'lzw', tiled = true, pyramid = true, \
            bigtiff = true, dpi = 600, strip = true";
        for (steps, output, expected) in [
            ("", "", 0),
            ("sharpen:2 invert", "strip = false", 1403738023),
            ("", "depth = 16", 226804194),
            ("", "depth = 'float', dpi = 300", 1066070537),
            ("", "dpi = 0.01", 2171301866),
            ("", "dpi = 1e7, strip = true", 1108162261),
            ("", "dpi = 72.5, quality = 85, chroma = 420", 230938105),
            ("", "compression = 'none'", 545160940),
            ("", "compression = 'deflate'", 2599989878),
            ("", "compression = 'zstd'", 2809901166),
            ("", "compression = 'jpeg'", 3823571590),
            ("blur:3", all, 705993449),
        ] {
            let text = format!("version = 1\noutput = {{ {output} }}");
            let mut recipe = Recipe::parse(&text, Path::new("")).unwrap();
            for step in steps.split_whitespace() {
                recipe.push(parse_step(step, Path::new("")).unwrap()).unwrap();
            }
            assert_eq!(
                BatchOptions { recipe, ..BatchOptions::default() }.fingerprint(),
                expected,
                "{steps} {output}"
            );
        }
    }

    #[test]
    fn the_fingerprint_follows_what_changes_the_output() {
        let of = |steps: &[&str], change: fn(&mut BatchOptions)| {
            let mut options = BatchOptions::default();
            options.recipe.steps =
                steps.iter().map(|step| parse_step(step, Path::new("")).unwrap()).collect();
            change(&mut options);
            options.fingerprint()
        };
        let plain = of(&["sharpen:2"], |_| {});
        assert_eq!(
            plain,
            of(&["sharpen:amount=1,sigma=2.0"], |options| options.on_conflict = Conflict::Skip)
        );
        assert_eq!(plain, of(&["sharpen:2", "invert"], |options| options.recipe.steps[1].enabled = false));
        assert_ne!(plain, of(&["sharpen:3"], |_| {}));
        assert_ne!(plain, of(&["sharpen:2"], |options| options.recipe.output.write.quality = Some(80)));
        assert_ne!(plain, of(&["sharpen:2"], |options| options.recipe.output.strip = true));
        assert_ne!(plain, of(&["sharpen:2"], |options| options.recipe.input.page = Some(2)));
        assert_ne!(
            plain,
            of(&["sharpen:2"], |options| options.recipe.input.profile = Some(crate::colour::Profile::srgb()))
        );
    }
}
