//! Finds dust by the picture alone.
//!
//! Dust blocks light, so stars and catchlights are never taken for it. It is far deeper than the
//! texture round it, and passes each of the tests of a [`Suspect`].

use super::dips::{Dips, Prominence};
use super::plane::{Plane, around};

use crate::graph::Bounds;
use crate::retouch::area::{ALPHA, Area, Pixel, add_weighted, lightness};

/// How the picture's values stand to the light that the scanner saw.
#[derive(Clone, Copy)]
pub(super) struct Tones {
    pub is_linear: bool,
    pub is_reversed: bool,
}

impl Tones {
    /// A value in roughly even steps to the eye, which dust makes lower.
    #[inline]
    pub fn as_scanned(self, value: f32) -> f32 {
        let even = if self.is_linear { value.max(0.0).sqrt() } else { value };
        if self.is_reversed { 1.0 - even } else { even }
    }
}

/// The indices of each speck in `area`. `strength` runs from 0 to 1.
pub(super) fn specks(area: &Area, tones: Tones, radius: usize, strength: f32) -> Vec<Vec<usize>> {
    let lightnesses = area.pixels.iter().map(|&pixel| tones.as_scanned(lightness(pixel)));
    let dips = Dips::new(Plane::new(area.rect.size(), lightnesses), area.rect, radius);
    // 1 at the default strength.
    let caution = (1.0 - 2.0 * strength).exp2();
    let prominence = Prominence { typical: 0.75, factor: 1.0 + 3.0 * caution };
    let mut found = dips.find(&prominence, |ground| caution * caution.min(1.0) * (0.03 + 0.14 * ground));
    let mut is_own = vec![false; area.pixels.len()];
    found.retain(|dip| {
        let deepest = dip.iter().map(|&index| dips.depth.values[index]).fold(0.0, f32::max);
        let core = dip.iter().copied().filter(|&index| dips.depth.values[index] > deepest / 2.0).collect();
        let suspect = Suspect { dips: &dips, dip, core, deepest, radius, caution };
        suspect.is_speck_or_hair()
            && suspect.is_sharp()
            && suspect.lies_apart(&mut is_own)
            && suspect.is_grey(area, tones)
    });
    found
}

/// A dip that may be dust.
struct Suspect<'a> {
    dips: &'a Dips,
    dip: &'a [usize],
    /// The part that is at least half as deep as its deepest pixel.
    core: Vec<usize>,
    deepest: f32,
    /// Of the largest speck.
    radius: usize,
    caution: f32,
}

impl Suspect<'_> {
    /// A word is too stout for a hair, and a wire or a ruled line is too straight.
    fn is_speck_or_hair(&self) -> bool {
        let width = self.dips.plane.size.width;
        let places = self.core.iter().map(|index| [(index % width) as f32, (index / width) as f32]);
        let Bounds { low, high } = Bounds::around(&Vec::from_iter(places.clone()));
        let (across, down, largest) =
            (high[0] - low[0] + 1.0, high[1] - low[1] + 1.0, 2.0 * self.radius as f32);
        if across.max(down) <= largest {
            return true;
        }
        let (length, count) = (across.hypot(down), self.core.len() as f32);
        let stoutness = count / length;
        // Counted with its faint parts, the letters of a small word run together.
        let bulk =
            self.dip.iter().filter(|&&index| self.dips.depth.values[index] > self.deepest / 4.0).count()
                as f32
                / length;
        // The lesser axis of its covariance is its spread about the best straight line.
        let centred = places.map(|[x, y]| [x - low[0], y - low[1]]);
        let mean = |term: fn(f32, f32) -> f32| centred.clone().map(|[x, y]| term(x, y)).sum::<f32>() / count;
        let (x, y) = (mean(|x, _| x), mean(|_, y| y));
        let (xx, yy, xy) =
            (mean(|x, _| x * x) - x * x, mean(|_, y| y * y) - y * y, mean(|x, y| x * y) - x * y);
        let spread = ((xx + yy - (xx - yy).hypot(2.0 * xy)) / 2.0).max(0.0).sqrt();
        let is_straight = length > 3.0 * largest && spread < 0.6 * stoutness;
        bulk * self.caution.sqrt() <= 0.4 * largest && !(is_straight && self.caution > 0.7)
    }

    /// Dust lies on the film, in focus. A light that has bled into a negative falls off slowly.
    fn is_sharp(&self) -> bool {
        let plane = &self.dips.plane;
        let rise = |&index: &usize| {
            around(plane.size, index, 1).map(move |near| plane.values[near] - plane.values[index])
        };
        let steepest = self.core.iter().flat_map(rise).fold(0.0, f32::max);
        self.dip.len() <= 4 * self.core.len() + 16
            && steepest >= self.deepest * self.caution.sqrt() * (2.4 / self.radius as f32).min(0.34)
    }

    /// It is not the tip or the outline of something larger, nor one letter among others.
    /// `is_own` is all false, and is left so.
    fn lies_apart(&self, is_own: &mut [bool]) -> bool {
        let Dips { depth, ground, .. } = self.dips;
        let mut surroundings = Vec::new();
        for &index in self.dip {
            is_own[index] = true;
        }
        for &index in self.dip {
            surroundings.extend(
                around(depth.size, index, self.radius / 2 + 2)
                    .filter(|&near| !std::mem::replace(&mut is_own[near], true)),
            );
        }
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for &index in self.dip.iter().chain(&surroundings) {
            is_own[index] = false;
            (lowest, highest) = (lowest.min(ground.values[index]), highest.max(ground.values[index]));
        }
        let others = surroundings.iter().filter(|&&index| depth.values[index] > 0.4 * self.deepest).count();
        (highest - lowest) * self.caution < 0.45 * self.deepest
            && others as f32 * self.caution < 0.25 * self.core.len() as f32
    }

    /// It takes a like share of each colour, and is no hole.
    fn is_grey(&self, area: &Area, tones: Tones) -> bool {
        let mean = |indices: &mut dyn Iterator<Item = usize>| {
            let mut sum: Pixel = [0.0; 4];
            for index in indices {
                let [red, green, blue, _] = area.pixels[index].map(|value| tones.as_scanned(value));
                add_weighted(&mut sum, [red, green, blue, 1.0], 1.0);
            }
            sum.map(|part| part / sum[3])
        };
        let depth = &self.dips.depth;
        let near = || self.dip.iter().flat_map(|&index| around(depth.size, index, 2));
        let inside = mean(&mut self.core.iter().copied());
        let outside = mean(&mut near().filter(|&index| depth.values[index] < self.deepest / 4.0));
        let blocked = 1.0 - lightness(inside) / lightness(outside);
        near().all(|index| area.pixels[index][ALPHA] > 0.0)
            && (0..3).all(|channel| inside[channel] <= outside[channel] * (1.0 - 0.5 * blocked) + 0.01)
    }
}
