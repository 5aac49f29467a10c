//! What the window keeps in the user's folders, and the thread that reads and writes it.

pub(super) mod folders;
pub(super) mod own_file;

pub(super) mod worker;

pub(super) mod edits;
pub(super) mod settings;

pub(super) mod settings_store;
