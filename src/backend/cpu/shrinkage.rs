//! The twin of `shrinkage.cl`.
//!
//! Even and odd columns are kept apart, so that neighbouring blocks lie side by side in a vector. A row
//! of blocks shares one transform down the columns, and one back.

use std::ops::{Add, Mul, Sub};

use crate::graph::math::clamp;
use crate::graph::{Lanes, Shrinkage, dct, inverse_dct};
use crate::raster::{Layout, Rows, RowsMut};
use crate::system::vectorised;

const WIDTH: usize = 16;
/// A block covers this many pairs of columns after its first.
const OVERLAP: usize = 3;

#[derive(Clone, Copy)]
struct Vector([f32; WIDTH]);

impl Vector {
    const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    fn load(from: &[f32], at: usize) -> Self {
        let mut vector = Self::ZERO;
        vector.0.copy_from_slice(&from[at..at + WIDTH]);
        vector
    }

    #[inline(always)]
    fn store(self, to: &mut [f32], at: usize) {
        to[at..at + WIDTH].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn with(mut self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = function(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.with(other, |a, b| a + b)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.with(other, |a, b| a - b)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self.with(self, |a, _| a * factor)
    }
}

impl Lanes for Vector {}

/// Eight rows, each with the even and then the odd columns of each colour.
struct Strip {
    values: Vec<f32>,
    stride: usize,
}

impl Strip {
    fn new(pairs: usize) -> Self {
        Self { values: vec![0.0; 8 * 6 * (pairs + WIDTH)], stride: pairs + WIDTH }
    }

    /// Rows wrap round, so that the strip can move down without a copy.
    #[inline(always)]
    fn start(&self, row: isize, plane: usize) -> usize {
        (plane * 8 + (row & 7) as usize) * self.stride
    }
}

/// A [`Shrinkage`]'s numbers for one row of a block, each repeated for every lane.
struct Weights<const C: usize> {
    sensitivity: [[f32; 8 * WIDTH]; C],
    removal: [[f32; 8 * WIDTH]; C],
}

impl<const C: usize> Weights<C> {
    fn of_row(shrinkage: &Shrinkage, row: usize) -> Self {
        let spread = |table: &[[f32; 64]; 3]| {
            std::array::from_fn(|c| std::array::from_fn(|lane| table[c][8 * row + lane / WIDTH]))
        };
        Self { sensitivity: spread(&shrinkage.sensitivity), removal: spread(&shrinkage.removal) }
    }
}

pub(super) fn run(shrinkage: &Shrinkage, layout: Layout, input: &Rows, output: &mut RowsMut) {
    match layout.colours {
        1 => filter::<1>(shrinkage, layout.channels(), input, output),
        _ => filter::<3>(shrinkage, layout.channels(), input, output),
    }
}

vectorised!(
    fn filter<const C: usize>(shrinkage: &Shrinkage, channels: usize, input: &Rows, output: &mut RowsMut) {
        let rect = output.rect;
        let [left, top] = [rect.x, rect.y].map(|start| (start as isize & !1) - 2 * OVERLAP as isize);
        let pairs = ((rect.right() as isize - left + 1) as usize / 2).next_multiple_of(WIDTH);
        let [mut pixels, mut spectra, mut removed] = [(); 3].map(|()| Strip::new(pairs));
        let mut room = [Strip::new(0), Strip::new(pairs)];
        let weights: [Weights<C>; 8] = std::array::from_fn(|frequency| Weights::of_row(shrinkage, frequency));
        let last = input.rect.width as isize - 1;
        let column = |x: isize| (left + x - input.rect.x as isize).clamp(0, last) as usize * channels;
        let columns = Vec::from_iter((0..2 * (pairs + OVERLAP) as isize).map(column));
        for first in (top..rect.bottom() as isize).step_by(2) {
            for y in if first == top { first } else { first + 6 }..first + 8 {
                let row = input.nearest::<f32>(y);
                for plane in 0..2 * C {
                    let (start, samples) = (pixels.start(y, plane), &row[plane / 2..]);
                    for (out, pair) in pixels.values[start..].iter_mut().zip(columns.as_chunks::<2>().0) {
                        *out = samples[pair[plane % 2]];
                    }
                }
            }
            transform_down::<C>(&pixels, first, &mut spectra);
            for (frequency, weights) in weights.iter().enumerate() {
                shrink_across::<C>(weights, frequency, &mut spectra, &mut room);
            }
            add_back::<C>(&spectra, first, &mut removed);
            // No later block covers the first two rows.
            for y in first..first + 2 {
                if let Some(out) =
                    usize::try_from(y - rect.y as isize).ok().and_then(|row| output.rows.get_mut(row))
                {
                    let (out, row) = (bytemuck::cast_slice_mut::<u8, f32>(out), input.nearest::<f32>(y));
                    out.copy_from_slice(&row[(rect.x - input.rect.x) * channels..][..rect.width * channels]);
                    for (pixel, x) in out.chunks_exact_mut(channels).zip((rect.x as isize - left) as usize..)
                    {
                        for (c, sample) in pixel[..C].iter_mut().enumerate() {
                            *sample -= removed.values[removed.start(y, 2 * c + x % 2) + x / 2] * (1.0 / 16.0);
                        }
                    }
                }
                for plane in 0..2 * C {
                    let start = removed.start(y, plane);
                    removed.values[start..][..pairs].fill(0.0);
                }
            }
        }
    }
);

#[inline(always)]
fn eight_rows(strip: &Strip, first: isize, plane: usize, x: usize) -> [Vector; 8] {
    let mut rows = [Vector::ZERO; 8];
    for (row, vector) in rows.iter_mut().enumerate() {
        *vector = Vector::load(&strip.values, strip.start(first + row as isize, plane) + x);
    }
    rows
}

#[inline(always)]
fn store_rows(rows: [Vector; 8], strip: &mut Strip, first: isize, plane: usize, x: usize) {
    for (row, vector) in rows.iter().enumerate() {
        let at = strip.start(first + row as isize, plane) + x;
        vector.store(&mut strip.values, at);
    }
}

#[inline(always)]
fn transform_down<const C: usize>(pixels: &Strip, first: isize, spectra: &mut Strip) {
    for plane in 0..2 * C {
        for x in (0..pixels.stride).step_by(WIDTH) {
            store_rows(dct(eight_rows(pixels, first, plane, x)), spectra, 0, plane, x);
        }
    }
}

#[inline(always)]
fn add_back<const C: usize>(spectra: &Strip, first: isize, removed: &mut Strip) {
    for plane in 0..2 * C {
        for x in (0..spectra.stride - WIDTH).step_by(WIDTH) {
            for (row, &new) in (first..).zip(&inverse_dct(eight_rows(spectra, 0, plane, x))) {
                let at = removed.start(row, plane) + x;
                (Vector::load(&removed.values, at) + new).store(&mut removed.values, at);
            }
        }
    }
}

/// Replaces one row of `spectra` with the sum of what its blocks lose. `blocks` is room for that row of
/// one vector of blocks, and `pieces` for every block's eight columns.
#[inline(always)]
fn shrink_across<const C: usize>(
    weights: &Weights<C>,
    frequency: usize,
    spectra: &mut Strip,
    [blocks, pieces]: &mut [Strip; 2],
) {
    let (row, pairs) = (frequency as isize, spectra.stride - WIDTH);
    for x in (0..pairs).step_by(WIDTH) {
        for c in 0..C {
            let mut columns = [Vector::ZERO; 8];
            for (column, vector) in columns.iter_mut().enumerate() {
                // If the compiler sees that these overlap, it loads once and shuffles, which is far slower.
                let at = std::hint::black_box(spectra.start(row, 2 * c + column % 2) + x + column / 2);
                *vector = Vector::load(&spectra.values, at);
            }
            store_rows(dct(columns), blocks, 0, c, 0);
        }
        keep_losses(blocks.values.as_chunks_mut().0.first_chunk_mut().expect("it has six planes"), weights);
        for c in 0..C {
            store_rows(inverse_dct(eight_rows(blocks, 0, c, 0)), pieces, 0, c, x + OVERLAP);
        }
    }
    for plane in 0..2 * C {
        for x in (0..pairs).step_by(WIDTH) {
            let mut sum = Vector::ZERO;
            for back in 0..=OVERLAP {
                let start = pieces.start((2 * back + plane % 2) as isize, plane / 2);
                sum = sum + Vector::load(&pieces.values, start + x + OVERLAP - back);
            }
            let at = spectra.start(row, plane) + x;
            sum.store(&mut spectra.values, at);
        }
    }
}

/// Replaces each coefficient with what it loses. One flat loop: given a loop over vectors, the compiler
/// vectorises across them, with gathers.
#[inline(always)]
fn keep_losses<const C: usize>(blocks: &mut [[f32; 8 * WIDTH]; C], weights: &Weights<C>) {
    for index in 0..8 * WIDTH {
        let (mut energies, mut total) = ([0.0; C], 0.0);
        for (c, block) in blocks.iter().enumerate() {
            energies[c] = block[index] * block[index] * weights.sensitivity[c][index];
            total += energies[c];
        }
        let (mut divisors, mut product) = ([0.0; C], 1.0);
        for (divisor, own) in divisors.iter_mut().zip(energies) {
            let energy =
                clamp(own * (1.0 - C as f32 * Shrinkage::SHARED) + total * Shrinkage::SHARED, 1e-3, 1e4);
            *divisor = 1.0 + energy * energy * energy;
            product *= *divisor;
        }
        // One division serves all three channels.
        let reciprocal = 1.0 / product;
        for (c, block) in blocks.iter_mut().enumerate() {
            let others = if C == 3 { divisors[(c + 1) % C] * divisors[(c + 2) % C] } else { 1.0 };
            block[index] = block[index] * weights.removal[c][index] * (others * reciprocal);
        }
    }
}
