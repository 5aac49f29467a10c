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
use crate::recipe::Recipe;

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
        let is_included = self.include.is_empty() || self.include.iter().any(|glob| glob.matches(relative));
        is_included && !self.exclude.iter().any(|glob| glob.matches(relative))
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

/// What to do about a name that a foreign file has, or that two inputs want.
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
