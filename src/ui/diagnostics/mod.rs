//! The engine panel.

pub(crate) mod panel;
pub(crate) mod planner;
pub(crate) mod timeline_chart;
