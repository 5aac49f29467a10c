//! A sequential picture's data, made ready for a device to decode.

use std::io::BufRead;

use super::frame::{Frame, Plane};
use super::scan::{Checkpoint, Member};
use crate::base::error::Result;
use crate::codec::errors::damaged;
use crate::codec::formats::jpeg::segment::marker;
use crate::codec::formats::jpeg::tables::ZIGZAG;
use crate::codec::io::input_file::FileCursor;
use crate::raster::coded::{Coding, Frames, Interval, IntervalSink, PlaneCoding};

impl Frame {
    /// `None` for the kinds that are left to the host.
    pub fn for_a_device(&self, is_tiled: bool) -> Option<Frames> {
        let is_usual = !self.is_progressive
            && matches!(self.planes.len(), 1 | 3)
            && self.mcu.width.max(self.mcu.height) <= 2
            // Chroma of fewer than three columns is not interpolated.
            && self.planes[1..].iter().all(|plane| plane.sampling.area() == 1 && plane.size.width >= 3);
        let plane = |(plane, member): (&Plane, &Member)| PlaneCoding {
            factors: ZIGZAG.map(|place| plane.quantiser[place] as f32),
            codes: member.tables.each_ref().map(|table| table.codes.clone()),
        };
        is_usual.then(|| {
            let planes = self.planes.iter().zip(&self.scans[0].members).map(plane).collect();
            Frames {
                coding: Coding { planes, sampling: self.mcu, is_ycbcr: self.ycbcr },
                size: self.size,
                is_tiled,
            }
        })
    }

    /// Sends all of a frame that has this one's headers, and whose data `input` is at.
    pub fn send_whole(&self, input: &mut FileCursor, out: &mut dyn IntervalSink) -> Result<()> {
        self.send_rows(input, Checkpoint::default(), 0..self.grid.height, out)
    }

    /// `input` is at the checkpoint of the first of these rows of MCUs.
    pub(super) fn send_rows(
        &self,
        input: &mut FileCursor,
        mut from: Checkpoint,
        rows: std::ops::Range<usize>,
        out: &mut dyn IntervalSink,
    ) -> Result<()> {
        let mut left = rows.len() * self.grid.width;
        while left > 0 {
            let due = self.scans[0].interval - from.state.since_restart;
            let mcus = left.min(due);
            left -= mcus;
            let stop = send_up_to_a_marker(input, out)?;
            let is_exact = mcus == due && (left > 0 || rows.end < self.grid.height);
            if is_exact && !matches!(stop, Some(marker::RST0..=marker::RST7)) {
                return Err(damaged("a restart marker is missing"));
            }
            out.end(Interval { mcus, first_bit: from.place.bit, levels: from.state.levels, is_exact });
            from = Checkpoint::default();
        }
        Ok(())
    }
}

/// Leaves out the stuffed zeros. Returns the marker, or `None` at the end of the input.
fn send_up_to_a_marker(input: &mut FileCursor, out: &mut dyn IntervalSink) -> Result<Option<u8>> {
    loop {
        let ready = input.fill_buf()?;
        if ready.is_empty() {
            return Ok(None);
        }
        let (available, plain) = (ready.len(), memchr::memchr(0xff, ready).unwrap_or(ready.len()));
        out.push(&ready[..plain]);
        input.consume(available.min(plain + 1));
        if plain < available {
            let Some(&code) = input.fill_buf()?.first() else { return Ok(None) };
            input.consume(1);
            if code != 0 {
                return Ok(Some(code));
            }
            out.push(&[0xff]);
        }
    }
}
