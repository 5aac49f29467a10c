//! Filters that change how light or dark each pixel is.

pub(crate) mod auto_levels;
pub(crate) mod brightness_contrast;
pub(crate) mod curves;
pub(crate) mod dehaze;
pub(crate) mod exposure;
pub(crate) mod invert;
pub(crate) mod levels;
pub(crate) mod shadows_highlights;
pub(crate) mod threshold;
