//! The devices that the window can use.

mod display_gpu;

pub(super) mod state;
