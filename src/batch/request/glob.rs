//! The patterns that choose a batch's inputs.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::base::error::{Error, Result};

/// A pattern for names, in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Glob {
    /// In lower case.
    pattern: glob::Pattern,
}

impl FromStr for Glob {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let typed = typed.strip_prefix("./").unwrap_or(typed).trim_end_matches('/');
        let pattern = glob::Pattern::new(&typed.to_lowercase()).map_err(|error| Error::usage(error.msg))?;
        Ok(Self { pattern })
    }
}

impl Glob {
    /// A pattern with a slash is held against paths, and one without against names. A folder that
    /// matches stands for all that is in it.
    pub(super) fn matches(&self, relative: &Path) -> bool {
        let path = PathBuf::from(relative.to_string_lossy().to_lowercase());
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        if self.pattern.as_str().contains('/') {
            path.ancestors().any(|path| self.pattern.matches_path_with(path, options))
        } else {
            path.iter().any(|name| self.pattern.matches_path(Path::new(name)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
