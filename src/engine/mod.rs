//! Moves tiles from a source through a backend to a sink, and recovers when a device fails.
//!
//! [`Engine::stream`] runs a whole picture, and [`Engine::render`] makes any one rectangle. Both
//! keep within their memory, and both give the same numbers.

mod context;
mod lanes;
mod row_cache;

mod copy;
mod executor;
mod keep;

mod sweep;

mod on_device;
mod render;
mod stream;

mod collect;
mod rendered;

#[cfg(test)]
mod tests;

pub(crate) use context::Engine;
#[cfg(test)]
pub(crate) use context::Tally;
pub(crate) use on_device::OnDevice;
pub(crate) use rendered::rendered;
pub(crate) use stream::access_of;
