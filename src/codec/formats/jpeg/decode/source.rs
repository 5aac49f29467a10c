//! Random access to a picture.

use std::sync::Arc;

use super::frame::Scale;
use super::index::RowIndex;
use super::rows::FrameRows;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::{RowReader, Source};

pub struct FrameSource {
    pub index: Arc<RowIndex>,
    pub control: Arc<Control>,
}

impl Source for FrameSource {
    fn block_size(&self) -> Size {
        // Reads should be tall where each has a cost of its own: two rows of MCUs too many with
        // interpolated chroma, and a buffer to fill for each scan of a progressive picture.
        let frame = &self.index.frame;
        let (width, rows) = (frame.size.width, 8 * frame.mcu.height);
        let is_plain = frame.reach(Scale::Whole) == 0 && !frame.is_progressive;
        let count = if is_plain { 1 } else { ((4 << 20) / (3 * width * rows)).clamp(1, 8) };
        Size::new(width, rows << count.ilog2())
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let frame = &self.index.frame;
        let first_row = rect.y.saturating_sub(frame.reach(Scale::Whole)) / (8 * frame.mcu.height);
        let walk = self.index.walk_from(first_row, &self.control)?;
        FrameRows::new(self.index.clone(), Scale::Whole, rect, walk).read_rows(out)
    }
}
