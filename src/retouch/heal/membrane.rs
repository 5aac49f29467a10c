//! The smooth correction that makes a source meet the tones round its spot.
//!
//! It is the difference between the two, measured in a ring round the spot and carried inwards with
//! weights that fall with the square of the distance. In a disc, that solves Laplace's equation, as
//! Poisson blending does. Unlike a solver, it can make any part of a spot without the rest.

use super::means::Squares;
use super::outline::{Outline, Point};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::retouch::area::{ALPHA, Area, Pixel, add_weighted, quantile};

/// How many squares of the grid fit between a spot's innermost point and its edge.
const SQUARES_IN_DEPTH: f64 = 8.0;
/// The centres of the ring's squares lie this far beyond the spot's edge, in squares.
const RING: std::ops::Range<f64> = 0.71..2.71;
/// The ring is read in blocks of about this side.
const BLOCK_SIDE: usize = 128;
/// A part of the ring counts up to this many depths away.
const REACH: f64 = 4.0;
/// The weight that is left to a part of the ring that is quite unlike the rest.
const LEAST_TRUST: f32 = 0.01;

/// A square of the ring.
#[derive(Clone, Copy)]
struct Sample {
    /// In squares of the grid, so that the centre of a square has whole numbers.
    place: [f32; 2],
    /// Of red, green and blue. The last is 1, so that a weighted sum holds its own total weight.
    difference: Pixel,
    trust: f32,
}

pub(super) struct Membrane {
    side: usize,
    /// In squares.
    reach: f32,
    samples: Vec<Sample>,
    /// The median difference, for where no part of the ring is in reach.
    typical: Pixel,
}

fn grid_side(outline: &Outline) -> usize {
    ((outline.depth() / SQUARES_IN_DEPTH).round() as usize).max(1)
}

/// The pixels that a spot's membrane may be measured on, in a picture of this size.
pub(super) fn footprint(outline: &Outline, size: Size) -> Rect {
    let side = grid_side(outline);
    outline
        .bounds
        .widened(RING.end.ceil() as usize * side)
        .aligned_to(Size::new(side, side))
        .intersection(size.rect())
}

impl Membrane {
    /// `target` reads the picture, and `source` what would be copied onto it.
    pub fn measure(
        outline: &Outline,
        size: Size,
        target: impl Fn(Rect) -> Result<Area>,
        source: impl Fn(Rect) -> Result<Area>,
    ) -> Result<Self> {
        let side = grid_side(outline);
        let ring = outline.radius + RING.start * side as f64..outline.radius + RING.end * side as f64;
        let block_side = BLOCK_SIDE.next_multiple_of(side);
        let mut samples = Vec::new();
        for block in footprint(outline, size).tiles(Size::new(block_side, block_side)) {
            let nearby = outline.near(block, ring.end);
            if nearby.is_empty() {
                continue;
            }
            let count = Size::new(block.width.div_ceil(side), block.height.div_ceil(side));
            let squares = Squares { corner: [block.x as isize, block.y as isize], side, count };
            let in_ring: Vec<usize> = (0..count.area())
                .filter(|&index| ring.contains(&nearby.distance(squares.centre(index))))
                .collect();
            if in_ring.is_empty() {
                continue;
            }
            let (targets, sources) = (squares.means(size, &target)?, squares.means(size, &source)?);
            for index in in_ring {
                let (target, source) = (targets[index].colour, sources[index].colour);
                let mut difference = [0, 1, 2, 3].map(|channel| target[channel] - source[channel]);
                difference[ALPHA] = 1.0;
                let (place, trust) = (on_grid(squares.centre(index), side), target[ALPHA] * source[ALPHA]);
                samples.extend((trust > 0.0).then_some(Sample { place, difference, trust }));
            }
        }
        let typical = [0, 1, 2, 3]
            .map(|channel| quantile(samples.iter().map(|sample| sample.difference[channel]).collect(), 0.5));
        distrust_outliers(&mut samples, typical);
        Ok(Self { side, reach: (REACH * outline.depth() / side as f64 + RING.end) as f32, samples, typical })
    }

    /// The correction at any column and row of `cell`.
    pub fn over(&self, cell: Rect) -> impl FnMut(usize, usize) -> Pixel {
        let place_of = |x: usize, y: usize| on_grid([x as f64 + 0.5, y as f64 + 0.5], self.side);
        let first = place_of(cell.x, cell.y).map(f32::floor);
        let last = place_of(cell.right(), cell.bottom()).map(|at| at.floor() + 1.0);
        let is_near = |sample: &Sample| {
            (0..2).all(|axis| {
                (first[axis] - self.reach..=last[axis] + self.reach).contains(&sample.place[axis])
            })
        };
        let samples: Vec<Sample> = self.samples.iter().copied().filter(is_near).collect();
        let [width, height] = [0, 1].map(|axis| (last[axis] - first[axis]) as usize + 1);
        // Only the squares that a stroke passes over are worked out.
        let mut known = vec![None; width * height];
        move |x, y| {
            let place = place_of(x, y);
            let [across, down] = [0, 1].map(|axis| place[axis] - first[axis]);
            let (column, row) = (across as usize, down as usize);
            let (right, below) = (across - column as f32, down - row as f32);
            let mut sum = [0.0; 4];
            for (row, share) in [(row, 1.0 - below), (row + 1, below)] {
                for (column, share) in [(column, share * (1.0 - right)), (column + 1, share * right)] {
                    let place = [first[0] + column as f32, first[1] + row as f32];
                    let value = *known[row * width + column].get_or_insert_with(|| self.at(place, &samples));
                    add_weighted(&mut sum, value, share);
                }
            }
            sum
        }
    }

    fn at(&self, place: [f32; 2], samples: &[Sample]) -> Pixel {
        let per_square_reach = 1.0 / (self.reach * self.reach);
        let mut sum = [0.0; 4];
        add_weighted(
            &mut sum,
            [self.typical[0], self.typical[1], self.typical[2], 1.0],
            1e-4 * per_square_reach,
        );
        for sample in samples {
            let square = (sample.place[0] - place[0]).powi(2) + (sample.place[1] - place[1]).powi(2);
            let fade = (1.0 - square * per_square_reach).max(0.0);
            add_weighted(&mut sum, sample.difference, sample.trust * fade * fade / (square + 0.25));
        }
        sum.map(|part| part / sum[ALPHA])
    }
}

#[inline]
fn on_grid(point: Point, side: usize) -> [f32; 2] {
    point.map(|at| (at / side as f64 - 0.5) as f32)
}

/// Where the ring crosses something that the source lacks, such as a horizon or the rest of a hair,
/// the difference would bleed into the spot as a smudge.
fn distrust_outliers(samples: &mut [Sample], typical: Pixel) {
    let deviation = |sample: &Sample| {
        (0..3).map(|channel| (sample.difference[channel] - typical[channel]).abs()).fold(0.0, f32::max)
    };
    let tolerance = 3.0 * quantile(samples.iter().map(deviation).collect(), 0.5) + 0.02;
    for sample in samples {
        sample.trust *= (1.0 / (1.0 + (deviation(sample) / tolerance).powi(4))).max(LEAST_TRUST);
    }
}
