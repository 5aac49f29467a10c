//! The few things that a device can do, as plain data.
//!
//! Filters lower to passes, and only passes have kernels. All weights and tables are made here, on
//! the host, so that every backend works from the same numbers. No pass depends on where a tile
//! begins, so a tiled result equals an untiled one bit for bit.

mod builder;
pub(crate) mod math;
mod neighbourhood;
mod point;
mod remap;
mod resample;
mod stage;
mod taps;

pub(crate) use builder::Builder;
pub(crate) use neighbourhood::Neighbourhood;
pub(crate) use point::{Cube, Curve, LUMA, PointOp, Power, Table};
pub(crate) use remap::{Remap, Rotation};
pub(crate) use resample::Kernel;
pub(crate) use stage::{Mix, Operation, Pass, Pipeline, Stage};
pub(crate) use taps::Taps;
