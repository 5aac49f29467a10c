//! Measures a negative: the densities that print neutral, and where its tones lie between them.

use std::collections::BTreeMap;

use super::frame::Frame;
use super::small_copy::{SmallCopy, quantile};
use crate::graph::LUMA;

/// Less light than this is taken as this.
pub(crate) const DIMMEST_LIGHT: f32 = 1e-5;
/// Samples are taken on a grid of this many a side.
const GRID: usize = 160;
/// The share of samples at each end that may be dust, scratches or glints.
const STRAYS: f32 = 0.004;
/// A sample with less light than this in a channel, as a share of its brightest, has been clipped there.
const CLIPPED: f32 = 0.004;
/// The least range of density from black to white, which a blank frame gets.
const LEAST_RANGE: f32 = 0.05;
/// How far from neutral a colour may lie and still count, in each round of a search, as a share of that range.
const BROAD_SEARCH: [f32; 6] = [0.1, 0.08, 0.06, 0.05, 0.04, 0.04];
const SHARP_SEARCH: [f32; 4] = [0.02, 0.015, EXACT, EXACT];
const EXACT: f32 = 0.012;
const CLEARLY_BETTER: f32 = 1.15;

/// The light that comes through the picture itself: not the holder, the rebate or bare light.
pub(crate) fn samples(copy: &SmallCopy, frame: Option<Frame>) -> Vec<[f32; 3]> {
    // A frame's rim holds the blur of its border.
    let kept = if frame.is_some() { 0.95 } else { 1.0 };
    let frame = frame.unwrap_or(Frame { centre: copy.size.centre(), sides: copy.size.sides(), angle: 0.0 });
    let share = |index: usize| kept * ((index as f64 + 0.5) / GRID as f64 - 0.5);
    let (mut all, mut central) = (Vec::new(), Vec::new());
    for shares in (0..GRID * GRID).map(|index| [share(index % GRID), share(index / GRID)]) {
        let [x, y] = frame.place(shares);
        let index =
            (y as usize).min(copy.size.height - 1) * copy.size.width + (x as usize).min(copy.size.width - 1);
        if copy.alpha[index] > 0.5 {
            all.push(copy.light[index]);
            central.extend((shares[0].abs().max(shares[1].abs()) < 0.3).then_some(copy.light[index]));
        }
    }
    // Where the frame was not found, or not exactly, what lies far beyond the tones of its middle is not film.
    let level = |light: &[f32; 3]| light[0].max(light[1]).max(light[2]);
    let least = |light: &[f32; 3]| light[0].min(light[1]).min(light[2]);
    let densest = quantile(&mut Vec::from_iter(central.iter().map(level)), 0.02);
    let clearest = quantile(&mut Vec::from_iter(central.iter().map(least)), 0.9);
    let is_bare = |light: &[f32; 3]| {
        least(light) > 0.97 && least(light) <= 1.0 || least(light) > (2.5 * clearest).max(0.55)
    };
    let film: Vec<_> =
        all.iter().copied().filter(|light| !is_bare(light) && level(light) > densest / 12.0).collect();
    if film.len() * 10 > all.len() { film } else { all }
}

/// The colour of the clearest film.
pub(crate) fn base(samples: &[[f32; 3]]) -> [f32; 3] {
    [0, 1, 2].map(|c| {
        quantile(&mut Vec::from_iter(samples.iter().map(|light| light[c])), 1.0 - STRAYS).max(DIMMEST_LIGHT)
    })
}

/// For each channel, how much to borrow from its neighbours. The orange of a negative can lie beyond
/// a camera's JPEG, whose blue is then black where the film still has detail.
pub(crate) fn rescue(samples: &[[f32; 3]]) -> [f32; 3] {
    [0, 1, 2].map(|c| {
        let clipped =
            samples.iter().filter(|light| light[c] < CLIPPED * light[0].max(light[1]).max(light[2])).count();
        let share = clipped as f32 / samples.len().max(1) as f32;
        if share < 0.005 { 0.0 } else { (0.9 * share.sqrt()).min(0.7) }
    })
}

