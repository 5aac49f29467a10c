//! Filters that move pixels.

pub(crate) mod crop;
pub(crate) mod flip;
pub(crate) mod resize;
pub(crate) mod rotate;
