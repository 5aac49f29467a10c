//! Sample types and pixel layouts.
//!
//! In memory, pixels are always interleaved, in native byte order, with straight alpha last.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::geometry::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Depth {
    #[serde(rename = "8")]
    U8,
    #[serde(rename = "16")]
    U16,
    #[serde(rename = "float")]
    F32,
}

impl Depth {
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1.
    pub const fn white(self) -> f32 {
        match self {
            Self::U8 => 255.0,
            Self::U16 => 65535.0,
            Self::F32 => 1.0,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::U8 => "8-bit",
            Self::U16 => "16-bit",
            Self::F32 => "float",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub depth: Depth,
    /// 1 for grey, 3 for RGB.
    pub colours: usize,
    pub alpha: bool,
}

impl Layout {
    pub const RGB8: Self = Self::new(Depth::U8, 3);

    /// 1 to 4 channels are grey, grey and alpha, RGB, and RGB and alpha.
    pub const fn new(depth: Depth, channels: usize) -> Self {
        Self { depth, colours: if channels >= 3 { 3 } else { 1 }, alpha: channels.is_multiple_of(2) }
    }

    /// Pixels that are only so many bytes. They can be stored and moved, but not filtered.
    pub const fn opaque(bytes: usize) -> Self {
        Self { depth: Depth::U8, colours: bytes, alpha: false }
    }

    pub const fn with_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    pub const fn channels(self) -> usize {
        self.colours + self.alpha as usize
    }

    /// The size of one pixel.
    pub const fn bytes(self) -> usize {
        self.channels() * self.depth.bytes()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let model = if self.colours == 3 { "RGB" } else { "grey" };
        let alpha = if self.alpha { " with alpha" } else { "" };
        write!(f, "{} {model}{alpha}", self.depth)
    }
}

/// What a picture's alpha stands for. A hole is a pixel without data, as in a map. Its alpha is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AlphaKind {
    Opacity,
    /// A pixel is a hole or is whole.
    Holes,
    OpacityAndHoles,
}

/// Where holes are resampled, a pixel is whole from this alpha up. That is a half, less what rounding
/// may take from it.
pub(crate) const LEAST_WHOLE_ALPHA: f32 = 0.495;

/// A picture's size and pixel layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub size: Size,
    pub layout: Layout,
}

impl Shape {
    pub const fn row_bytes(self) -> usize {
        self.size.width * self.layout.bytes()
    }

    pub const fn bytes(self) -> usize {
        self.row_bytes() * self.size.height
    }
}

/// A stored sample, and its meaning on the scale 0..1.
pub(crate) trait Sample: bytemuck::Pod + PartialOrd + Send + Sync {
    fn to_unit(self) -> f32;
    /// Integers are clamped and rounded, and take NaN as 0.
    fn from_unit(value: f32) -> Self;
}

macro_rules! integer_sample {
    ($integer:ty) => {
        impl Sample for $integer {
            #[inline(always)]
            fn to_unit(self) -> f32 {
                f32::from(self) * (1.0 / Self::MAX as f32)
            }

            #[inline(always)]
            fn from_unit(value: f32) -> Self {
                let floored = if value > 0.0 { value } else { 0.0 };
                let unit = if floored < 1.0 { floored } else { 1.0 };
                // Adding 2^23 rounds into the low bits; unlike `as`, it vectorises.
                (unit * Self::MAX as f32 + 8_388_608.0).to_bits() as Self
            }
        }
    };
}
integer_sample!(u8);
integer_sample!(u16);

impl Sample for f32 {
    #[inline(always)]
    fn to_unit(self) -> f32 {
        self
    }

    #[inline(always)]
    fn from_unit(value: f32) -> Self {
        value
    }
}

/// Evaluates `$body` with `$sample` naming the sample type of `$depth`.
macro_rules! with_sample {
    ($depth:expr, $sample:ident => $body:expr) => {
        match $depth {
            $crate::raster::pixel::Depth::U8 => {
                type $sample = u8;
                $body
            }
            $crate::raster::pixel::Depth::U16 => {
                type $sample = u16;
                $body
            }
            $crate::raster::pixel::Depth::F32 => {
                type $sample = f32;
                $body
            }
        }
    };
}
pub(crate) use with_sample;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_integer_survives_the_unit_scale() {
        assert!((0..=u8::MAX).all(|value| u8::from_unit(value.to_unit()) == value));
        assert!((0..=u16::MAX).all(|value| u16::from_unit(value.to_unit()) == value));
        assert_eq!((u8::MAX.to_unit(), u16::MAX.to_unit()), (1.0, 1.0));
    }

    #[test]
    fn values_out_of_range_are_clamped() {
        assert_eq!([-3.0, 7.0, f32::NAN, f32::INFINITY].map(u8::from_unit), [0, 255, 0, 255]);
    }
}
