//! Exporting the open picture: the dialog, and the queue that runs while editing goes on.

pub(super) mod form;
pub(super) mod timeline;

pub(super) mod job;
mod options;

pub(super) mod queue;

pub(super) mod dialog;
pub(super) mod progress;
