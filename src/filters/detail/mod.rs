//! Filters that look at each pixel's neighbours.

pub(crate) mod blur;
pub(crate) mod clarity;
pub(crate) mod convolve;
pub(crate) mod denoise;
pub(crate) mod edges;
pub(crate) mod median;
pub(crate) mod reduce_noise;
pub(crate) mod sharpen;
