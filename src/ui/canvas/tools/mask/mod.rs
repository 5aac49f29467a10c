//! The tools that draw the shapes of a mask: one file for each, and what they share.

mod tool;

mod brush;
mod ellipse;
mod gradient;
mod polygon;
mod range;

pub(super) use brush::BRUSH_TOOL;
pub(super) use ellipse::ELLIPSE_TOOL;
pub(super) use gradient::GRADIENT_TOOL;
pub(super) use polygon::POLYGON_TOOL;
pub(super) use range::{COLOUR_TOOL, TONES_TOOL};
