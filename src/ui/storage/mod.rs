//! The user's folders.

pub(crate) mod folders;
pub(crate) mod settings;
