//! Exporting the open picture.

pub(crate) mod dialog;
pub(crate) mod form;
pub(crate) mod queue;
pub(crate) mod timeline;
