//! The eight bands of hue that `colour-mixer` and `black-white` share, and the colours of shared sliders.

use crate::graph::math::eased;

pub(crate) const WARMTH: &[[u8; 3]] = &[[70, 120, 230], [190, 190, 190], [236, 184, 60]];
pub(crate) const GREEN_TO_MAGENTA: &[[u8; 3]] = &[[80, 184, 84], [190, 190, 190], [216, 80, 196]];

pub(crate) struct Band {
    pub name: &'static str,
    pub label: &'static str,
    /// Its middle, in degrees of Oklab.
    hue: f64,
    /// A colour of sRGB that stands for it.
    pub swatch: [u8; 3],
}

pub(crate) const BANDS: [Band; 8] = [
    Band { name: "red", label: "Red", hue: 24.0, swatch: [224, 62, 60] },
    Band { name: "orange", label: "Orange", hue: 57.0, swatch: [236, 138, 52] },
    Band { name: "yellow", label: "Yellow", hue: 102.0, swatch: [226, 206, 58] },
    Band { name: "green", label: "Green", hue: 142.0, swatch: [84, 180, 76] },
    Band { name: "aqua", label: "Aqua", hue: 196.0, swatch: [52, 192, 196] },
    Band { name: "blue", label: "Blue", hue: 257.0, swatch: [62, 128, 230] },
    Band { name: "purple", label: "Purple", hue: 305.0, swatch: [152, 92, 220] },
    Band { name: "magenta", label: "Magenta", hue: 344.0, swatch: [220, 74, 166] },
];

/// The amount at a hue, eased between those of the bands on either side of it.
pub(crate) fn between(amounts: [f64; 8], hue: f64) -> f64 {
    let before = BANDS.iter().rposition(|band| band.hue <= hue).unwrap_or(7);
    let (after, from) = ((before + 1) % 8, BANDS[before].hue);
    let share = eased((hue - from).rem_euclid(360.0) / (BANDS[after].hue - from).rem_euclid(360.0));
    amounts[before] + share * (amounts[after] - amounts[before])
}
