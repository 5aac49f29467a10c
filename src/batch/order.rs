//! Everything that a user can ask of a batch, checked.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::template::Template;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::{self, Picture};
use crate::job::Job;
use crate::recipe::{OptionValue, Recipe};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Order {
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

impl Order {
    pub(super) fn job<'a>(&'a self, picture: &'a Picture) -> Job<'a> {
        Job { picture, recipe: &self.recipe }
    }

    /// Whether the globs let this file in. `relative` is its path below its source.
    pub(super) fn takes(&self, relative: &Path) -> bool {
        let any = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(relative));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }

    /// A checksum of all that decides what an output holds. Records store it, so changing how it is
    /// worked out would make every user's batches start again.
    pub(super) fn fingerprint(&self) -> u32 {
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

/// A pattern for names, in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Glob(glob::Pattern);

impl FromStr for Glob {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let typed = typed.strip_prefix("./").unwrap_or(typed).trim_end_matches('/');
        glob::Pattern::new(&typed.to_lowercase()).map(Self).map_err(|error| Error::usage(error.msg))
    }
}

impl Glob {
    /// A pattern with a slash is held against paths, and one without against names. A folder that
    /// matches stands for all that is in it.
    fn matches(&self, relative: &Path) -> bool {
        let path = PathBuf::from(relative.to_string_lossy().to_lowercase());
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        match self.0.as_str().contains('/') {
            true => path.ancestors().any(|path| self.0.matches_path_with(path, options)),
            false => path.iter().any(|name| self.0.matches_path(Path::new(name))),
        }
    }
}

/// Share `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shard {
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let numbers =
            typed.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(Error::usage("must be K/N, with K from 1 to N")),
        }
    }
}

impl Shard {
    /// Whether the output of this name, less its extension, is this share's. Going by the name keeps
    /// inputs that want the same one together, and moves no file when others are added.
    pub(super) fn owns(self, name: &Path) -> bool {
        let mut mixed = u64::from(crc32fast::hash(name.to_string_lossy().to_lowercase().as_bytes()));
        // A CRC is linear, so numbered names would fall into patterns without this stirring.
        for _ in 0..2 {
            mixed = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^= mixed >> 32;
        }
        mixed % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::parse_step;

    #[test]
    fn globs_ignore_case_and_cover_folders() {
        let matches = |glob: &str, path| glob.parse::<Glob>().unwrap().matches(Path::new(path));
        assert!(
            matches("*.tif", "Roll/A.TIF")
                && matches("ÉTÉ*", "été 2.png")
                && matches("rejects/", "a/Rejects/b.png")
        );
        assert!(matches("roll/*.tif", "Roll/a.tif") && matches("**/raw/*", "a/b/raw/c.tif"));
        assert!(!matches("roll/*.tif", "roll/old/a.tif") && !matches("a*.tif", "a/b.tif"));
        assert!("[".parse::<Glob>().is_err());
    }

    #[test]
    fn each_name_is_in_one_shard_and_the_shares_are_even() {
        let shards: Vec<Shard> = (1..=8).map(|index| format!("{index}/8").parse().unwrap()).collect();
        let names: Vec<PathBuf> = (0..8000).map(|number| format!("scan{number:04}").into()).collect();
        assert!(names.iter().all(|name| shards.iter().filter(|shard| shard.owns(name)).count() == 1));
        for shard in shards {
            assert!((900..1100).contains(&names.iter().filter(|name| shard.owns(name)).count()));
        }
        assert!(
            ["0/3", "4/3", "1/0", "2", "-1/3", "a/b"].iter().all(|typed| typed.parse::<Shard>().is_err())
        );
    }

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
            assert_eq!(Order { recipe, ..Order::default() }.fingerprint(), expected, "{steps} {output}");
        }
    }

    #[test]
    fn the_fingerprint_follows_what_changes_the_output() {
        let of = |steps: &[&str], change: fn(&mut Order)| {
            let mut order = Order::default();
            order.recipe.steps = steps.iter().map(|step| parse_step(step, Path::new("")).unwrap()).collect();
            change(&mut order);
            order.fingerprint()
        };
        let plain = of(&["sharpen:2"], |_| {});
        assert_eq!(plain, of(&["sharpen:amount=1,sigma=2.0"], |order| order.on_conflict = Conflict::Skip));
        assert_eq!(plain, of(&["sharpen:2", "invert"], |order| order.recipe.steps[1].enabled = false));
        assert_ne!(plain, of(&["sharpen:3"], |_| {}));
        assert_ne!(plain, of(&["sharpen:2"], |order| order.recipe.output.write.quality = Some(80)));
        assert_ne!(plain, of(&["sharpen:2"], |order| order.recipe.output.strip = true));
        assert_ne!(plain, of(&["sharpen:2"], |order| order.recipe.input.page = Some(2)));
        assert_ne!(
            plain,
            of(&["sharpen:2"], |order| order.recipe.input.profile = Some(crate::colour::Profile::srgb()))
        );
    }
}
