//! Writes a JPEG whose restart intervals are compressed apart, and then joined.

use super::encode::Compressor;
use super::metadata::head;
use super::segment::marker;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::io::backlog::Backlog;
use crate::codec::io::ordered_writer::OrderedWriter;
use crate::codec::io::pool::{block_rows, each_block};
use crate::raster::{Shape, Sink};

struct JpegEncoder {
    intervals: OrderedWriter<()>,
    shape: Shape,
    compressor: Compressor,
    interval_rows: usize,
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let WriteRequest { file, shape, options, .. } = request;
    let compressor = Compressor::new(shape.layout, options);
    let mcu = compressor.mcu_side();
    // These rows have at most 16,376 MCUs, well within the 16 bits of a restart interval.
    let interval_rows = block_rows(shape.row_bytes()).max(16);
    let interval = (shape.size.width.div_ceil(mcu) * interval_rows / mcu) as u16;

    let mut head = head(request.metadata, shape.size)?;
    compressor.write_tables(&mut head);
    compressor.write_headers(shape.size, (shape.size.height > interval_rows).then_some(interval), &mut head);
    file.write(0, &head)?;
    Ok(Box::new(JpegEncoder {
        intervals: OrderedWriter::new(file, head.len(), Backlog::in_memory()),
        shape,
        compressor,
        interval_rows,
    }))
}

impl Sink for JpegEncoder {
    fn row_multiple(&self) -> usize {
        self.interval_rows
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let intervals =
            band.chunks(self.interval_rows * self.shape.row_bytes()).zip(top / self.interval_rows..);
        each_block(intervals, band.len(), |(pixels, number)| {
            let size = Size::new(self.shape.size.width, pixels.len() / self.shape.row_bytes());
            let mut coded = Vec::with_capacity(pixels.len() / 6);
            self.compressor.write_data(size, pixels, &mut coded);
            let is_last = (number + 1) * self.interval_rows >= self.shape.size.height;
            coded.extend([0xff, if is_last { marker::EOI } else { marker::RST0 + (number % 8) as u8 }]);
            self.intervals.push(number, coded, ())
        })
    }
}

impl Encoder for JpegEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
