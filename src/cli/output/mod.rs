//! What the commands show: text, JSON and progress.

pub(super) mod print;
pub(super) mod progress;
pub(super) mod tile_plan;
