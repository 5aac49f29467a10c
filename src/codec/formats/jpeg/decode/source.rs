//! Random access to a picture.

use std::sync::Arc;

use super::frame::Scale;
use super::index::RowIndex;
use super::rows::FrameRows;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::coded::{CodedSource, Cover, Frames, IntervalSink};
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

    fn coded(&self) -> Option<Box<dyn CodedSource + '_>> {
        Some(Box::new(CodedFrame { source: self, frames: self.index.frame.for_a_device(false)? }))
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let frame = &self.index.frame;
        let first_row = rect.y.saturating_sub(frame.reach(Scale::Whole)) / (8 * frame.mcu.height);
        let walk = self.index.walk_from(first_row, &self.control)?;
        FrameRows::new(self.index.clone(), Scale::Whole, rect, walk).read_rows(out)
    }
}

struct CodedFrame<'a> {
    source: &'a FrameSource,
    frames: Frames,
}

impl CodedSource for CodedFrame<'_> {
    fn frames(&self) -> &Frames {
        &self.frames
    }

    fn read_coded(&self, cover: &Cover, out: &mut dyn IntervalSink) -> Result<()> {
        let FrameSource { index, control } = self.source;
        let (frame, rows) = (&index.frame, cover.mcu_rows.clone());
        let checkpoint = |row| index.walk_from(row, control).map(|walk| walk.checkpoints()[0]);
        let (scan, from) = (&frame.scans[0], checkpoint(rows.start)?);
        let mut data = scan.data.start + from.place.byte..scan.data.end;
        if rows.end < frame.grid.height {
            // The byte in which the next row starts may have a stuffed zero after it.
            data.end = data.end.min(scan.data.start + checkpoint(rows.end)?.place.byte + 2);
        }
        frame.send_rows(&mut scan.file.cursor(data), from, rows, out)
    }
}
