//! What is on screen: a picture of any size, seen through its steps.
//!
//! A [`Document`] holds the picture's pyramid. A [`Preview`] renders the visible tiles on its own
//! threads, through the engine that exports use, and publishes them as a [`Frame`]. Its methods
//! never wait for a disk or a device. It knows nothing of the window: the caller says how a tile's
//! pixels become a texture.

mod device;
mod display_histogram;
mod merge;
mod retouchers;
mod sources;
mod viewport;

mod document;

mod input_cache;

mod device_cache;

mod level_pipeline;

mod analyses;

mod scene;

mod frame;

mod tile_cache;

mod painter;

mod renderer;

mod worker;

mod bench;

#[cfg(test)]
mod tests;

pub(crate) use bench::{bench, temporary_sample, time_opening};
pub(crate) use device::Device;
pub(crate) use display_histogram::DisplayHistogram;
pub(crate) use document::{Document, check_current};
pub(crate) use frame::{
    Frame, Overlay, Pane, Request, Route, ScreenTile, TILE, TILES_IN_A_BUFFER, Textures, TilePixels,
};
pub(crate) use scene::{Look, Scene, Show, StepFacts};
pub(crate) use viewport::{Placement, Viewport};
pub(crate) use worker::Preview;
