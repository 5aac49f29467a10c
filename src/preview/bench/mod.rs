//! Measures how soon the preview answers, in a view of 1920 × 1080.
//!
//! Each time runs from a request to the frame that has its pixels ready to be made textures. What
//! the display's driver then takes to upload them is not in it.

pub(super) mod watched;

mod local;

mod report;

pub(crate) use report::{bench, temporary_sample, time_opening};
