//! Measures noise from samples of the picture at full size: in its smoothest blocks, noise is all there is.
//!
//! Real noise is not white. Demosaicing and compression move it to lower frequencies, most of all in
//! colour, and it differs from shadows to highlights. So it is measured by band, by scale and by tone.

use std::f32::consts::FRAC_1_SQRT_2;

use super::small_copy::{Plane, quantile};
use crate::base::geometry::Size;
use crate::graph::dct;

/// The picture itself, and three halvings of it.
pub(crate) const SCALES: usize = 4;
/// From red, green and blue to brightness and two colour differences. It is orthonormal.
pub(crate) const OPPONENT: [[f32; 3]; 3] =
    [[0.577_350_26; 3], [FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2], [0.408_248_3, -0.816_496_6, 0.408_248_3]];
/// Shares of the blocks that may be taken as smooth, each with its place on a normal distribution, and how
/// far above what it gives the noise may be. The second holds back a picture that is nearly all texture.
const SMOOTH: [(f32, f32, f32); 2] = [(0.15, -1.04, 1.0), (0.03, -1.88, 1.08)];
/// How many coefficients the low, middle and high bands have.
const COUNTS: [f32; 3] = [9.0, 26.0, 28.0];
const TONES: usize = 8;

/// The band of a coefficient other than the first, which are numbered row by row.
pub(crate) fn band_of(index: usize) -> usize {
    ((index % 8 + index / 8) / 4).min(2)
}

/// One plane of encoded values for each colour channel.
pub(crate) type Patch = Vec<Plane>;

pub(crate) struct Noise {
    /// How strong it is at tones from 0 to 1, as a factor.
    by_tone: [f32; TONES],
    /// Its standard deviation in [`Self::evened`] values: for each scale, opponent channel and band.
    pub sigmas: [[[f32; 3]; 3]; SCALES],
}

/// A block's tone, and the mean energy in each band of each opponent channel.
struct Block {
    tone: f32,
    energies: [[f32; 3]; 3],
}

impl Noise {
    pub fn of(patches: &[Patch]) -> Self {
        let mut noise = Self { by_tone: by_tone(&blocks_of(patches, 1.0)), sigmas: Default::default() };
        let mut patches = patches.to_vec();
        for value in patches.iter_mut().flatten().flat_map(|plane| &mut plane.values) {
            *value = noise.evened(*value);
        }
        for scale in 0..SCALES {
            let blocks = blocks_of(&patches, noise.evened(1.0));
            for channel in 0..3 {
                let [low, middle, high] = [0, 1, 2].map(|band| {
                    sigma(blocks.iter().map(|block| block.energies[channel][band]).collect(), COUNTS[band])
                        .min(0.25)
                });
                noise.sigmas[scale][channel] = noise.believed([low, middle, high], scale, channel);
            }
            patches = patches
                .iter()
                .map(|patch| patch.iter().map(|plane| halved(&halved(plane))).collect())
                .collect();
        }
        noise
    }

    /// The lower the frequency, the more of the picture even smooth blocks hold. So noise is believed to
    /// grow towards the low bands only as it is seen to grow in the higher ones.
    fn believed(&self, [low, middle, high]: [f32; 3], scale: usize, channel: usize) -> [f32; 3] {
        let [most_growth, most_between_scales] = if channel == 0 { [1.4, 1.1] } else { [4.5, 1.5] };
        let growth = |[middle, high]: [f32; 2]| (middle / (high + 1e-6)).powf(1.5).max(1.05);
        if scale > 0 {
            let finer = self.sigmas[scale - 1][channel];
            let most = 0.48 * finer[0] * growth([finer[0], finer[1]]).min(most_between_scales);
            return [low, middle, high].map(|sigma| sigma.min(most));
        }
        // Colour noise comes with noise of brightness.
        let most = if channel == 0 { f32::MAX } else { 2.0 * self.sigmas[0][0][1] + middle };
        [low.min(middle * growth([middle, high]).min(most_growth)).min(most), middle, high]
    }

    /// A rising curve after which the noise is equally strong at every tone.
    pub fn evened(&self, value: f32) -> f32 {
        let (position, last) = (value * TONES as f32 - 0.5, TONES - 1);
        let slope = |tone: usize| 1.0 / (self.by_tone[tone] * TONES as f32);
        let mut sum = (position.min(0.0) + 0.5) * slope(0) + (position - last as f32).max(0.0) * slope(last);
        for tone in 0..last {
            let share = (position - tone as f32).clamp(0.0, 1.0);
            sum += share * (slope(tone) + share / 2.0 * (slope(tone + 1) - slope(tone)));
        }
        sum
    }
}

