//! An open picture and its steps, their undo, and the saving of them as they change.

mod history;
pub(super) mod options;
mod reader;

pub(super) mod state;

pub(super) mod autosave;
pub(super) mod local;
