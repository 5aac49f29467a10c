//! What each operation needs of its inputs, and what it costs.

use std::ops::Range;
use std::sync::Arc;

use super::ops::combine::Formula;
use super::ops::draw::Drawing;
use super::ops::neighbourhood::Neighbourhood;
use super::ops::pad::Pad;
use super::ops::paste::Paste;
use super::ops::point::PointOp;
use super::ops::remap::Remap;
use super::ops::shrinkage::Shrinkage;
use super::ops::slice::Slice;
use super::ops::taps::Taps;
use super::ops::warp::{Warp, WarpMap};
use crate::base::geometry::{Axis, Rect, Size};
use crate::raster::Layout;

/// Each but `Paste` has one kernel in `shaders`, and a twin in `backend/cpu`. Only `Draw` and `Combine`
/// have several inputs, and they need the same rectangle of each.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operation {
    Point(Vec<PointOp>),
    Taps(Arc<Taps>),
    Neighbourhood(Neighbourhood),
    Shrinkage(Arc<Shrinkage>),
    Slice(Slice),
    Remap(Remap),
    Pad(Pad),
    Warp(Warp),
    /// Its inputs are the picture and, if there is one, the mask so far. It makes one channel.
    Draw(Arc<Drawing>),
    Combine(Formula),
    Paste(Paste),
}

impl Operation {
    /// Whether it works on integer samples as well as on floats.
    pub fn takes_any_depth(&self) -> bool {
        match self {
            Self::Point(_) | Self::Remap(_) | Self::Paste(_) => true,
            Self::Neighbourhood(square) => matches!(square, Neighbourhood::Median { .. }),
            Self::Taps(_)
            | Self::Shrinkage(_)
            | Self::Slice(_)
            | Self::Pad(_)
            | Self::Warp(_)
            | Self::Draw(_)
            | Self::Combine(_) => false,
        }
    }

    /// Whether an output pixel is made from several pixels of the input.
    pub fn has_halo(&self) -> bool {
        match self {
            Self::Taps(_) | Self::Neighbourhood(_) | Self::Shrinkage(_) | Self::Warp(_) => true,
            Self::Paste(paste) => paste.halo.is_some(),
            Self::Point(_)
            | Self::Slice(_)
            | Self::Remap(_)
            | Self::Pad(_)
            | Self::Draw(_)
            | Self::Combine(_) => false,
        }
    }

    /// Whether output rows from top to bottom need input rows from top to bottom.
    pub fn keeps_row_order(&self) -> bool {
        match self {
            Self::Remap(remap) => remap.keeps_row_order(),
            Self::Warp(warp) => warp.keeps_row_order(),
            Self::Point(_)
            | Self::Taps(_)
            | Self::Neighbourhood(_)
            | Self::Draw(_)
            | Self::Combine(_)
            | Self::Shrinkage(_)
            | Self::Slice(_)
            | Self::Pad(_)
            | Self::Paste(_) => true,
        }
    }

    /// How far the input moves on for each row of output.
    pub fn input_rows_for_a_row(&self) -> f64 {
        match self {
            Self::Taps(taps) if taps.axis == Axis::Y => taps.advance as f64 / taps.period as f64,
            Self::Taps(_)
            | Self::Point(_)
            | Self::Neighbourhood(_)
            | Self::Remap(_)
            | Self::Warp(_)
            | Self::Draw(_)
            | Self::Combine(_)
            | Self::Shrinkage(_)
            | Self::Slice(_)
            | Self::Pad(_)
            | Self::Paste(_) => 1.0,
        }
    }

    /// The columns and rows that `output` is made from, as if the picture had no edges.
    pub fn reach(&self, output: Rect) -> [Range<isize>; 2] {
        let widened = |axis, by: usize| {
            let range = output.along(axis);
            range.start as isize - by as isize..(range.end + by) as isize
        };
        match self {
            Self::Paste(paste) => {
                [Axis::X, Axis::Y].map(|axis| widened(axis, paste.halo.unwrap_or_default().along(axis)))
            }
            Self::Shrinkage(_) => [Axis::X, Axis::Y].map(|axis| widened(axis, Shrinkage::RADIUS)),
            Self::Pad(Pad { inner, .. }) => [Axis::X, Axis::Y].map(|axis| {
                let (range, by) = (widened(axis, 0), inner.along(axis).start as isize);
                range.start - by..range.end - by
            }),
            Self::Point(_) | Self::Slice(_) | Self::Draw(_) | Self::Combine(_) => {
                [widened(Axis::X, 0), widened(Axis::Y, 0)]
            }
            Self::Taps(taps) if taps.axis == Axis::X => [taps.reach(output.columns()), widened(Axis::Y, 0)],
            Self::Taps(taps) => [widened(Axis::X, 0), taps.reach(output.rows())],
            Self::Neighbourhood(square) => [Axis::X, Axis::Y].map(|axis| widened(axis, square.radius())),
            Self::Remap(remap) => remap.reach(output),
            Self::Warp(warp) => warp.reach(output),
        }
    }