/// For each channel, three densities above the base that print as the same three greys.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Balance {
    pub black: [f32; 3],
    pub grey: [f32; 3],
    pub white: [f32; 3],
}

impl Balance {
    /// Where a channel's density lies from black (0) to white (1). `grey` gives the same in all three.
    pub fn tone(&self, channel: usize, density: f32) -> f32 {
        let straight =
            |c: usize, density: f32| (density - self.black[c]) / (self.white[c] - self.black[c]).max(1e-3);
        let greys = [0, 1, 2].map(|c| straight(c, self.grey[c]).clamp(0.1, 0.9));
        let (own, common) = (greys[channel], (greys[0] + greys[1] + greys[2]) / 3.0);
        let bow = ((common - own) / (own * (1.0 - own))).clamp(-0.8, 0.8);
        let x = straight(channel, density);
        let inside = x.clamp(0.0, 1.0);
        x + bow * inside * (1.0 - inside)
    }

    fn tones(&self, density: [f32; 3]) -> [f32; 3] {
        [0, 1, 2].map(|c| self.tone(c, density[c]))
    }

    /// It starts from each channel's extremes, and then moves until the samples that are nearly neutral
    /// are so on average, in shadows, midtones and highlights. Those of a strong colour have no say.
    pub fn of(densities: &[[f32; 3]], black: Option<[f32; 3]>, white: Option<[f32; 3]>) -> Self {
        let at = |share| {
            [0, 1, 2]
                .map(|c| quantile(&mut Vec::from_iter(densities.iter().map(|density| density[c])), share))
        };
        let (mut low, mut high) =
            (black.unwrap_or_else(|| at(STRAYS)), white.unwrap_or_else(|| at(1.0 - STRAYS)));
        for c in 0..3 {
            if white.is_none() {
                high[c] = high[c].max(low[c] + LEAST_RANGE);
            } else if black.is_none() {
                low[c] = low[c].min(high[c] - LEAST_RANGE);
            }
        }
        let start = Self { black: low, grey: [0, 1, 2].map(|c| (low[c] + high[c]) / 2.0), white: high };
        let votes = votes(densities.iter().map(|&density| start.tones(density)));
        // The ends that were given stay.
        let freedom =
            [if black.is_some() { 0.0 } else { 0.025 }, 0.045, if white.is_some() { 0.0 } else { 0.08 }];
        let [broad, sharp] =
            [&BROAD_SEARCH[..], &SHARP_SEARCH].map(|reaches| casts(&votes, freedom, reaches));
        // Greys that are exactly neutral from dark to light, as on a chart, outweigh any average.
        let casts = if grey_scale(&votes, sharp) > CLEARLY_BETTER * grey_scale(&votes, broad) {
            sharp
        } else {
            broad
        };
        let moved =
            |from: [f32; 3], zone: usize| [0, 1, 2].map(|c| from[c] + casts[zone][c] * (high[c] - low[c]));
        Self { black: moved(low, 0), grey: moved(start.grey, 1), white: moved(high, 2) }
    }

    /// The tones of a frame's shadows, midtones and highlights.
    pub fn exposure_of(&self, densities: &[[f32; 3]]) -> [f32; 3] {
        let luma = |&density: &[f32; 3]| {
            self.tones(density).iter().zip(LUMA).map(|(tone, weight)| tone * weight).sum::<f32>()
        };
        let mut tones: Vec<f32> = densities.iter().map(luma).collect();
        let [shadows, dark, middle, light, highlights] =
            [STRAYS, 0.25, 0.5, 0.75, 1.0 - 3.0 * STRAYS].map(|share| quantile(&mut tones, share));
        // The median alone would print a dark tower for the sake of the sky round it.
        [shadows, ((dark + middle + light) / 3.0).max(middle - 0.05), highlights]
    }
}

/// At black, grey and white: each channel's cast.
type Casts = [[f32; 3]; 3];

