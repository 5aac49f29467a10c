//! The ways in which pixels come and go.
//!
//! Every byte slice that crosses these traits holds whole rows with no padding, interleaved, and is
//! aligned for its sample type.

use std::sync::Arc;

use super::coded::{CodedSink, CodedSource};
use super::rows::Rows;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};

/// Pixels that can be read in any order, by several threads at once.
pub(crate) trait Source: Send + Sync {
    /// The block that must be decoded whole to get any pixel of it: a strip or a tile. A streaming
    /// job reads rows in multiples of its height, so that each block is decoded once.
    fn block_size(&self) -> Size {
        Size::new(1, 1)
    }

    /// Whether the pixels are kept decoded, so that reading them again costs only a copy.
    fn is_decoded(&self) -> bool {
        false
    }

    /// All the rows, if they lie in memory as they are and so need no reading.
    fn resident(&self) -> Option<Rows<'_>> {
        None
    }

    /// The same picture as JPEG data, if it is stored in a way that a device can decode.
    fn coded(&self) -> Option<Box<dyn CodedSource + '_>> {
        None
    }

    /// Fills `out` with the pixels of `rect`, which lies inside the picture.
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()>;
}

/// Only what lies in its rectangle can be read.
impl Source for Rows<'_> {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.cut(rect).copy_to(out);
        Ok(())
    }
}

/// Pixels that come from top to bottom, once.
pub(crate) trait RowReader: Send {
    /// Fills `out` with the next full-width rows. With the last row it checks the file's ending.
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()>;
}

pub(crate) enum Input {
    Random(Arc<dyn Source>),
    Sequential(Box<dyn RowReader>),
}

/// Takes a picture as full-width bands.
pub(crate) trait Sink: Sync {
    /// Every band starts at a multiple of this many rows.
    fn row_multiple(&self) -> usize {
        1
    }

    /// The same output as a taker of JPEG data, if it is stored in a way that a device can encode.
    fn coded(&self) -> Option<&dyn CodedSink> {
        None
    }

    /// Takes the band that starts at row `top`, and may scribble on it.
    ///
    /// Several threads call this at once, only roughly in order, so a sink does its heavy work here
    /// and never waits for another band: `InOrder` puts the results in sequence.
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()>;
}
