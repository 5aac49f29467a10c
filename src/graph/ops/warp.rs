//! Resampling through a map, which serves free rotations, perspective, lenses and stretched side pictures.

use std::ops::Range;
use std::sync::Arc;

use super::mesh::Mesh;
use super::remap::bounds;
use crate::base::geometry::{Affine, Rect, Size};
use crate::base::mapping::Mapping;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    /// It never overshoots, which suits masks.
    Linear,
    /// Catmull-Rom.
    Cubic,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warp {
    pub map: WarpMap,
    pub interpolation: Interpolation,
}

/// Positions are in fixed point, with 32 bits of fraction. Integers make them the same for every
/// tile and device, and keep them precise two million pixels out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WarpMap {
    /// Output (x, y) is the input at `origin` + x `across` + y `down`.
    Affine {
        origin: [i64; 2],
        across: [i64; 2],
        down: [i64; 2],
    },
    Mesh(Arc<Mesh>),
}

impl WarpMap {
    fn affine(to_source: Affine) -> Self {
        let fixed = |pair: [f64; 2]| pair.map(|value| (value * (1u64 << 32) as f64).round() as i64);
        Self::Affine {
            origin: fixed(to_source.apply([0.5, 0.5]).map(|centre| centre - 0.5)),
            across: fixed([to_source.x[0], to_source.y[0]]),
            down: fixed([to_source.x[1], to_source.y[1]]),
        }
    }

    /// 3 if red, green and blue each have their own, or else 1.
    pub fn planes(&self) -> usize {
        if let Self::Mesh(mesh) = self { mesh.planes.len() } else { 1 }
    }

    /// Where a pixel comes from, how far that moves for each further pixel of its row, and for how
    /// many pixels that holds.
    #[inline(always)]
    pub fn run_from(&self, plane: usize, x: usize, y: usize) -> ([[i64; 2]; 2], usize) {
        match self {
            Self::Affine { origin, across, down } => {
                let along = |axis: usize| origin[axis] + x as i64 * across[axis] + y as i64 * down[axis];
                ([[along(0), along(1)], *across], usize::MAX)
            }
            Self::Mesh(mesh) => (mesh.run_from(plane, x, y), (x | ((1 << mesh.shift) - 1)) + 1 - x),
        }
    }
}

impl Warp {
    /// For an output of this size, through one map or one for each of red, green and blue.
    pub fn new(to_source: &[Mapping], size: Size, interpolation: Interpolation) -> Self {
        let affine = if let [only] = to_source { only.as_affine() } else { None };
        let map = affine.map_or_else(|| WarpMap::Mesh(Arc::new(Mesh::new(to_source, size))), WarpMap::affine);
        Self { map, interpolation }
    }

    /// Whether its rows move down the input faster than across it, as in a turn of under 45 degrees.
    pub fn keeps_row_order(&self) -> bool {
        match &self.map {
            WarpMap::Affine { down, .. } => down[1] > down[0].abs(),
            WarpMap::Mesh(mesh) => mesh.keeps_row_order,
        }
    }

    pub fn reach(&self, output: Rect) -> [Range<isize>; 2] {
        let under = match &self.map {
            WarpMap::Mesh(mesh) => mesh.bounds(output),
            affine => {
                bounds(output, |x, y| affine.run_from(0, x, y).0[0].map(|fixed| (fixed >> 32) as isize), 0..1)
            }
        };
        under.map(|range| range.start - 1..range.end + 2)
    }

    pub fn longest_reach(&self, output: Size) -> Size {
        let [width, height] = match &self.map {
            WarpMap::Affine { across, down, .. } => [0, 1].map(|axis| {
                let span = output.width as i64 * across[axis].abs() + output.height as i64 * down[axis].abs();
                (span >> 32) as usize + 2
            }),
            WarpMap::Mesh(mesh) => mesh.longest_span(output),
        };
        Size::new(width + 3, height + 3)
    }
}
