//! Moves tiles from a source through a backend to a sink, and recovers when a device fails.
//!
//! [`Engine::stream`] runs a whole picture in bounded memory. [`Engine::render`] makes any one
//! rectangle, for the preview. Both give the same numbers.

mod context;
mod executor;
mod lanes;
mod measure;
mod render;
mod row_cache;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use context::Engine;
#[cfg(test)]
pub(crate) use context::Tally;
pub(crate) use stream::StagePlan;
