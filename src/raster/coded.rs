//! Baseline JPEG data, as it passes between a codec and a device that decodes or encodes it.
//!
//! Codecs keep the headers, the markers and the stuffed bytes. A device sees only the coded bits.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};

/// How the MCUs of a picture are coded.
pub(crate) struct Coding {
    /// One for grey, or three.
    pub planes: Vec<PlaneCoding>,
    /// The blocks of the first plane in an MCU, at most two each way. The others have one.
    pub sampling: Size,
    pub is_ycbcr: bool,
}

pub(crate) struct PlaneCoding {
    /// What each coefficient is multiplied by, in reading order, as it is decoded or encoded.
    pub factors: [f32; 64],
    /// For a block's level, and for the rest: each symbol with its code and the code's length, in order.
    pub codes: [Vec<(u8, u32, u32)>; 2],
}

impl Coding {
    /// The MCUs that cover a picture of this size.
    pub fn grid(&self, size: Size) -> Size {
        Size::new(
            size.width.div_ceil(8 * self.sampling.width),
            size.height.div_ceil(8 * self.sampling.height),
        )
    }

    pub fn blocks_in_an_mcu(&self) -> usize {
        self.sampling.area() + self.planes.len() - 1
    }
}

/// A picture that is stored as one JPEG frame, or as a grid of them.
pub(crate) struct Frames {
    pub coding: Coding,
    /// Of each frame.
    pub size: Size,
    pub is_tiled: bool,
}

/// The part of a picture's data that some of its pixels depend on.
pub(crate) struct Cover {
    /// In the grid of frames.
    pub frames: Rect,
    /// Of each of those frames.
    pub mcu_rows: Range<usize>,
    pub blocks: usize,
}

impl Frames {
    pub fn cover(&self, rect: Rect) -> Cover {
        let Self { coding, size, .. } = self;
        let (grid, mcu_height) = (coding.grid(*size), 8 * coding.sampling.height);
        let frames = Rect::spanning(
            rect.x / size.width..rect.right().div_ceil(size.width),
            rect.y / size.height..rect.bottom().div_ceil(size.height),
        );
        // Halved chroma is interpolated from the rows above and below.
        let reach = coding.sampling.height - 1;
        let mcu_rows = if self.is_tiled {
            0..grid.height
        } else {
            rect.y.saturating_sub(reach) / mcu_height
                ..(rect.bottom() + reach).div_ceil(mcu_height).min(grid.height)
        };
        let blocks = frames.area() * grid.width * mcu_rows.len() * coding.blocks_in_an_mcu();
        Cover { frames, mcu_rows, blocks }
    }
}

/// Data that is decoded from a known state: what lies between two restart markers, or a part of that.
pub(crate) struct Interval {
    pub mcus: usize,
    /// The bits of its first byte that belong to earlier MCUs.
    pub first_bit: usize,
    /// Of each plane's block before it.
    pub levels: [i16; 4],
    /// Whether a restart marker follows, so that no byte may be left over.
    pub is_exact: bool,
}

pub(crate) trait IntervalSink {
    /// Takes more bytes of the interval in hand.
    fn push(&mut self, bytes: &[u8]);

    fn end(&mut self, interval: Interval);
}

pub(crate) trait CodedSource: Sync {
    fn frames(&self) -> &Frames;

    /// Gives the intervals of `cover`, frame by frame. An error means only that the pixels must be read instead.
    fn read_coded(&self, cover: &Cover, out: &mut dyn IntervalSink) -> Result<()>;
}

/// How an output is cut into pieces that are coded apart: restart intervals, strips or tiles.
pub(crate) struct Cutting {
    pub coding: Coding,
    /// Its height is even.
    pub piece: Size,
    /// How far each piece reaches into its neighbours.
    pub overlap: usize,
    /// Whether a piece at an edge is filled up to the full size.
    pub is_padded: bool,
    /// Each has half the size of the one before.
    pub levels: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    /// Level 0 is the full size.
    pub level: usize,
    pub column: usize,
    pub row: usize,
    /// Its pixels in that level, with and without the overlap.
    pub rect: Rect,
    pub own: Rect,
    /// The size that it is coded at.
    pub size: Size,
}

impl Cutting {
    /// The pieces of a level that start in these rows of it, of which the first is a multiple of their height.
    pub fn pieces(&self, level: usize, size: Size, rows: Range<usize>) -> Vec<Piece> {
        let reach = |span: Range<usize>| span.start.saturating_sub(self.overlap)..span.end + self.overlap;
        let piece = |own: Rect| {
            let rect = Rect::spanning(reach(own.columns()), reach(own.rows())).intersection(size.rect());
            let (column, row) = (own.x / self.piece.width, own.y / self.piece.height);
            Piece {
                level,
                column,
                row,
                rect,
                own,
                size: if self.is_padded { self.piece } else { rect.size() },
            }
        };
        Rect::spanning(0..size.width, rows).tiles(self.piece).map(piece).collect()
    }
}

/// An output takes all its pixels either this way or as a `Sink`. Several threads call it at once.
pub(crate) trait CodedSink: Sync {
    fn cutting(&self) -> Cutting;

    /// Takes a piece's data, with its last byte padded.
    fn write_coded(&self, piece: &Piece, data: &[u8]) -> Result<()>;

    /// Takes whole rows of the first level that does not come as pieces, and makes the smaller ones from it.
    fn write_level(&self, _level: usize, _rect: Rect, _pixels: &[u8]) -> Result<()> {
        unreachable!("it has only one level")
    }
}
