//! The crop tool.

pub(crate) mod frame;
pub(crate) mod handles;
pub(crate) mod panel;
