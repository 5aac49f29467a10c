//! One open picture.

pub(crate) mod autosave;
pub(crate) mod history;
pub(crate) mod state;
