//! The planner: pure functions from passes, a size and some limits to bands, tiles and buffers.
//!
//! A picture streams as full-width bands, several at once. A backend gets each band as tiles.

mod bands;
mod tiles;

pub(crate) use bands::{Bands, Streaming};
pub(crate) use tiles::{Buffers, Limits, TilePlan};
