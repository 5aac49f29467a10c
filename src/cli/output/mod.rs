//! What the commands show: text, JSON and progress.

pub(super) mod advice;
pub(super) mod progress;
pub(super) mod tile_plan;
pub(super) mod unused_options;

pub(super) mod job_json;
pub(super) mod print;
