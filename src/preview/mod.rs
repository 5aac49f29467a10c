//! What is on screen: a picture of any size, seen through its steps.
//!
//! A [`Document`] holds the picture's pyramid. A [`Preview`] renders the visible tiles on its own
//! threads, through the engine that exports use, and publishes them as a [`Frame`]. Its methods
//! never wait for a disk or a device. It knows nothing of the window: the caller says how a tile's
//! pixels become a texture.

mod bench;
mod device;
mod display_histogram;
mod document;
mod frame;
mod level_pipeline;
mod measure;
mod renderer;
mod scene;
mod sources;
#[cfg(test)]
mod tests;
mod tile_cache;
mod viewport;
mod worker;

pub(crate) use bench::{bench, temporary_sample};
pub(crate) use device::Device;
pub(crate) use display_histogram::DisplayHistogram;
pub(crate) use document::{Document, check_current};
pub(crate) use frame::{Frame, Layer, Request, Tile, TilePixels};
pub(crate) use scene::{Look, Scene, Show, StepFacts};
pub(crate) use viewport::{Placement, Viewport};
pub(crate) use worker::Preview;
