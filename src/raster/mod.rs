//! Where pixels come from and go to, and where they wait in between.
//!
//! Every byte slice that crosses these traits holds whole rows with no padding, in the layout of
//! [`crate::pixel`], and is aligned for its sample type.

mod buffer;
mod halve;
mod in_order;
mod pixels;
pub(crate) mod pyramid;
mod rows;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use buffer::Buffer;
pub(crate) use halve::halve_into;
pub(crate) use in_order::InOrder;
pub(crate) use pixels::Pixels;
pub(crate) use rows::{Rows, RowsMut};
pub(crate) use store::Store;

use crate::control::Control;
use crate::error::Result;
use crate::geometry::{Rect, Size};
use crate::pixel::Layout;
use crate::platform;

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

/// Pixels that can be read in any order, by several threads at once.
pub(crate) trait Source: Send + Sync {
    /// The block that must be decoded whole to get any pixel of it: a strip or a tile. A streaming
    /// job reads rows in multiples of its height, so that each block is decoded once.
    fn grain(&self) -> Size {
        Size::new(1, 1)
    }

    /// All the rows, if they lie in memory as they are and so need no reading.
    fn resident(&self) -> Option<Rows<'_>> {
        None
    }

    /// Fills `out` with the pixels of `rect`, which lies inside the picture.
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()>;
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

    /// Takes the band that starts at row `top`, and may scribble on it.
    ///
    /// Several threads call this at once, only roughly in order, so a sink does its heavy work here
    /// and never waits for another band: [`InOrder`] puts the results in sequence.
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()>;
}

/// The room that a job has, and the means to stop it.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    /// The budget for pixels in host memory, in bytes.
    pub memory: usize,
    /// The folder for what does not fit.
    pub scratch: PathBuf,
    pub control: Arc<Control>,
}

impl Workspace {
    /// The same workspace with one of `parts` equal shares of the memory.
    pub fn share(&self, parts: usize) -> Self {
        Self { memory: self.memory / parts, ..self.clone() }
    }
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            memory: platform::total_memory() / 4,
            scratch: platform::cache_folder(),
            control: Control::new(),
        }
    }
}
