//! An open picture and its steps, their undo, and the saving of them as they change.

mod history;

pub(super) mod state;

pub(super) mod autosave;
