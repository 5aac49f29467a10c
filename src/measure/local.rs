//! What surrounds each pixel, among the pixels of about its own lightness, as bilateral grids.

use super::small_copy::{GAMMA, Plane, SmallCopy, quantile};
use crate::base::geometry::Size;
use crate::graph::BilateralGrid;
use crate::graph::math::clamp;

/// The longer sides of the copy, and of a grid.
pub(crate) const SIDE: usize = 512;
const CELLS: f64 = 80.0;
const LEVELS: usize = BilateralGrid::LEVELS;

/// For each place of a grid, a sum for each level of lightness.
struct Histograms {
    size: Size,
    sums: Vec<[f32; LEVELS]>,
}

impl Histograms {
    /// Adds up `value` of each pixel that can be seen, shared between the nearest places and levels.
    fn of(copy: &SmallCopy, lightness: &Plane, value: impl Fn(usize) -> f32) -> Self {
        let cells = copy.size.scaled((CELLS / copy.size.longer_side() as f64).min(1.0));
        let size = Size::new(cells.width + 1, cells.height + 1);
        let split = |position: f32, cells: usize| {
            let first = (position as usize).min(cells - 1);
            (first, position - first as f32)
        };
        let place = |pixel: usize, pixels: usize, cells: usize| {
            split((pixel as f32 + 0.5) * cells as f32 / pixels as f32, cells)
        };
        let columns = Vec::from_iter((0..copy.size.width).map(|x| place(x, copy.size.width, cells.width)));
        let mut sums = vec![[0.0; LEVELS]; size.area()];
        for y in 0..copy.size.height {
            let (row, down) = place(y, copy.size.height, cells.height);
            for (&(column, across), index) in columns.iter().zip(y * copy.size.width..) {
                let (level, up) = split(lightness.values[index].min(1.0) * (LEVELS - 1) as f32, LEVELS - 1);
                let value = value(index) * copy.alpha[index];
                for (row, share) in [(row, value * (1.0 - down)), (row + 1, value * down)] {
                    for (column, share) in [(column, share * (1.0 - across)), (column + 1, share * across)] {
                        sums[row * size.width + column][level] += share * (1.0 - up);
                        sums[row * size.width + column][level + 1] += share * up;
                    }
                }
            }
        }
        Self { size, sums }
    }

    /// `sigma` is a share of the picture's longer side. Nothing comes from beyond the edges.
    fn blurred(&self, sigma: f32) -> Self {
        let sigma = sigma * (self.size.longer_side() - 1) as f32;
        let weights = Vec::from_iter(
            (0..=(2.5 * sigma) as usize + 1).map(|by| (-(by as f32 / sigma).powi(2) / 2.0).exp()),
        );
        let mut sums = self.sums.clone();
        for (length, stride) in [(self.size.width, 1), (self.size.height, self.size.width)] {
            let blurred = |index: usize| {
                let (at, mut total) = (index / stride % length, [0.0; LEVELS]);
                for other in (at + 1).saturating_sub(weights.len())..(at + weights.len()).min(length) {
                    let (weight, near) =
                        (weights[other.abs_diff(at)], &sums[index + other * stride - at * stride]);
                    (0..LEVELS).for_each(|level| total[level] += weight * near[level]);
                }
                total
            };
            sums = (0..sums.len()).map(blurred).collect();
        }
        Self { size: self.size, sums }
    }

    /// For each place and level, the sum over all levels, each weighted by how far it lies below that one.
    fn mixed(&self, weight: impl Fn(f32) -> f32) -> impl Iterator<Item = [f32; LEVELS]> {
        let weights: [[f32; LEVELS]; LEVELS] = std::array::from_fn(|other| {
            std::array::from_fn(|own| weight((own as f32 - other as f32) / (LEVELS - 1) as f32))
        });
        self.sums.iter().map(move |sums| {
            let mut mixed = [0.0; LEVELS];
            for (sum, weights) in sums.iter().zip(&weights) {
                (0..LEVELS).for_each(|level| mixed[level] += sum * weights[level]);
            }
            mixed
        })
    }
}

fn bell(difference: f32, range: f32) -> f32 {
    // Smaller weights would make subnormal products, which are slow.
    (-(difference / range).powi(2) / 2.0).max(-30.0).exp()
}

