//! The sample's landscape. Positions are in picture heights, from the middle of the top edge.

use super::noise::{fractal, hash, ridged, smooth};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::{Sample, Source};

type Colour = [f32; 3];

const SHORE: f32 = 0.70;
const SUN: [f32; 2] = [0.27, 0.335];
const SUNLIGHT: Colour = [1.0, 0.80, 0.48];

/// A range of mountains, or of wooded hills.
struct Range {
    foot: f32,
    height: f32,
    peaks: f32,
    /// The height of its trees; 0 for bare rock.
    trees: f32,
    colour: Colour,
    mist: Colour,
}

/// From the nearest back.
const RANGES: [Range; 5] = [
    Range {
        foot: 0.715,
        height: 0.07,
        peaks: 1.3,
        trees: 0.050,
        colour: [0.03, 0.09, 0.12],
        mist: [0.07, 0.17, 0.22],
    },
    Range {
        foot: 0.69,
        height: 0.15,
        peaks: 1.7,
        trees: 0.017,
        colour: [0.07, 0.17, 0.25],
        mist: [0.30, 0.36, 0.48],
    },
    Range {
        foot: 0.65,
        height: 0.22,
        peaks: 2.1,
        trees: 0.005,
        colour: [0.17, 0.23, 0.38],
        mist: [0.55, 0.45, 0.57],
    },
    Range {
        foot: 0.61,
        height: 0.36,
        peaks: 2.3,
        trees: 0.0,
        colour: [0.30, 0.28, 0.46],
        mist: [0.80, 0.54, 0.57],
    },
    Range {
        foot: 0.54,
        height: 0.37,
        peaks: 3.1,
        trees: 0.0,
        colour: [0.55, 0.40, 0.56],
        mist: [0.95, 0.63, 0.55],
    },
];

pub(super) struct Landscape {
    size: Size,
    /// For each column, the skyline of each range.
    skylines: Vec<[f32; RANGES.len()]>,
}

impl Landscape {
    pub fn new(size: Size) -> Self {
        let mut scene = Self { size, skylines: Vec::new() };
        let skylines = |column| std::array::from_fn(|index| skyline(index, scene.position(column, 0)[0]));
        scene.skylines = (0..size.width).map(skylines).collect();
        scene
    }

    fn position(&self, column: usize, row: usize) -> [f32; 2] {
        let height = self.size.height as f32;
        [(column as f32 - self.size.width as f32 / 2.0) / height, row as f32 / height]
    }

    fn pixel(&self, column: usize, row: usize) -> Colour {
        let [x, y] = self.position(column, row);
        let colour = if y < SHORE { self.land_or_sky(column, x, y) } else { self.lake(column, x, y) };
        let grain = (hash(column as i32, row as i32) - 0.5) * 0.012;
        colour.map(|value| value + grain)
    }

    fn lake(&self, column: usize, x: f32, y: f32) -> Colour {
        let near = y - SHORE;
        let distance = 1.0 / (near + 0.04);
        let ripple = fractal(x * distance * 1.2, distance * 22.0, 3, 0.55, smooth) - 0.5;
        let sway = (ripple * near * 0.05 * self.size.height as f32) as isize;
        let column = column.saturating_add_signed(sway).min(self.size.width - 1);
        let mirrored = self.land_or_sky(column, x, SHORE - near * (1.55 + 0.6 * ripple));
        let water = blend(mirrored, [0.03, 0.13, 0.22], 0.16 + 1.3 * near + 0.25 * ripple);
        blend(water, [0.60, 0.55, 0.62], 0.5 * (1.0 - near * 260.0))
    }

    fn land_or_sky(&self, column: usize, x: f32, y: f32) -> Colour {
        let tops = &self.skylines[column];
        // The share of this pixel that each range covers, which smooths its outline.
        let cover = |index: usize| (y - tops[index]) * self.size.height as f32 + 0.5;
        let solid = (0..RANGES.len()).find(|&index| cover(index) >= 1.0);
        let behind = solid.map_or_else(|| sky(x, y), |index| self.slope(index, x, y));
        let edges = (0..solid.unwrap_or(RANGES.len())).rev().filter(|&index| cover(index) > 0.0);
        let colour = edges.fold(behind, |behind, index| blend(behind, self.slope(index, x, y), cover(index)));
        let from_sun = (x - SUN[0]).powi(2) + (y - SUN[1]).powi(2);
        blend(colour, SUNLIGHT, 0.8 / (1.0 + from_sun * 70.0).powi(2))
    }

