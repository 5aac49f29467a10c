//! A map that is not affine, as its values at the corners of square cells.

use std::ops::Range;

use crate::base::geometry::{Rect, Size};
use crate::base::mapping::Mapping;

/// Along the longer side. The map strays from a lens's by about a 50,000th of that side.
const MOST_CELLS: usize = 96;
/// The bits of fraction in a corner's position.
const FRACTION: u32 = 8;

#[derive(Debug, PartialEq)]
pub(crate) struct Mesh {
    /// A cell's side is 2 to this power.
    pub shift: u32,
    pub corners: Size,
    /// For each colour channel, or once for all: where each corner comes from, row by row.
    pub planes: Vec<Vec<[i32; 2]>>,
    /// For each axis of the input, the most that it moves for a pixel across and for a pixel down.
    steepest: [[f64; 2]; 2],
    /// How far the planes are apart at most, in pixels.
    spread: f64,
    pub keeps_row_order: bool,
}

impl Mesh {
    /// For an output of this size, through one map or one for each of red, green and blue.
    pub fn new(to_source: &[Mapping], size: Size) -> Self {
        let shift = size.longer_side().div_ceil(MOST_CELLS).next_power_of_two().ilog2();
        let corners = Size::new(((size.width - 1) >> shift) + 2, ((size.height - 1) >> shift) + 2);
        let unit = f64::from(1 << FRACTION);
        let plane = |mapping: &Mapping| {
            let corner = |index: usize| {
                let centre =
                    [index % corners.width, index / corners.width].map(|cell| (cell << shift) as f64 + 0.5);
                mapping.apply(centre).map(|along| ((along - 0.5).clamp(-4e6, 4e6) * unit).round() as i32)
            };
            Vec::from_iter((0..corners.area()).map(corner))
        };
        let planes = Vec::from_iter(to_source.iter().map(plane));
        let (mut steepest, mut spread, mut keeps_row_order) = ([[0.0f64; 2]; 2], 0.0f64, true);
        for plane in &planes {
            for (index, corner) in plane.iter().enumerate() {
                let way_to =
                    |other: [i32; 2]| [0, 1].map(|axis| f64::from(other[axis] - corner[axis]) / unit);
                let right = plane.get(index + 1).filter(|_| (index + 1) % corners.width > 0);
                let [across, down] =
                    [right, plane.get(index + corners.width)].map(|next| way_to(*next.unwrap_or(corner)));
                for axis in 0..2 {
                    steepest[axis] =
                        [steepest[axis][0].max(across[axis].abs()), steepest[axis][1].max(down[axis].abs())];
                    spread = spread.max(2.0 * way_to(planes[0][index])[axis].abs());
                }
                keeps_row_order &= down[1] >= down[0].abs();
            }
        }
        let steepest = steepest.map(|row| row.map(|step| step / f64::from(1 << shift)));
        Self { shift, corners, planes, steepest, spread, keeps_row_order }
    }

    /// Where a pixel comes from, and how far that moves for each further pixel of its row in its cell.
    /// Both have 32 bits of fraction.
    #[inline(always)]
    pub fn run_from(&self, plane: usize, x: usize, y: usize) -> [[i64; 2]; 2] {
        let (shift, within) = (self.shift, (1 << self.shift) - 1);
        let (first, corners) = ((y >> shift) * self.corners.width + (x >> shift), &self.planes[plane]);
        let (mut start, mut step) = ([0; 2], [0; 2]);
        for axis in 0..2 {
            let side = |top: usize| {
                let (above, below) =
                    (i64::from(corners[top][axis]), i64::from(corners[top + self.corners.width][axis]));
                ((above << shift) + (below - above) * (y & within) as i64) << (32 - FRACTION - shift)
            };
            step[axis] = (side(first + 1) - side(first)) >> shift;
            start[axis] = side(first) + step[axis] * (x & within) as i64;
        }
        [start, step]
    }

    /// The pixels that `output` lies on. Its outline is straight within each cell, and bounds the rest.
    pub(super) fn bounds(&self, output: Rect) -> [Range<isize>; 2] {
        let stops = |range: Range<usize>| {
            let lines = range.start.next_multiple_of(1 << self.shift)..range.end;
            lines.step_by(1 << self.shift).chain([range.start, range.end - 1])
        };
        let across = stops(output.columns()).flat_map(|x| [(x, output.y), (x, output.bottom() - 1)]);
        let down = stops(output.rows()).flat_map(|y| [(output.x, y), (output.right() - 1, y)]);
        let (mut low, mut high) = ([isize::MAX; 2], [isize::MIN; 2]);
        for (x, y) in across.chain(down) {
            for plane in 0..self.planes.len() {
                let pixel = self.run_from(plane, x, y)[0].map(|fixed| (fixed >> 32) as isize);
                low = [0, 1].map(|axis| low[axis].min(pixel[axis]));
                high = [0, 1].map(|axis| high[axis].max(pixel[axis]));
            }
        }
        // One more each way is room for rounding.
        [0, 1].map(|axis| low[axis] - 1..high[axis] + 2)
    }

    /// The largest [`Self::bounds`] of an output of this size.
    pub(super) fn longest_span(&self, output: Size) -> [usize; 2] {
        let [width, height] = output.sides();
        self.steepest.map(|[across, down]| (width * across + height * down + self.spread) as usize + 5)
    }
}
