//! Everything that a user can ask of a batch, checked.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::glob::Glob;
use super::shard::Shard;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::recipe::{Delivery, Recipe, Template};
use crate::storage::folders::Folders;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BatchOptions {
    /// Folders and single files. If there are several, each folder keeps its name in the output.
    pub sources: Vec<PathBuf>,
    pub recursive: bool,
    pub include: Vec<Glob>,
    pub exclude: Vec<Glob>,
    pub shard: Option<Shard>,

    pub recipe: Recipe,
    /// Where each picture's own edit is looked for, if the recipe is to follow that.
    pub saved_edits: Option<Folders>,
    /// Whether to pass over the pictures whose edits mark them as rejected.
    pub without_rejected: bool,

    pub folder: PathBuf,
    /// An extension that can be written, or else each input's own format.
    pub format: Option<String>,
    pub name: Template,
    pub on_conflict: Conflict,
}

/// One of the outputs that each input gets.
#[derive(PartialEq)]
pub(in crate::batch) struct Target {
    pub name: Template,
    pub format: Option<String>,
    pub delivery: Delivery,
}

impl BatchOptions {
    /// What each input is made into.
    pub(in crate::batch) fn targets(&self) -> Vec<Target> {
        let target = |delivery: Delivery| Target {
            name: delivery.name.clone().unwrap_or_else(|| self.name.clone()),
            format: delivery.format.clone().or_else(|| self.format.clone()),
            delivery,
        };
        self.recipe.each_delivery().into_iter().map(target).collect()
    }

    /// Whether the globs let this file in. `relative` is its path below its source.
    pub(in crate::batch) fn takes(&self, relative: &Path) -> bool {
        let is_included = self.include.is_empty() || self.include.iter().any(|glob| glob.matches(relative));
        is_included && !self.exclude.iter().any(|glob| glob.matches(relative))
    }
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
