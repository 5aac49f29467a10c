//! Functions of each colour channel by itself.

use std::sync::Arc;

use crate::graph::math;

/// Grey takes the first of each three values.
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
    Relight(Arc<[Relight; 3]>),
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

    /// See [`Table::of`]. Beyond 0 and 1 it keeps its last values.
    pub fn sampled(function: impl Fn(f64) -> f64) -> Self {
        Self::for_all_channels(Table::of(function, [0.0; 2]))
    }

    pub fn for_all_channels(table: Table) -> Self {
        Self::Table(Arc::new([table.clone(), table.clone(), table]))
    }

    /// Whether it treats all channels alike.
    pub fn is_uniform(&self) -> bool {
        fn alike<T: PartialEq>([red, green, blue]: &[T; 3]) -> bool {
            red == green && green == blue
        }
        match self {
            Self::Line { scale: a, offset: b } | Self::Clamp { low: a, high: b } => alike(a) && alike(b),
            Self::Power(powers) => alike(powers),
            Self::Relight(channels) => alike(channels),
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
            // Oklab's two powers have much quicker forms.
            Self::Power(powers) if powers[channel] == Power::gamma(3.0) => {
                each(values, |v| if v < 0.0 { v } else { v * v * v });
            }
            Self::Power(powers) if powers[channel] == Power::gamma(1.0 / 3.0) => {
                each(values, |v| if v <= 0.0 { v } else { math::cube_root(v) });
            }
            Self::Power(powers) => {
                let power = powers[channel];
                each(
                    values,
                    #[inline(always)]
                    |v| power.at(v),
                );
            }
            Self::Relight(channels) => channels[channel].apply(values),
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

/// A gain in linear light between a [`Power`] and its inverse, as in `exposure`.
///
/// The two powers cancel where a value stays on one side of the knee, which leaves a straight line.
/// So only the few values that cross the knee need them worked out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Relight {
    pub decode: Power,
    pub gain: f32,
    pub encode: Power,
    /// Below this, the result is `gain` v.
    toe_end: f32,
    /// From this up, it is `scale` v + `offset`.
    line_start: f32,
    scale: f32,
    offset: f32,
}

impl Relight {
    /// `None` unless the three have that form.
    pub fn new(decode: Power, gain: f32, encode: Power) -> Option<Self> {
        let is_plain = (decode.toe, decode.gain, decode.lift) == (0.0, 1.0, 0.0) && decode.slope > 0.0;
        let is_continuous = decode.knee.is_finite() && decode.knee * decode.scale + decode.offset >= 0.0;
        if !is_plain || !is_continuous || encode != decode.inverse() || !(1e-12..1e12).contains(&gain) {
            return None;
        }
        let [knee, stretch, shift, exponent] =
            [decode.knee, decode.scale, decode.offset, decode.exponent].map(f64::from);
        let scale = f64::from(gain).powf(1.0 / exponent);
        let lifted_to_the_knee = ((f64::from(encode.knee / gain)).powf(1.0 / exponent) - shift) / stretch;
        Some(Self {
            decode,
            gain,
            encode,
            toe_end: decode.knee.min(decode.knee / gain),
            line_start: knee.max(lifted_to_the_knee) as f32,
            scale: scale as f32,
            offset: ((scale - 1.0) * shift / stretch) as f32,
        })
    }

    #[inline(always)]
    fn apply(self, values: &mut [f32]) {
        const BLOCK: usize = 64;
        let is_straight = |v: f32| (v < self.toe_end) | (v >= self.line_start);
        let straight = |v: f32| if v < self.toe_end { v * self.gain } else { v * self.scale + self.offset };
        for block in values.chunks_mut(BLOCK) {
            let mut is_all_straight = true;
            for &value in block.iter() {
                is_all_straight &= is_straight(value);
            }
            if is_all_straight {
                for value in block {
                    *value = straight(*value);
                }
            } else {
                for value in block {
                    let curved = self.encode.at(self.decode.at(*value) * self.gain);
                    *value = if is_straight(*value) { straight(*value) } else { curved };
                }
            }
        }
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

    /// Of a table that rises from 0 to 1.
    pub fn inverse(&self) -> Self {
        let last = self.samples.len() - 1;
        let position = |wanted: f64| {
            let after = self.samples.partition_point(|&sample| f64::from(sample) < wanted).clamp(1, last);
            let (low, high) = (f64::from(self.samples[after - 1]), f64::from(self.samples[after]));
            let across = if high > low { ((wanted - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 };
            ((after - 1) as f64 + across) / last as f64
        };
        Self::of(position, [1.0, 1.0])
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relight_equals_the_three_curves_that_it_stands_for() {
        let srgb = Power {
            knee: 0.04045,
            slope: 1.0 / 12.92,
            scale: 1.0 / 1.055,
            offset: 0.055 / 1.055,
            ..Power::gamma(2.4)
        };
        for (decode, gain) in [(srgb, 0.01), (srgb, 0.7), (srgb, 1.0), (srgb, 9.0), (Power::gamma(2.2), 3.0)]
        {
            let stored: Vec<f32> = (-500..4000).map(|index| index as f32 / 2000.0).collect();
            let mut relit = stored.clone();
            Relight::new(decode, gain, decode.inverse()).unwrap().apply(&mut relit);
            for (value, relit) in stored.into_iter().zip(relit) {
                let expected = decode.inverse().at(decode.at(value) * gain);
                assert!((relit - expected).abs() < 3e-6 * expected.abs().max(1.0), "{value} times {gain}");
            }
        }
        assert_eq!(Relight::new(srgb, 2.0, Power::gamma(0.5)), None);
    }
}
