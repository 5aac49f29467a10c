//! A profile's tone curves, both ways.

use std::sync::Arc;

use moxcms::ToneReprCurve;

use crate::codec::Hdr;
use crate::graph::{Curve, Power, Table};

/// The curves from stored values to linear light, and back.
#[derive(Clone, Debug, Default)]
pub(crate) struct Transfer {
    pub decode: Vec<Curve>,
    pub encode: Vec<Curve>,
}

impl Transfer {
    pub(super) fn new(curves: [&ToneReprCurve; 3]) -> Self {
        if let [Some(red), Some(green), Some(blue)] = curves.map(as_power) {
            let powers = [red, green, blue];
            if powers == [Power::gamma(1.0); 3] {
                return Self::default();
            }
            return Self {
                decode: vec![Curve::Power(powers)],
                encode: vec![Curve::Power(powers.map(Power::inverse))],
            };
        }
        // Tables hold the square root of light: light itself is too steep to invert near black.
        let roots = curves.map(root_table);
        let inverses = roots.each_ref().map(Table::inverse);
        Self {
            decode: vec![Curve::Table(Arc::new(roots)), Curve::gamma(2.0)],
            encode: vec![Curve::gamma(0.5), Curve::Table(Arc::new(inverses))],
        }
    }

    /// Reference white is 1, and the highlights lie above it.
    pub(super) fn of_hdr(hdr: Hdr) -> Self {
        // The range is so wide that it takes a fourth root.
        let peak = hdr.light(1.0);
        let root = Table::of(|signal| (hdr.light(signal) / peak).powf(0.25), [1.0, 1.0]);
        let inverse = root.inverse();
        Self {
            decode: vec![Curve::for_all_channels(root), Curve::gamma(4.0), Curve::line(peak, 0.0)],
            encode: vec![Curve::line(1.0 / peak, 0.0), Curve::gamma(0.25), Curve::for_all_channels(inverse)],
        }
    }

    pub fn light_of(&self, colour: [f64; 3]) -> [f64; 3] {
        through(&self.decode, colour)
    }

    pub fn colour_of(&self, light: [f64; 3]) -> [f64; 3] {
        through(&self.encode, light)
    }
}

fn through(curves: &[Curve], colour: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|channel| {
        let mut value = [colour[channel] as f32];
        for curve in curves {
            curve.apply(channel, &mut value);
        }
        f64::from(value[0])
    })
}

/// The five kinds of ICC's `para` type, and the `curv` types that are plain powers.
fn as_power(curve: &ToneReprCurve) -> Option<Power> {
    let gamma = |exponent: f32| Power::gamma(exponent.into());
    let power = match curve {
        ToneReprCurve::Lut(samples) => match samples[..] {
            [] => gamma(1.0),
            [fixed] => gamma(f32::from(fixed) / 256.0),
            _ if is_straight(samples) => gamma(1.0),
            _ => return None,
        },
        ToneReprCurve::Parametric(values) => {
            let (g, scale, offset, slope, knee, lift, toe) = match values[..] {
                [g] => (g, 1.0, 0.0, 1.0, gamma(g).knee, 0.0, 0.0),
                [g, a, b] => (g, a, b, 0.0, -b / a, 0.0, 0.0),
                [g, a, b, c] => (g, a, b, 0.0, -b / a, c, c),
                [g, a, b, c, d] => (g, a, b, c, d, 0.0, 0.0),
                [g, a, b, c, d, e, f] => (g, a, b, c, d, e, f),
                _ => (1.0, 1.0, 0.0, 1.0, f32::INFINITY, 0.0, 0.0),
            };
            Power { knee, slope, toe, scale, offset, exponent: g, gain: 1.0, lift }
        }
    };
    Some(if power.exponent > 0.0 && power.scale > 0.0 { power } else { gamma(1.0) })
}

fn is_straight(samples: &[u16]) -> bool {
    let last = samples.len() - 1;
    samples.iter().enumerate().all(|(index, &sample)| usize::from(sample).abs_diff(index * 65535 / last) <= 1)
}

/// Three of a profile's curves, just as they stand.
pub(super) fn as_curve(curves: [&ToneReprCurve; 3]) -> Curve {
    if let [Some(red), Some(green), Some(blue)] = curves.map(as_power) {
        return Curve::Power([red, green, blue]);
    }
    Curve::Table(Arc::new(curves.map(|curve| match curve {
        ToneReprCurve::Lut(samples) if samples.len() > 1 => Table {
            samples: samples.iter().map(|&sample| f32::from(sample) / 65535.0).collect(),
            beyond: [0.0; 2],
        },
        _ => {
            let power = as_curve([curve; 3]);
            Table::of(|stored| value_of(&power, stored), [0.0; 2])
        }
    })))
}

fn value_of(curve: &Curve, stored: f64) -> f64 {
    let mut value = [stored as f32];
    curve.apply(0, &mut value);
    f64::from(value[0])
}

fn root_table(curve: &ToneReprCurve) -> Table {
    let exact = as_curve([curve; 3]);
    Table::of(|stored| value_of(&exact, stored).max(0.0).sqrt(), [1.0, 1.0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampled_and_parametric_srgb_decode_alike_and_come_back() {
        let srgb = |v: f64| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        let sampled = (0..1024).map(|index| (srgb(f64::from(index) / 1023.0) * 65535.0).round() as u16);
        let parametric = vec![2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045];
        for curve in [ToneReprCurve::Lut(sampled.collect()), ToneReprCurve::Parametric(parametric)] {
            let transfer = Transfer::new([&curve; 3]);
            for stored in (0..=1000).map(|index| f64::from(index) / 1000.0) {
                let light = transfer.light_of([stored; 3])[1];
                assert!((light - srgb(stored)).abs() < 2e-5, "{stored}");
                let mut back = [light as f32];
                transfer.encode.iter().for_each(|curve| curve.apply(1, &mut back));
                assert!((f64::from(back[0]) - stored).abs() < 8.0 / 65535.0, "{stored}");
            }
        }
    }
}
