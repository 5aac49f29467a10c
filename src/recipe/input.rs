//! How the file is to be read: a recipe's `[input]` table, or the same options typed.

use crate::colour::Profile;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InputSettings {
    /// Overrules the picture's own profile.
    pub profile: Option<Profile>,
    /// Counted from 1.
    pub page: Option<usize>,
}
