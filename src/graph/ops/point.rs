//! Operations on one pixel at a time. A run of them is one pass, whatever its length.

use std::sync::Arc;

use super::draw::Drawing;
use crate::graph::math;
use crate::raster::Layout;

/// The weights of red, green and blue in luma.
pub(crate) const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PointOp {
    Curve(Curve),
    /// Rows give red, green and blue.
    Matrix([[f32; 3]; 3]),
    Cube(Arc<Cube>),
    /// RGB to grey, with these weights.
    ToGrey([f32; 3]),
    /// Grey to RGB.
    ToRgb,
    Premultiply,
    /// Colour without any alpha becomes black.
    Unpremultiply,
    /// Puts the pixel on white, and drops alpha.
    Flatten,
    /// The only point operation that depends on where the pixel is. The scheduler makes it.
    Masked(Arc<Masked>),
}

/// Operations that are blended with their input through a mask. They keep the channels as they are,
/// and none of them is masked itself.
#[derive(Debug, PartialEq)]
pub(crate) struct Masked {
    pub ops: Vec<PointOp>,
    pub mask: Arc<Drawing>,
}

impl PointOp {
    pub fn apply_to(&self, layout: Layout) -> Layout {
        match self {
            Self::ToGrey(_) => Layout { colours: 1, ..layout },
            Self::ToRgb => Layout { colours: 3, ..layout },
            Self::Flatten => Layout { alpha: false, ..layout },
            Self::Curve(_)
            | Self::Matrix(_)
            | Self::Cube(_)
            | Self::Premultiply
            | Self::Unpremultiply
            | Self::Masked(_) => layout,
        }
    }

    /// The work for one sample, in multiply-adds or their like.
    pub fn cost(&self) -> usize {
        match self {
            Self::Cube(_) => 80,
            Self::Curve(Curve::Power(_) | Curve::Table(_)) => 20,
            Self::Curve(Curve::Log2 | Curve::Exp2) => 10,
            Self::Masked(masked) => {
                2 + masked.mask.cost() / 3 + masked.ops.iter().map(Self::cost).sum::<usize>()
            }
            _ => 2,
        }
    }

    /// At least as many 32-bit words as a device holds for it.
    pub fn table_words(&self) -> usize {
        32 + match self {
            Self::Cube(cube) => 3 * cube.entries.len(),
            Self::Curve(Curve::Table(tables)) => tables.iter().map(|table| table.samples.len()).sum(),
            Self::Masked(masked) => {
                32 + masked.mask.table_words() + masked.ops.iter().map(Self::table_words).sum::<usize>()
            }
            _ => 0,
        }
    }
}

/// A function of each colour channel by itself. Grey takes the first of each three values.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Curve {
    Line {
        scale: [f32; 3],
        offset: [f32; 3],
    },
    Clamp {
        low: [f32; 3],
        high: [f32; 3],
    },
    Power([Power; 3]),
    Log2,
    Exp2,
    /// 1 from this level up, else 0.
    Step(f32),
    Table(Arc<[Table; 3]>),
}

impl Curve {
    pub fn line(scale: f64, offset: f64) -> Self {
        Self::Line { scale: [scale as f32; 3], offset: [offset as f32; 3] }
    }

    pub fn gains(gains: [f64; 3]) -> Self {
        Self::Line { scale: gains.map(|gain| gain as f32), offset: [0.0; 3] }
    }

    /// The line that takes `from` to 0 and `to` to 1.
    pub fn stretch(from: [f64; 3], to: [f64; 3]) -> Self {
        Self::Line {
            scale: std::array::from_fn(|c| (1.0 / (to[c] - from[c])) as f32),
            offset: std::array::from_fn(|c| (-from[c] / (to[c] - from[c])) as f32),
        }
    }

    pub fn gamma(exponent: f64) -> Self {
        Self::Power([Power::gamma(exponent); 3])
    }

    /// Whether it treats all channels alike.
    pub fn is_uniform(&self) -> bool {
        fn alike<T: PartialEq>([red, green, blue]: &[T; 3]) -> bool {
            red == green && green == blue
        }
        match self {
            Self::Line { scale: a, offset: b } | Self::Clamp { low: a, high: b } => alike(a) && alike(b),
            Self::Power(powers) => alike(powers),
            Self::Table(tables) => alike(tables),
            Self::Log2 | Self::Exp2 | Self::Step(_) => true,
        }
    }