    fn slope(&self, index: usize, x: f32, y: f32) -> Colour {
        let range = &RANGES[index];
        let altitude = (range.foot - y) / range.height;
        let octaves = self.size.height.max(512).ilog2().min(13) - 5;
        let lit = if range.trees > 0.0 {
            let leaves = fractal(x / range.trees * 5.0, y / range.trees * 3.0, octaves / 2, 0.7, smooth);
            range.colour.map(|value| value * (0.65 + 0.7 * leaves))
        } else {
            let rock = |x: f32| fractal(x * 13.0 + 40.0 * index as f32, y * 9.0, octaves, 0.52, ridged);
            let (here, towards_sun) = (rock(x), (SUN[0] - x) / ((SUN[0] - x).abs() + 0.1));
            let facing = (here - rock(x + 0.0012)) * 22.0 * towards_sun;
            let snow = blend([0.52, 0.50, 0.72], [1.0, 0.78, 0.68], 0.35 + facing);
            let bare = blend(range.colour, [0.86, 0.50, 0.45], 0.1 + 0.45 * facing);
            blend(bare, snow, (altitude + 0.9 * here - 1.2) * 14.0)
        };
        let drift = smooth(x * 5.0 + 9.0 * index as f32, y * 24.0);
        blend(lit, range.mist, (0.72 - altitude + 0.25 * drift).max(0.0).powi(2) * 1.4)
    }
}

fn skyline(index: usize, x: f32) -> f32 {
    let range = &RANGES[index];
    let seed = 31.0 * index as f32 + 3.3;
    let outline = |x: f32, _| ridged(x, seed);
    let crest = fractal(x * range.peaks + seed, 0.0, if range.trees > 0.0 { 4 } else { 11 }, 0.46, outline);
    // A valley opens below the sun.
    let valley = 1.0 - 0.45 / (1.0 + ((x - SUN[0]) * 3.5).powi(2));
    let ground = range.foot - range.height * valley * (0.15 + crest * crest);
    if range.trees == 0.0 {
        return ground;
    }
    let along = x / (0.16 * range.trees);
    let tree = |number: i32| {
        let off_trunk = (along - number as f32 - hash(number, 1)).abs();
        let boughs = 0.10 * smooth(along * 14.0, seed) * off_trunk.min(1.0);
        0.45 + 0.55 * hash(number, index as i32 + 2) - 0.55 * off_trunk + boughs
    };
    ground - range.trees * (-2..=2).map(|near| tree(along.floor() as i32 + near)).fold(0.0, f32::max)
}

fn sky(x: f32, y: f32) -> Colour {
    let high = blend([0.07, 0.16, 0.38], [0.42, 0.38, 0.62], y / 0.17);
    let clear =
        blend(blend(high, [0.96, 0.56, 0.50], (y - 0.10) / 0.22), [1.0, 0.76, 0.46], (y - 0.28) / 0.14);
    let distance = 1.0 / (0.52 - y).max(0.05);
    let cloud = fractal(x * distance * 1.3 + 7.0, distance * 4.5, 7, 0.56, smooth);
    let underside = blend([1.0, 0.66, 0.52], [0.36, 0.27, 0.45], (cloud - 0.56) * 5.0 + (0.2 - y) * 2.0);
    let clouded = blend(clear, underside, ((cloud - 0.5) * 6.0).min(0.9) * (1.0 - y * 2.2).max(0.0).sqrt());
    let from_sun = ((x - SUN[0]).powi(2) + (y - SUN[1]).powi(2)).sqrt();
    blend(clouded, [1.6, 1.7, 1.9], (0.026 - from_sun) * 300.0)
}

fn blend(from: Colour, to: Colour, share: f32) -> Colour {
    let share = share.clamp(0.0, 1.0);
    [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * share)
}

impl Source for Landscape {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let places = rect.rows().flat_map(|row| rect.columns().map(move |column| (column, row)));
        for ((column, row), pixel) in places.zip(out.as_chunks_mut().0) {
            *pixel = self.pixel(column, row).map(u8::from_unit);
        }
        Ok(())
    }
}
