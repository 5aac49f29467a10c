//! A picture that has been shrunk for measuring, and the sums that all measurements share.

use crate::base::geometry::Size;
use crate::graph::math::{exp2, log2};

/// Lightness is luminance to the power of one over this. Equal steps of it look about equal.
pub(crate) const GAMMA: f32 = 2.2;

pub(crate) struct SmallCopy {
    pub size: Size,
    /// Red, green and blue in linear light, row by row. Grey serves as all three.
    pub light: Vec<[f32; 3]>,
    pub alpha: Vec<f32>,
    /// The weights of the three in luminance.
    pub weights: [f32; 3],
}

impl SmallCopy {
    pub fn lightness(&self) -> Plane {
        let of = |light: &[f32; 3]| {
            let luminance: f32 = (0..3).map(|c| light[c] * self.weights[c]).sum();
            exp2(log2(luminance) / GAMMA)
        };
        Plane { size: self.size, values: self.light.iter().map(of).collect() }
    }

    /// The light of the pixels that can be seen.
    pub fn visible(&self) -> impl Iterator<Item = [f32; 3]> {
        self.light.iter().zip(&self.alpha).filter(|(_, alpha)| **alpha > 0.5).map(|(light, _)| *light)
    }
}

/// One number for each pixel.
#[derive(Clone)]
pub(crate) struct Plane {
    pub size: Size,
    pub values: Vec<f32>,
}

impl Plane {
    /// The value of the nearest pixel.
    pub fn at(&self, x: isize, y: isize) -> f32 {
        let Size { width, height } = self.size;
        self.values
            [y.clamp(0, height as isize - 1) as usize * width + x.clamp(0, width as isize - 1) as usize]
    }

    /// A Gaussian blur. Beyond its edges the picture goes on as it was going, so that a slope stays a slope.
    pub fn smoothed(&self, sigma: f32) -> Self {
        let (reach, mut plane) = ((3.0 * sigma) as isize, self.clone());
        let weights =
            Vec::from_iter((-reach..=reach).map(|by| (-(by * by) as f32 / (2.0 * sigma * sigma)).exp()));
        let total: f32 = weights.iter().sum();
        for _ in 0..2 {
            let width = plane.size.width;
            let blurred = |index: usize| {
                let (x, y) = ((index % width) as isize, (index / width) as isize);
                let extended = |x: isize| {
                    let edge = x.clamp(0, width as isize - 1);
                    2.0 * plane.at(edge, y) - plane.at(2 * edge - x, y)
                };
                weights.iter().zip(x - reach..).map(|(weight, x)| weight * extended(x)).sum::<f32>() / total
            };
            plane = Self { size: plane.size, values: (0..plane.values.len()).map(blurred).collect() }
                .transposed();
        }
        plane
    }

    pub fn halved(&self) -> Self {
        let size = Size::new(self.size.width / 2, self.size.height / 2);
        let mean = |x: isize, y: isize| {
            (self.at(x, y) + self.at(x + 1, y) + self.at(x, y + 1) + self.at(x + 1, y + 1)) / 4.0
        };
        let values = (0..size.area())
            .map(|index| mean(2 * (index % size.width) as isize, 2 * (index / size.width) as isize));
        Self { size, values: values.collect() }
    }

    pub fn transposed(&self) -> Self {
        let Size { width, height } = self.size;
        let values = (0..width).flat_map(|x| (0..height).map(move |y| self.values[y * width + x]));
        Self { size: self.size.transposed(), values: values.collect() }
    }
}

/// The value that this share of `values` lies below, or 0 if there are none. It reorders them.
pub(crate) fn quantile(values: &mut [f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f32).round() as usize, f32::total_cmp).1
}
