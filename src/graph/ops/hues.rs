//! Changes of colour in Oklab, whose three channels are lightness and two of chroma. Greys stay grey
//! under [`Hues`].

use crate::graph::math::{cell, clamp};

/// What becomes of the colours of one hue.
#[derive(Clone, Copy)]
pub(crate) struct HueChange {
    /// In radians.
    pub turn: f64,
    /// A factor for all chroma.
    pub chroma: f64,
    /// A further share of it, for dull colours alone.
    pub vibrance: f64,
    /// From -1 to 1. It acts in step with saturation.
    pub lightness: f64,
}

impl HueChange {
    pub const NONE: Self = Self { turn: 0.0, chroma: 1.0, vibrance: 0.0, lightness: 0.0 };
}

/// A change for each hue, as its chroma times the cosine and the sine of its turn, its vibrance and its
/// lightness. The hues are spread evenly round the diamond |a| + |b| = 1, which takes no arctangent.
#[derive(Debug, PartialEq)]
pub(crate) struct Hues(pub [[f32; 4]; Self::STEPS + 1]);

impl Hues {
    pub const STEPS: usize = 128;

    /// `change` is given a hue in degrees, from 0 to 360.
    pub fn new(change: impl Fn(f64) -> HueChange) -> Self {
        Self(std::array::from_fn(|index| {
            let way_round = 4.0 * index as f64 / Self::STEPS as f64;
            let a = (way_round - 2.0).abs() - 1.0;
            let b = (1.0 - a.abs()).copysign(2.0 - way_round);
            let HueChange { turn, chroma, vibrance, lightness } =
                change(b.atan2(a).to_degrees().rem_euclid(360.0));
            [chroma * turn.cos(), chroma * turn.sin(), vibrance, lightness].map(|entry| entry as f32)
        }))
    }

    /// The entry before a colour's hue, and the way on to the next.
    #[inline(always)]
    pub fn locate(a: f32, b: f32) -> (u32, f32) {
        let across = a / (a.abs() + b.abs() + 1e-12);
        let way_round = if b < 0.0 { 3.0 + across } else { 1.0 - across };
        cell(clamp(way_round, 0.0, 4.0) * (Self::STEPS / 4) as f32, Self::STEPS as f32)
    }

    #[inline(always)]
    pub fn changed([l, a, b]: [f32; 3], [cos, sin, vibrance, lightness]: [f32; 4]) -> [f32; 3] {
        let saturation = (a * a + b * b).sqrt() / clamp(l, 0.05, f32::MAX);
        // Light colours have little room to get lighter.
        let lighter = 1.0 + lightness * saturation / (saturation + 0.12) * (1.3 - clamp(l, 0.3, 1.0));
        let stronger = lighter * (1.0 + vibrance / (1.0 + 45.0 * saturation * saturation));
        [l * lighter, (a * cos - b * sin) * stronger, (a * sin + b * cos) * stronger]
    }
}

/// What is added to the two channels of chroma, for lightnesses from 0 to 1.
#[derive(Debug, PartialEq)]
pub(crate) struct Tints(pub [[f32; 2]; Self::STEPS + 1]);

impl Tints {
    pub const STEPS: usize = 64;

    #[inline(always)]
    pub fn applied(&self, [l, a, b]: [f32; 3]) -> [f32; 3] {
        let (index, share) = cell(clamp(l, 0.0, 1.0) * Self::STEPS as f32, Self::STEPS as f32);
        let (low, high) = (self.0[index as usize], self.0[index as usize + 1]);
        [l, a + (low[0] + share * (high[0] - low[0])), b + (low[1] + share * (high[1] - low[1]))]
    }
}
