//! The shapes that masks are made of. In their definitions, `s` is the smoothstep.

pub(crate) mod brush;
pub(crate) mod colour;
pub(crate) mod ellipse;
pub(crate) mod file;
pub(crate) mod gradient;
pub(crate) mod luminance;
pub(crate) mod polygon;
