//! Exporting the open picture: the dialog, and the queue that runs while editing goes on.

pub(super) mod form;
pub(super) mod presets;
pub(super) mod timeline;

pub(super) mod job;
pub(super) mod options;

mod forecast;
pub(super) mod queue;

pub(super) mod dialog;
pub(super) mod progress;
