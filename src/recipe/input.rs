//! How the file is to be read: a recipe's `[input]` table, or the same options typed.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::colour::Profile;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InputSettings {
    /// Overrules the picture's own profile.
    pub profile: Option<Profile>,
    /// Counted from 1.
    pub page: Option<usize>,
}

impl InputSettings {
    /// A path may be relative to `base`.
    pub(super) fn set(&mut self, key: &str, typed: &str, base: &Path) -> Result<()> {
        match key.to_lowercase().as_str() {
            "profile" => self.profile = Some(Profile::named(typed.trim(), base).map_err(Error::into_usage)?),
            "page" => match typed.trim().parse() {
                Ok(page @ 1..) => self.page = Some(page),
                _ => return Err(Error::usage("page must be a whole number from 1 up")),
            },
            _ => return Err(Error::usage(text::unknown("setting", key, ["profile", "page"]))),
        }
        Ok(())
    }
}