    /// Applies the curve to samples of one channel. Inlined, so that it takes on its caller's SIMD.
    #[inline(always)]
    pub fn apply(&self, channel: usize, values: &mut [f32]) {
        #[inline(always)]
        fn each(values: &mut [f32], function: impl Fn(f32) -> f32) {
            for value in values {
                *value = function(*value);
            }
        }
        match self {
            Self::Line { scale, offset } => {
                let (scale, offset) = (scale[channel], offset[channel]);
                each(values, |v| v * scale + offset);
            }
            Self::Clamp { low, high } => {
                let (low, high) = (low[channel], high[channel]);
                each(values, |v| math::clamp(v, low, high));
            }
            Self::Power(powers) => {
                let power = powers[channel];
                each(
                    values,
                    #[inline(always)]
                    |v| power.at(v),
                );
            }
            Self::Log2 => each(values, math::log2),
            Self::Exp2 => each(values, math::exp2),
            &Self::Step(level) => each(values, |v| if v >= level { 1.0 } else { 0.0 }),
            Self::Table(tables) => tables[channel].apply(values),
        }
    }
}

/// ICC's parametric curve, with a gain so that its inverse has the same form: `slope` v + `toe`
/// below `knee`, and `gain` (`scale` v + `offset`) ^ `exponent` + `lift` from there up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Power {
    pub knee: f32,
    pub slope: f32,
    pub toe: f32,
    pub scale: f32,
    pub offset: f32,
    pub exponent: f32,
    pub gain: f32,
    pub lift: f32,
}

impl Power {
    /// v ^ `exponent`. Negative values pass unchanged.
    pub fn gamma(exponent: f64) -> Self {
        let knee = if exponent == 1.0 { f32::INFINITY } else { 0.0 };
        Self {
            knee,
            slope: 1.0,
            toe: 0.0,
            scale: 1.0,
            offset: 0.0,
            exponent: exponent as f32,
            gain: 1.0,
            lift: 0.0,
        }
    }

    pub fn inverse(self) -> Self {
        let slope = if self.slope == 0.0 { 0.0 } else { 1.0 / self.slope };
        Self {
            knee: self.slope * self.knee + self.toe,
            slope,
            toe: -self.toe * slope,
            scale: 1.0 / self.gain,
            offset: -self.lift / self.gain,
            exponent: 1.0 / self.exponent,
            gain: 1.0 / self.scale,
            lift: -self.offset / self.scale,
        }
    }

    #[inline(always)]
    fn at(self, v: f32) -> f32 {
        let base = v * self.scale + self.offset;
        let raised = math::exp2(self.exponent * math::log2(base));
        let curved = if base > 0.0 { raised } else { 0.0 } * self.gain + self.lift;
        if v < self.knee { v * self.slope + self.toe } else { curved }
    }
}

/// Samples spread evenly from 0 to 1, joined by straight lines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    /// At least two.
    pub samples: Vec<f32>,
    /// The slopes that carry the curve on below 0 and above 1.
    pub beyond: [f32; 2],
}

impl Table {
    /// Enough intervals that a smooth curve is met to 16 bits.
    pub fn of(function: impl Fn(f64) -> f64, beyond: [f64; 2]) -> Self {
        const INTERVALS: usize = 4096;
        let samples = (0..=INTERVALS).map(|index| function(index as f64 / INTERVALS as f64) as f32).collect();
        Self { samples, beyond: beyond.map(|slope| slope as f32) }
    }

    #[inline(always)]
    fn apply(&self, values: &mut [f32]) {
        // Only the look-ups are left out of the loops that vectorise.
        const BLOCK: usize = 64;
        let (last, [below, above]) = (self.samples.len() - 1, self.beyond);
        for values in values.chunks_mut(BLOCK) {
            let (mut cells, mut across, mut ends) = ([0; BLOCK], [0.0; BLOCK], [[0.0; 2]; BLOCK]);
            for ((cell, across), &value) in cells.iter_mut().zip(&mut across).zip(&*values) {
                (*cell, *across) = math::cell(math::clamp(value, 0.0, 1.0) * last as f32, last as f32);
            }
            for (ends, cell) in ends.iter_mut().zip(cells) {
                ends.copy_from_slice(&self.samples[cell as usize..cell as usize + 2]);
            }
            for ((value, &[left, right]), &across) in values.iter_mut().zip(&ends).zip(&across) {
                let outside = math::clamp(*value, f32::MIN, f32::MAX) - math::clamp(*value, 0.0, 1.0);
                *value = left + across * (right - left) + outside * if outside < 0.0 { below } else { above };
            }
        }
    }
}

/// A 3D table over 0..1, with red changing fastest, read by tetrahedral interpolation.
#[derive(Debug, PartialEq)]
pub(crate) struct Cube {
    pub side: usize,
    pub entries: Vec<[f32; 3]>,
}