/// How much lighter a pixel is than its surroundings, at each of `sigmas` on average. Neighbours that
/// differ by much more than `range` count as no different, so a strong edge has no detail, and so gets
/// no halo. It is the unnormalised bilateral filter of Aubry and others, a close kin of the local Laplacian.
pub(crate) fn detail(copy: &SmallCopy, sigmas: &[f32], range: f32) -> BilateralGrid {
    let counts = Histograms::of(copy, &copy.lightness(), |_| 1.0);
    let mut shares = Histograms { size: counts.size, sums: vec![[0.0; LEVELS]; counts.sums.len()] };
    for &sigma in sigmas {
        for (shares, counts) in shares.sums.iter_mut().zip(counts.blurred(sigma).sums) {
            let scale = 1.0 / (sigmas.len() as f32 * counts.iter().sum::<f32>() + 1e-9);
            (0..LEVELS).for_each(|level| shares[level] += scale * counts[level]);
        }
    }
    BilateralGrid {
        size: shares.size,
        values: shares.mixed(|difference| difference * bell(difference, range)).flatten().collect(),
    }
}

/// The colour of a picture's haze in linear light, and the share of each pixel that is haze.
pub(crate) struct Haze {
    pub light: [f32; 3],
    pub veil: BilateralGrid,
}

/// By the dark channel of He, Sun and Tang: without haze, something near any pixel is nearly black in
/// some channel.
pub(crate) fn haze(copy: &SmallCopy) -> Haze {
    let dark_channel = |haze: [f32; 3]| {
        let least =
            |light: &[f32; 3]| (light[0] / haze[0]).min(light[1] / haze[1]).min(light[2] / haze[2]).max(0.0);
        Plane { size: copy.size, values: copy.light.iter().map(least).collect() }
    };
    let darkest = eroded(&dark_channel([1.0; 3]));
    let [low, high] = [0.85, 0.995].map(|share| quantile(&mut darkest.values.clone(), share));
    let (mut sums, mut count) = ([0.0f32; 3], 1e-6);
    for (light, _) in copy.light.iter().zip(&darkest.values).filter(|(_, dark)| (low..=high).contains(*dark))
    {
        (sums, count) = ([0, 1, 2].map(|c| sums[c] + clamp(light[c], 0.0, 64.0)), count + 1.0);
    }
    // Where nothing is far away, the haziest thing is only a light surface, and its colour is not the air's.
    let mean = (sums[0] + sums[1] + sums[2]) / 3.0 + 1e-6;
    let level = (mean / count).max(high).max(0.6);
    let light = sums.map(|sum| level * (0.5 + 0.5 * sum / mean).clamp(0.85, 1.15));

    // Next to a dark edge the nearest dark pixel is another thing's, so a pixel's own has a say too.
    let (own, lightness) = (dark_channel(light), copy.lightness());
    let near = eroded(&own);
    let veil_at = |index: usize| near.values[index].max(0.6 * own.values[index]).min(1.0);
    let [veils, counts] = [&veil_at as &dyn Fn(usize) -> f32, &|_| 1.0]
        .map(|value| Histograms::of(copy, &lightness, value).blurred(0.035));
    let weight = |difference| bell(difference, 0.1) + 1e-4;
    let mut values = Vec::new();
    for (veils, counts) in veils.mixed(weight).zip(counts.mixed(weight)) {
        // No pixel has more haze than light.
        let most = |index: usize| 0.9 * (index as f32 / (LEVELS - 1) as f32).powf(GAMMA) / level;
        values.extend((0..LEVELS).map(|index| (veils[index] / (counts[index] + 1e-12)).min(most(index))));
    }
    Haze { light, veil: BilateralGrid { size: veils.size, values } }
}

/// The least value in a small square round each pixel.
fn eroded(plane: &Plane) -> Plane {
    const REACH: usize = 3;
    let along_rows = |plane: &Plane| {
        let least = |row: &[f32], x: usize| {
            row[x.saturating_sub(REACH)..(x + REACH + 1).min(row.len())]
                .iter()
                .copied()
                .fold(f32::MAX, f32::min)
        };
        let values =
            plane.values.chunks(plane.size.width).flat_map(|row| (0..row.len()).map(move |x| least(row, x)));
        Plane { size: plane.size, values: values.collect() }.transposed()
    };
    along_rows(&along_rows(plane))
}
