//! Made-up pictures for the steps that measure one: a scene, its negative in a holder, and a page.

use std::sync::Arc;

use super::steps::picture;
use crate::base::geometry::Size;
use crate::raster::{Depth, Layout, Pixels};

pub(crate) fn to_light(v: f64) -> f64 {
    if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn from_light(v: f64) -> f64 {
    if v <= 0.0031308 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 }
}

pub(crate) fn rgb16(size: Size, sample: impl FnMut(usize, usize, usize) -> f64) -> Arc<Pixels> {
    picture(size, Layout::new(Depth::U16, 3), sample)
}

/// At shares of its width and height: waves of colour that are grey on average, and quite grey in the lowest third.
pub(crate) fn scene([x, y]: [f64; 2], channel: usize) -> f64 {
    let grey = 0.48 + 0.25 * (x * 19.0).sin() * (y * 11.0).cos() + 0.15 * (x * 47.0 + y * 31.0).sin();
    let colour = if y < 2.0 / 3.0 { 0.16 * (x * 25.0 + 2.094 * channel as f64).sin() } else { 0.0 };
    grey * (1.0 + colour)
}

/// What a scanner sees of colour film that was exposed to an sRGB value, with `stops` more light.
pub(crate) fn on_film(value: f64, channel: usize, stops: f64) -> f64 {
    let exposure = 1.0 + to_light(value) * stops.exp2() / 0.004;
    from_light([0.8, 0.42, 0.22][channel] * exposure.powf(-[0.52, 0.6, 0.68][channel]))
}

/// Where a pixel lies from the centre of a picture, along axes that are turned by `degrees`.
fn turned(size: Size, [x, y]: [usize; 2], degrees: f64) -> [f64; 2] {
    let (x, y) = (x as f64 + 0.5 - size.width as f64 / 2.0, y as f64 + 0.5 - size.height as f64 / 2.0);
    let (sin, cos) = degrees.to_radians().sin_cos();
    [x * cos + y * sin, y * cos - x * sin]
}

/// A strip of film in a black holder, with sprocket holes. Its frame, whose samples `inside` gives, takes
/// 0.7 of the scan's width and 0.6 of its height.
pub(crate) fn in_holder(size: Size, degrees: f64, inside: impl Fn([f64; 2], usize) -> f64) -> Arc<Pixels> {
    rgb16(size, |x, y, channel| {
        let [x, y] = turned(size, [x, y], degrees);
        let (x, y) = (x / size.width as f64, y / size.height as f64);
        if x.abs() < 0.35 && y.abs() < 0.3 {
            inside([x / 0.7 + 0.5, y / 0.6 + 0.5], channel)
        } else if x.abs() > 0.44 || y.abs() > 0.44 {
            0.02
        } else if (0.34..0.4).contains(&y.abs()) && (x * 11.0).rem_euclid(1.0) < 0.4 {
            1.0
        } else {
            on_film(0.0, channel, 0.0)
        }
    })
}

/// Lines of words on white, turned by `degrees`.
pub(crate) fn page(size: Size, degrees: f64) -> Arc<Pixels> {
    rgb16(size, |x, y, _| {
        let [x, y] = turned(size, [x, y], degrees);
        let is_within = x.abs() < 0.4 * size.width as f64 && y.abs() < 0.33 * size.height as f64;
        let (line, from_middle) = ((y / 12.0).floor(), (y.rem_euclid(12.0) - 6.0).abs());
        let is_word = ((x + 37.0 * line) * 0.19).sin() + (x * 0.083 + line).sin() < 1.1;
        0.95 - 0.8 * f64::from(is_within && is_word) * (2.5 - from_middle).clamp(0.0, 1.0)
    })
}
