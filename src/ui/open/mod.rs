//! Getting a picture in: drops, the arrow keys, the sample, and the window with no picture.

pub(super) mod dropped_paths;
mod sample;

pub(super) mod drop_overlay;
pub(super) mod neighbour;

mod ahead;

pub(super) mod opener;

pub(super) mod welcome;
