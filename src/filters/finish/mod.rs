//! Steps that come last, for the picture as it is handed over.

mod lettering;

pub(crate) mod dither;
pub(crate) mod grain;
pub(crate) mod pad;
pub(crate) mod vignette;
pub(crate) mod watermark;
