//! What a sensor recorded, and what its numbers mean.

use std::ops::Range;

use super::gain_map::GainMap;
use crate::base::geometry::{Rect, Size};

/// Every pattern of colours or of black levels repeats within this many pixels.
pub const PERIOD: usize = 12;

pub enum Samples {
    Integer(Vec<u16>),
    Float(Vec<f32>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Bayer,
    Other,
    /// Every pixel has red, green and blue.
    Colour,
    Grey,
}

/// What one sample of the pattern means.
#[derive(Clone, Copy)]
pub struct Site {
    /// 0, 1 or 2.
    pub colour: usize,
    pub black: f32,
    pub white: f32,
}

pub struct Sensor {
    pub samples: Samples,
    pub size: Size,
    pub pattern: Pattern,
    /// For each plane, `PERIOD` rows of as many sites.
    pub sites: Vec<Site>,
    /// The part that light falls on.
    pub active: Rect,
}

impl Sensor {
    pub fn planes(&self) -> usize {
        if self.pattern == Pattern::Colour { 3 } else { 1 }
    }

    /// The column or row that stands for one beyond the active area: its mirror image, or else the nearest
    /// that has the same colours.
    pub fn within(&self, at: isize, range: Range<usize>) -> usize {
        let (first, last) = (range.start as isize, range.end as isize - 1);
        let beyond = at - at.clamp(first, last);
        let back = if self.pattern == Pattern::Other {
            beyond.unsigned_abs().next_multiple_of(6) as isize * beyond.signum()
        } else {
            2 * beyond
        };
        (at - back).clamp(first, last) as usize
    }

    /// The sites at these columns of row `y`.
    pub fn sites_of(&self, plane: usize, y: usize, columns: &[usize]) -> Vec<Site> {
        columns.iter().map(|x| self.sites[(plane * PERIOD + y % PERIOD) * PERIOD + x % PERIOD]).collect()
    }

    /// The samples at these columns of row `y`, as they are stored.
    #[inline(always)]
    pub fn read(&self, plane: usize, y: usize, columns: &[usize], out: &mut [f32]) {
        #[inline(always)]
        fn gather<T: Copy + Into<f32>>(row: &[T], planes: usize, columns: &[usize], out: &mut [f32]) {
            if planes == 1 && columns[columns.len() - 1] == columns[0] + columns.len() - 1 {
                out.iter_mut().zip(&row[columns[0]..]).for_each(|(out, &sample)| *out = sample.into());
            } else {
                out.iter_mut().zip(columns).for_each(|(out, x)| *out = row[x * planes].into());
            }
        }
        let start = y * self.size.width * self.planes() + plane;
        match &self.samples {
            Samples::Integer(samples) => gather(&samples[start..], self.planes(), columns, out),
            Samples::Float(samples) => gather(&samples[start..], self.planes(), columns, out),
        }
    }
}

/// What a file's headers say of the picture.
pub struct Framing {
    /// The part of the sensor that is the picture.
    pub crop: Rect,
    pub gain_maps: Vec<GainMap>,
}
