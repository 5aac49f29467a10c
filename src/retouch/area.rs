//! A rectangle of a picture as floats, whatever its layout.

use crate::base::geometry::Rect;
use crate::raster::{Pixels, Sample, with_sample};

/// Red, green, blue and alpha. Grey serves as all three colours. A pixel that is transparent or not
/// finite is all zeros: it is never changed, and never counts.
pub(super) type Pixel = [f32; 4];

pub(super) const ALPHA: usize = 3;

pub(super) struct Area {
    pub rect: Rect,
    pub pixels: Vec<Pixel>,
}

impl Area {
    /// `pixels` are those of `rect`.
    pub fn new(pixels: &Pixels, rect: Rect) -> Self {
        let layout = pixels.shape.layout;
        let pixels = with_sample!(layout.depth, S => {
            let samples = bytemuck::cast_slice::<u8, S>(&pixels.bytes);
            match layout.channels() {
                1 => convert(samples, |[grey]| [grey, grey, grey, 1.0]),
                2 => convert(samples, |[grey, alpha]| [grey, grey, grey, alpha]),
                3 => convert(samples, |[red, green, blue]| [red, green, blue, 1.0]),
                _ => convert(samples, |pixel| pixel),
            }
        });
        Self { rect, pixels }
    }

    /// Where a column and a row of the picture are in `pixels`.
    #[inline]
    pub fn index(&self, x: usize, y: usize) -> usize {
        (y - self.rect.y) * self.rect.width + x - self.rect.x
    }

    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Pixel {
        self.pixels[self.index(x, y)]
    }
}

fn convert<S: Sample, const N: usize>(samples: &[S], expand: impl Fn([f32; N]) -> Pixel) -> Vec<Pixel> {
    let converted = samples.as_chunks::<N>().0.iter().map(|stored| {
        let pixel = expand(stored.map(S::to_unit));
        let is_finite = size_of::<S>() < 4 || pixel.iter().sum::<f32>().is_finite();
        if is_finite && pixel[ALPHA] > 0.0 { pixel } else { [0.0; 4] }
    });
    converted.collect()
}

/// The mean of red, green and blue.
#[inline]
pub(super) fn lightness(pixel: Pixel) -> f32 {
    (pixel[0] + pixel[1] + pixel[2]) * (1.0 / 3.0)
}

/// Adds `weight` times `pixel` to `sum`.
#[inline]
pub(super) fn add_weighted(sum: &mut Pixel, pixel: Pixel, weight: f32) {
    for (sum, value) in sum.iter_mut().zip(pixel) {
        *sum += weight * value;
    }
}

/// The value that this share of `values` lie below, or 0 if there are none.
pub(super) fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}
