//! Operations on one pixel at a time. A run of them is one pass, whatever its length.

use std::sync::Arc;

use super::curve::Curve;
use super::draw::Drawing;
use super::hues::{Hues, Tints};
use crate::raster::Layout;

/// The weights of red, green and blue in luma.
pub(crate) const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PointOp {
    Curve(Curve),
    /// Rows give red, green and blue.
    Matrix([[f32; 3]; 3]),
    Cube(Arc<Cube>),
    Hues(Arc<Hues>),
    Tints(Arc<Tints>),
    /// RGB to grey, with these weights.
    ToGrey([f32; 3]),
    /// Grey to RGB.
    ToRgb,
    Premultiply,
    /// Colour without any alpha becomes black.
    Unpremultiply,
    /// The same for holes: alpha becomes 1 from `LEAST_WHOLE_ALPHA` up, and all else becomes 0.
    UnpremultiplyHoles,
    /// Puts the pixel on white, and drops alpha.
    Flatten,
    /// Makes a picture that has no alpha opaque.
    AddAlpha,
    DropAlpha,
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
            Self::Flatten | Self::DropAlpha => Layout { alpha: false, ..layout },
            Self::AddAlpha => Layout { alpha: true, ..layout },
            Self::Curve(_)
            | Self::Matrix(_)
            | Self::Cube(_)
            | Self::Hues(_)
            | Self::Tints(_)
            | Self::Premultiply
            | Self::Unpremultiply
            | Self::UnpremultiplyHoles
            | Self::Masked(_) => layout,
        }
    }

    /// The work for one sample, in multiply-adds or their like.
    pub fn cost(&self) -> usize {
        match self {
            Self::Cube(_) => 80,
            Self::Hues(_) | Self::Tints(_) => 25,
            Self::Curve(Curve::Power(_) | Curve::Relight(_) | Curve::Table(_)) => 20,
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
            Self::Curve(Curve::Relight(_)) => 64,
            Self::Hues(hues) => 4 * hues.0.len(),
            Self::Tints(tints) => 2 * tints.0.len(),
            Self::Cube(cube) => 3 * cube.entries.len(),
            Self::Curve(Curve::Table(tables)) => tables.iter().map(|table| table.samples.len()).sum(),
            Self::Masked(masked) => {
                32 + masked.mask.table_words() + masked.ops.iter().map(Self::table_words).sum::<usize>()
            }
            _ => 0,
        }
    }
}

/// A 3D table over 0..1, with red changing fastest.
#[derive(Debug, PartialEq)]
pub(crate) struct Cube {
    pub side: usize,
    pub entries: Vec<[f32; 3]>,
    /// If not, it is read by tetrahedral interpolation, which keeps the greys on its diagonal grey.
    pub is_trilinear: bool,
}