    /// The reach, cut to an input of this size. Beyond it, an operation sees the nearest pixel.
    pub fn needs(&self, output: Rect, input: Size) -> Rect {
        let cut = |range: Range<isize>, length: usize| {
            let nearest = |index: isize| index.clamp(0, length as isize - 1) as usize;
            nearest(range.start)..nearest(range.end - 1) + 1
        };
        let [columns, rows] = self.reach(output);
        Rect::spanning(cut(columns, input.width), cut(rows, input.height))
    }

    /// The most that an output of this size needs of an input of that size, wherever it lies.
    pub fn largest_need(&self, output: Size, input: Size) -> Size {
        let Size { width, height } = output;
        let need = match self {
            Self::Taps(taps) if taps.axis == Axis::X => Size::new(taps.longest_reach(width), height),
            Self::Taps(taps) => Size::new(width, taps.longest_reach(height)),
            Self::Neighbourhood(square) => Size::new(width + square.side() - 1, height + square.side() - 1),
            Self::Remap(remap) if remap.transposes() => output.transposed(),
            Self::Warp(warp) => warp.longest_reach(output),
            Self::Paste(Paste { halo: Some(halo), .. }) => {
                Size::new(width + 2 * halo.width, height + 2 * halo.height)
            }
            Self::Shrinkage(_) => Size::new(width + 2 * Shrinkage::RADIUS, height + 2 * Shrinkage::RADIUS),
            Self::Point(_)
            | Self::Slice(_)
            | Self::Remap(_)
            | Self::Pad(_)
            | Self::Draw(_)
            | Self::Combine(_)
            | Self::Paste(_) => output,
        };
        Size::new(need.width.min(input.width), need.height.min(input.height))
    }

    /// The work for one output pixel of this layout, in multiply-adds or their like.
    pub fn cost(&self, output: Layout) -> f64 {
        let for_each_sample = match self {
            Self::Point(ops) => 4 + ops.iter().map(PointOp::cost).sum::<usize>(),
            Self::Taps(taps) if taps.axis == Axis::X && taps.advance != taps.period => 8 + 2 * taps.count,
            Self::Taps(taps) => 1 + taps.count,
            Self::Neighbourhood(square) => {
                let area = square.side().pow(2);
                match square {
                    Neighbourhood::Median { .. } => area * area.ilog2() as usize * output.depth.bytes() / 2,
                    Neighbourhood::Bilateral { .. } => 6 * area,
                    Neighbourhood::Sobel { .. } | Neighbourhood::Convolve { .. } => 1 + area,
                }
            }
            Self::Combine(Formula::Snap) => 80,
            Self::Combine(_) | Self::Remap(_) | Self::Pad(_) => 4,
            Self::Shrinkage(_) => 250,
            Self::Slice(_) => 100,
            Self::Warp(warp) => 120 * warp.map.planes(),
            Self::Paste(paste) => return paste.cost as f64,
            Self::Draw(drawing) => 8 + drawing.cost(),
        };
        (for_each_sample * output.channels()) as f64
    }

    /// The further work for each pixel of the input, which makes a halo of rows count.
    pub fn gathering_cost(&self, input: Layout) -> f64 {
        if matches!(self, Self::Taps(taps) if taps.axis == Axis::Y) {
            (6 * input.channels()) as f64
        } else {
            0.0
        }
    }

    /// Fewer rows than this take as long as this many.
    pub fn rows_together(&self) -> usize {
        match self {
            Self::Taps(taps) if taps.axis == Axis::X && taps.advance != taps.period => Taps::ROWS_TOGETHER,
            _ => 1,
        }
    }

    /// At least the size of the table that a device holds for it.
    pub fn table_bytes(&self) -> usize {
        let words = match self {
            Self::Point(ops) => 1 + ops.iter().map(PointOp::table_words).sum::<usize>(),
            Self::Taps(taps) => taps.starts.len() + taps.table.len(),
            Self::Neighbourhood(Neighbourhood::Bilateral { spatial, .. }) => spatial.len(),
            Self::Neighbourhood(Neighbourhood::Convolve { weights, .. }) => weights.len(),
            Self::Draw(drawing) => drawing.table_words(),
            Self::Shrinkage(_) => 2 * 3 * 64,
            Self::Slice(slice) => slice.grid.values.len(),
            Self::Warp(Warp { map: WarpMap::Mesh(mesh), .. }) => 2 * mesh.planes.len() * mesh.corners.area(),
            Self::Neighbourhood(Neighbourhood::Median { .. } | Neighbourhood::Sobel { .. })
            | Self::Remap(_)
            | Self::Warp(_)
            | Self::Combine(_)
            | Self::Pad(_)
            | Self::Paste(_) => 0,
        };
        4 * words
    }
}
