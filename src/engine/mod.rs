//! Moves tiles from a source through a backend to a sink, and recovers when a device fails.
//!
//! [`Engine::stream`] runs a whole picture in bounded memory. [`Engine::render`] makes any one
//! rectangle, for the preview. Both give the same numbers.

mod context;
mod executor;
mod lanes;
mod measure;
mod render;
mod stream;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod window;

pub(crate) use context::Engine;
pub(crate) use stream::StagePlan;
