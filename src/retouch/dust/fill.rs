//! Fills specks: tones are carried across along the edges that meet them, and grain is borrowed.

use super::plane::around;
use crate::base::geometry::Rect;
use crate::retouch::area::{ALPHA, Area, Pixel, add_weighted, lightness, quantile};

/// The lines through a pixel along which it looks both ways for clean ones.
const LINES: [[isize; 2]; 8] = [[1, 0], [0, 1], [1, 1], [1, -1], [2, 1], [2, -1], [1, 2], [1, -2]];
/// Grain is what a pixel has beyond the mean of a square of this radius.
const GRAIN_RADIUS: usize = 2;
/// How many pixels of a speck are looked at to choose where its grain comes from.
const MOST_SAMPLES: usize = 48;

pub(super) struct Filler<'a> {
    pub area: &'a Area,
    /// For each pixel, whether it is neither dust nor a hole.
    pub is_clean: &'a [bool],
    /// The most steps that are taken along a line.
    pub reach: usize,
}

impl Filler<'_> {
    /// The new pixel for each of a speck's indices that has anything clean in reach.
    pub fn fill<'s>(&'s self, speck: &'s [usize]) -> impl Iterator<Item = (usize, Pixel)> + 's {
        let (donor, strongest) = self.choose_donor(speck);
        speck.iter().filter_map(move |&index| {
            let mut pixel = self.tone(index)?;
            if let Some(grain) = self.moved(index, donor).and_then(|index| self.grain(index)) {
                // More than the usual grain is an edge, which must not be copied.
                add_weighted(&mut pixel, grain, (strongest / lightness(grain).abs()).min(1.0));
            }
            pixel[ALPHA] = self.area.pixels[index][ALPHA];
            Some((index, pixel))
        })
    }

    fn moved(&self, index: usize, by: [isize; 2]) -> Option<usize> {
        let Rect { width, height, .. } = self.area.rect;
        let (x, y) = ((index % width).checked_add_signed(by[0])?, (index / width).checked_add_signed(by[1])?);
        (x < width && y < height).then_some(y * width + x)
    }

    /// The mean of the clean pixels round a clean one.
    fn mean(&self, index: usize, radius: usize) -> Pixel {
        let (mut sum, mut count) = ([0.0; 4], 0.0);
        for near in around(self.area.rect.size(), index, radius).filter(|&near| self.is_clean[near]) {
            add_weighted(&mut sum, self.area.pixels[near], 1.0);
            count += 1.0;
        }
        sum.map(|part| part / count)
    }

    /// The first clean colour along a line, and how many steps away it is.
    fn first_clean(&self, index: usize, step: [isize; 2]) -> Option<(Pixel, f32)> {
        let along = (1..=self.reach as isize)
            .map_while(|count| Some((self.moved(index, step.map(|by| by * count))?, count)));
        let (clean, count) = along.into_iter().find(|&(index, _)| self.is_clean[index])?;
        Some((self.mean(clean, 1), count as f32))
    }

    /// A line counts for more the shorter it is, and the more alike its two ends are.
    fn tone(&self, index: usize) -> Option<Pixel> {
        let (mut sum, mut total) = ([0.0; 4], 0.0);
        for [across, down] in LINES {
            let square_step = (across * across + down * down) as f32;
            let ends = [[across, down], [-across, -down]].map(|step| self.first_clean(index, step));
            let (colour, length, mismatch) = match ends {
                [Some((ahead, near)), Some((behind, far))] => {
                    let colour = [0, 1, 2, 3]
                        .map(|channel| (ahead[channel] * far + behind[channel] * near) / (near + far));
                    (
                        colour,
                        near + far,
                        (0..3).map(|channel| (ahead[channel] - behind[channel]).powi(2)).sum(),
                    )
                }
                [Some((colour, distance)), None] | [None, Some((colour, distance))] => {
                    (colour, 2.0 * distance, 1.0)
                }
                [None, None] => continue,
            };
            let weight = 1.0 / (length * length * square_step * (mismatch + 0.002f32));
            add_weighted(&mut sum, colour, weight);
            total += weight;
        }
        (total > 0.0).then(|| sum.map(|part| part / total))
    }

    fn grain(&self, index: usize) -> Option<Pixel> {
        let (pixel, mean) =
            (self.area.pixels[index], self.is_clean[index].then(|| self.mean(index, GRAIN_RADIUS))?);
        Some([0, 1, 2, 3].map(|channel| pixel[channel] - mean[channel]))
    }

    /// The way to a clean, calm place beside a speck, and the strongest grain that is taken from there.
    fn choose_donor(&self, speck: &[usize]) -> ([isize; 2], f32) {
        let samples: Vec<usize> = speck.iter().copied().step_by(speck.len().div_ceil(MOST_SAMPLES)).collect();
        let mut best = ((usize::MAX, f32::MAX), [0, 0]);
        let mut distance = 4;
        while distance <= 2 * self.reach as isize && best.0.0 > 0 {
            for way in
                LINES[..4].iter().flat_map(|line| [distance, -distance].map(|far| line.map(|by| by * far)))
            {
                let grains = samples.iter().filter_map(|&index| self.grain(self.moved(index, way)?));
                let grains: Vec<f32> = grains.map(|grain| lightness(grain).abs()).collect();
                // In tenths, since part of a curled hair lands on itself whichever way it is moved.
                let blocked = 10 * (samples.len() - grains.len()) / samples.len();
                let score = (blocked, quantile(grains, 0.6));
                if score < best.0 {
                    best = (score, way);
                }
            }
            distance += distance / 2;
        }
        (best.1, 3.0 * best.0.1)
    }
}
