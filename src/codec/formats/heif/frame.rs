//! A decoded video frame, and its conversion to RGB.

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::unsupported;

pub struct Plane {
    pub size: Size,
    pub samples: Vec<u16>,
}

/// How luma and chroma are coded, with the matrix numbered as in ITU-T H.273.
#[derive(Clone, Copy)]
pub struct Coding {
    pub matrix: usize,
    pub full_range: bool,
}

pub struct VideoFrame {
    pub luma: Plane,
    pub chroma: Option<[Plane; 2]>,
    pub bits: usize,
    pub coding: Coding,
}

/// The code for zero, and the codes that a whole unit spans.
#[derive(Clone, Copy)]
struct CodeRange {
    zero: f32,
    span: f32,
}

impl Plane {
    /// The value at a pixel of a frame of `full` size, interpolated if the plane is subsampled.
    #[inline]
    fn at(&self, x: usize, y: usize, full: Size) -> f32 {
        let nearest = |at: usize, own: usize, full: usize| match at / 2 {
            _ if own == full => [at; 2],
            near if at.is_multiple_of(2) => [near.min(own - 1), near.saturating_sub(1).min(own - 1)],
            near => [near.min(own - 1), (near + 1).min(own - 1)],
        };
        let [near, far] = nearest(x, self.size.width, full.width);
        let [upper, lower] = nearest(y, self.size.height, full.height).map(|y| {
            let row = &self.samples[y * self.size.width..];
            3.0 * f32::from(row[near]) + f32::from(row[far])
        });
        (3.0 * upper + lower) / 16.0
    }
}

impl VideoFrame {
    /// Returns what gives red, green and blue, from 0 to 1, at a pixel.
    pub fn reader(&self) -> Result<impl Fn(usize, usize) -> [f32; 3]> {
        let from_weights = |red: f32, blue: f32| {
            let to_red = 2.0 - 2.0 * red;
            let to_blue = 2.0 - 2.0 * blue;
            let green = 1.0 - red - blue;
            [[1.0, 0.0, to_red], [1.0, -blue * to_blue / green, -red * to_red / green], [1.0, to_blue, 0.0]]
        };
        let matrix = match self.coding.matrix {
            0 => [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
            1 => from_weights(0.2126, 0.0722),
            2 | 5 | 6 => from_weights(0.299, 0.114),
            4 => from_weights(0.30, 0.11),
            7 => from_weights(0.212, 0.087),
            8 => [[1.0, -1.0, 1.0], [1.0, 1.0, 0.0], [1.0, -1.0, -1.0]],
            9 => from_weights(0.2627, 0.0593),
            // Weights that follow from the primaries; in practice those are Display P3's.
            12 => from_weights(0.229, 0.0793),
            other => return Err(unsupported(format_args!("a picture with colour matrix {other}"))),
        };
        let step = (1 << (self.bits - 8)) as f32;
        let highest = ((1 << self.bits) - 1) as f32;
        let black = if self.coding.full_range { 0.0 } else { 16.0 * step };
        let luma =
            CodeRange { zero: black, span: if self.coding.full_range { highest } else { 219.0 * step } };
        let chroma = CodeRange {
            zero: 128.0 * step,
            span: if self.coding.full_range { highest } else { 224.0 * step },
        };
        let chroma = if self.coding.matrix == 0 { luma } else { chroma };
        let size = self.luma.size;
        Ok(move |x: usize, y: usize| {
            let grey = (f32::from(self.luma.samples[y * size.width + x]) - luma.zero) / luma.span;
            let Some(planes) = &self.chroma else { return [grey; 3] };
            let [u, v] = planes.each_ref().map(|plane| (plane.at(x, y, size) - chroma.zero) / chroma.span);
            matrix.map(|row| row[0] * grey + row[1] * u + row[2] * v)
        })
    }
}
