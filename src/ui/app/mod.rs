//! Joins the features.

pub(crate) mod dispatch;
pub(crate) mod frame;
pub(crate) mod state;
