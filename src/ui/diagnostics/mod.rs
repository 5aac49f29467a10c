//! The engine panel: the device, the next export's tile plan, and the last one's timeline.

pub(super) mod planner;
mod timeline_chart;

pub(super) mod panel;
pub(super) mod tile_overlay;
