//! The batch dialog, and the running of its batch.

mod file_row;
mod form;

mod runner;

mod footer;
mod list;
mod sidebar;

pub(super) mod dialog;
#[cfg(test)]
mod tests;
