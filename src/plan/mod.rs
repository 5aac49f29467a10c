//! Pure functions: from a graph to stages, and from stages to bands, tiles and buffers.
//!
//! A picture streams as full-width bands, several at once. A backend gets each band as tiles.

mod search;
mod stage;

mod pipeline;
mod tiles;

mod bands;
mod change;
mod schedule;

mod stream;

#[cfg(test)]
mod tests;

pub(crate) use bands::{Access, Holding, Streaming};
pub(crate) use change::Change;
pub(crate) use pipeline::Pipeline;
pub(crate) use schedule::{Reduction, schedule, schedule_around, schedule_reduced};
pub(crate) use stage::{Origin, Pass, Stage, StageInput};
pub(crate) use stream::{StagePlan, StreamPlan};
pub(crate) use tiles::{Buffers, Limits, TilePlan};