/// How much a colour belongs to black, grey and white, what cast it has left, and its weight as a neutral.
fn judge(tones: [f32; 3], casts: Casts, reach: f32) -> ([f32; 3], [f32; 3], f32) {
    let tone = (tones[0] + tones[1] + tones[2]) / 3.0;
    let zones =
        [0.0, 0.5, 1.0].map(|middle: f32| (1.0 - 2.0 * (tone.clamp(0.0, 1.0) - middle).abs()).max(0.0));
    let cast =
        [0, 1, 2].map(|c| tones[c] - tone - (0..3).map(|zone| zones[zone] * casts[zone][c]).sum::<f32>());
    (zones, cast, (-cast.iter().map(|each| each * each).sum::<f32>() / (2.0 * reach * reach)).exp())
}

/// Moves, once for each reach, to the mean of the colours that lie within about that of neutral.
fn casts(votes: &[([f32; 3], f32)], freedom: [f32; 3], reaches: &[f32]) -> Casts {
    let mut casts = Casts::default();
    for &reach in reaches {
        let (mut sums, mut weights) = ([[0.0; 3]; 3], [0.0; 3]);
        for &(tones, vote) in votes {
            let (zones, cast, nearness) = judge(tones, casts, reach);
            for zone in 0..3 {
                weights[zone] += vote * nearness * zones[zone];
                (0..3).for_each(|c| sums[zone][c] += vote * nearness * zones[zone] * cast[c]);
            }
        }
        // A zone with few neutral samples moves little.
        let doubt = 0.05 * weights.iter().sum::<f32>() + 1e-6;
        for zone in 0..3 {
            for c in 0..3 {
                casts[zone][c] = (casts[zone][c] + sums[zone][c] / (weights[zone] + doubt))
                    .clamp(-freedom[zone], freedom[zone]);
            }
        }
    }
    casts
}

/// How well all tones are covered by colours that these casts leave exactly neutral.
fn grey_scale(votes: &[([f32; 3], f32)], casts: Casts) -> f32 {
    let mut steps = [0.0f32; 16];
    for &(tones, vote) in votes {
        let step = (tones.iter().sum::<f32>() / 3.0 * 16.0) as usize;
        steps[step.min(15)] += vote * judge(tones, casts, EXACT).2;
    }
    steps.iter().map(|weight| weight.sqrt()).sum()
}

/// The colours that occur, each with a say that grows only slowly with its area, so that a wide sky or
/// lawn does not outvote all else.
fn votes(tones: impl Iterator<Item = [f32; 3]>) -> Vec<([f32; 3], f32)> {
    let mut bins = BTreeMap::<[i32; 3], ([f32; 3], f32)>::new();
    for tones in tones {
        let (sums, count) = bins.entry(tones.map(|tone| (tone * 32.0) as i32)).or_default();
        (0..3).for_each(|c| sums[c] += tones[c]);
        *count += 1.0;
    }
    bins.into_values().map(|(sums, count)| (sums.map(|sum| sum / count), count.powf(0.6))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grey_scale_stays_neutral_beside_many_warm_colours() {
        let mut random = fastrand::Rng::with_seed(1);
        let on_film = |tones: [f32; 3]| [0, 1, 2].map(|c| tones[c] * [1.3, 1.5, 1.7][c]);
        let mut densities = Vec::from_iter((0..2000).map(|step| on_film([step as f32 / 2000.0; 3])));
        for _ in 0..20_000 {
            let tone = 0.2 + 0.6 * random.f32();
            densities
                .push(on_film([0.05, 0.0, -0.05].map(|warmth| tone + warmth + 0.1 * (random.f32() - 0.5))));
        }
        let balance = Balance::of(&densities, None, None);
        for tone in [0.1, 0.3, 0.5, 0.7, 0.9] {
            let [red, _, blue] = balance.tones(on_film([tone; 3]));
            assert!((red - blue).abs() < 0.02, "at {tone}: {red} and {blue}");
        }
    }
}
