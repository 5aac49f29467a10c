//! Looks up each pixel by its place and its lightness. So what was worked out on a small copy comes
//! back to full size with the picture's own edges, and needs no halo.

use std::sync::Arc;

use crate::base::geometry::Size;

#[derive(Debug, PartialEq)]
pub(crate) struct BilateralGrid {
    /// At least 2 each way. Its outermost places lie on the picture's edges.
    pub size: Size,
    /// For each place, row by row, a value for each level of lightness.
    pub values: Vec<f32>,
}

impl BilateralGrid {
    /// They are spread evenly from 0 to 1.
    pub const LEVELS: usize = 21;
}

/// From one channel, which is lightness, to one channel, by trilinear interpolation.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slice {
    pub grid: Arc<BilateralGrid>,
    /// The rows give a place in the grid from a pixel's column, its row and 1.
    pub to_grid: [[f32; 3]; 2],
}
