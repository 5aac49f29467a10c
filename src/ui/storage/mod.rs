//! The window's settings, and the thread that reads and writes the user's folders.

pub(super) mod export_style;

pub(super) mod settings;
pub(super) mod worker;

pub(super) mod settings_store;
