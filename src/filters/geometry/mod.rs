//! Filters that move pixels.

pub(crate) mod crop;
pub(crate) mod flip;
mod homography;
pub(crate) mod lens;
pub(crate) mod resize;
pub(crate) mod rotate;

pub(crate) mod deskew;
pub(crate) mod perspective;
