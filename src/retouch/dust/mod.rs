//! Dust removal: specks are dips in a plane, which is the scan's infrared or the picture's lightness.
//!
//! The picture is cleaned in the cells of a fixed grid, each seen with a margin round it, so the
//! result does not depend on tiles.

mod plane;

mod dips;
mod fill;

mod in_infrared;
mod in_picture;

mod cleaning;

pub(super) use cleaning::Cleaning;
pub(crate) use cleaning::{DustSearch, Evidence};