/// From the mean energies of `count` coefficients each. Wilson and Hilferty's formula says how far below
/// the variance the smooth share of pure noise would lie.
fn sigma(mut energies: Vec<f32>, count: f32) -> f32 {
    let spread = 2.0 / (9.0 * count);
    let by_share = |(share, place, leeway): (f32, f32, f32)| {
        leeway * (quantile(&mut energies, share) / (1.0 - spread + place * spread.sqrt()).powi(3)).sqrt()
    };
    SMOOTH.map(by_share).into_iter().fold(f32::MAX, f32::min)
}

fn by_tone(blocks: &[Block]) -> [f32; TONES] {
    const FEWEST: usize = 24;
    let energy = |block: &Block| block.energies.iter().map(|bands| bands[1] + bands[2]).sum::<f32>();
    let overall = sigma(blocks.iter().map(energy).collect(), 100.0) + 1e-4;
    let measured = Vec::from_iter((0..TONES).filter_map(|tone| {
        let own = blocks.iter().filter(|block| ((block.tone * TONES as f32) as usize).min(TONES - 1) == tone);
        let energies: Vec<f32> = own.map(energy).collect();
        (energies.len() >= FEWEST).then(|| (tone, (sigma(energies, 100.0) + 1e-4) / overall))
    }));
    // Noise grows steadily towards the shadows, and seldom towards the highlights. A tone that stands out
    // more than that is all texture.
    let factor = |tone: usize| {
        let nearest =
            measured.iter().min_by_key(|(other, _)| other.abs_diff(tone)).map_or(1.0, |(_, factor)| *factor);
        let limits = measured.iter().map(|&(other, factor)| {
            factor * if tone < other { 1.5f32 } else { 1.15 }.powi(other.abs_diff(tone) as i32)
        });
        limits.fold(nearest, f32::min).clamp(0.3, 4.0)
    };
    std::array::from_fn(|tone| {
        (factor(tone.saturating_sub(1)) + 4.0 * factor(tone) + factor((tone + 1).min(TONES - 1))) / 6.0
    })
}

/// Those that are clipped, or not numbers, are left out.
fn blocks_of(patches: &[Patch], white: f32) -> Vec<Block> {
    let mut blocks = Vec::new();
    for patch in patches {
        let corners = patch[0].size.rect().tiles(Size::new(8, 8)).filter(|block| block.area() == 64);
        for corner in corners.map(|block| block.y * patch[0].size.width + block.x) {
            let mut block = Block { tone: 0.0, energies: Default::default() };
            for (channel, weights) in OPPONENT.iter().enumerate().take(patch.len()) {
                let weights = if patch.len() == 1 { &[1.0; 3] } else { weights };
                let sample = |index: usize| {
                    patch.iter().zip(weights).map(|(plane, weight)| plane.values[index] * weight).sum::<f32>()
                };
                let rows: [[f32; 8]; 8] = std::array::from_fn(|y| {
                    dct(std::array::from_fn(|x| sample(corner + y * patch[0].size.width + x)))
                });
                let spectrum: [[f32; 8]; 8] = std::array::from_fn(|x| dct(rows.map(|row| row[x])));
                for (index, coefficient) in spectrum.as_flattened().iter().enumerate().skip(1) {
                    block.energies[channel][band_of(index)] +=
                        coefficient * coefficient / COUNTS[band_of(index)];
                }
                if channel == 0 {
                    block.tone = spectrum[0][0] / (8.0 * (patch.len() as f32).sqrt());
                }
            }
            let is_clipped = |plane: &Plane| {
                let values =
                    (0..64).map(|index| plane.values[corner + index / 8 * plane.size.width + index % 8]);
                values.filter(|value| *value <= 0.0 || (white - value).abs() < 0.002).count() > 20
            };
            blocks
                .extend((!patch.iter().any(is_clipped) && block.energies[0][1].is_finite()).then_some(block));
        }
    }
    blocks
}

/// Halves the width as a Catmull-Rom resize does, and then transposes.
fn halved(plane: &Plane) -> Plane {
    const TAPS: [f32; 8] = [-3.0, -9.0, 29.0, 111.0, 111.0, 29.0, -9.0, -3.0];
    let size = Size::new(plane.size.height, plane.size.width / 2);
    let value = |index: usize| {
        let (x, y) = (2 * (index / size.width) as isize, (index % size.width) as isize);
        TAPS.iter().zip(x - 3..).map(|(weight, x)| weight * plane.at(x, y)).sum::<f32>() / 256.0
    };
    Plane { size, values: (0..size.area()).map(value).collect() }
}
