//! Writes a JPEG whose restart intervals are compressed apart, and then joined.

use libjpeg_turbo_rs::{read_coefficients, write_coefficients_progressive};

use super::encode::{Compressor, append_stuffed};
use super::metadata::head;
use super::segment::marker;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::errors::check_room;
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::formats::whole;
use crate::codec::io::backlog::Backlog;
use crate::codec::io::ordered_writer::OrderedWriter;
use crate::codec::io::pool::{block_rows, each_block};
use crate::raster::coded::{CodedSink, Cutting, Piece};
use crate::raster::{Shape, Sink};

struct JpegEncoder {
    intervals: OrderedWriter<()>,
    shape: Shape,
    compressor: Compressor,
    interval_rows: usize,
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    if request.options.progressive {
        return start_progressive(request);
    }
    let WriteRequest { file, shape, options, .. } = request;
    let compressor = Compressor::new(shape.layout, options);
    let mcu = compressor.mcu_side();
    // These rows have at most 16,376 MCUs, well within the 16 bits of a restart interval.
    let interval_rows = block_rows(shape.row_bytes()).max(16);
    let interval = (shape.size.width.div_ceil(mcu) * interval_rows / mcu) as u16;

    let mut head = head(request.metadata, shape.size, options.samples.is_some())?;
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

/// Codes it as baseline, and has the crate put those coefficients in order, so the pixels are the same.
fn start_progressive(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let (size, compressor) = (request.shape.size, Compressor::new(request.shape.layout, request.options));
    // The coefficients take two bytes each, besides the pixels.
    check_room(request.shape.bytes() * 4)?;
    let head = head(request.metadata.clone(), size, request.options.samples.is_some())?;
    whole::encoder(&request, move |pixels| {
        let mut baseline = vec![0xff, marker::SOI];
        compressor.write_tables(&mut baseline);
        compressor.write_headers(size, None, &mut baseline);
        compressor.write_data(size, pixels, &mut baseline);
        baseline.extend([0xff, marker::EOI]);
        let scans =
            read_coefficients(&baseline).and_then(|blocks| write_coefficients_progressive(&blocks, None));
        let scans = scans.map_err(|error| {
            Error::new(Kind::Unsuitable, format!("it cannot be made progressive: {error}"))
        })?;
        // The crate's own application segments give way to ours.
        let mut rest = &scans[2..];
        while let [0xff, 0xe0..=0xef, high, low, ..] = *rest {
            rest = &rest[2 + usize::from(u16::from_be_bytes([high, low]))..];
        }
        Ok([&head, rest].concat())
    })
}

impl Sink for JpegEncoder {
    fn row_multiple(&self) -> usize {
        self.interval_rows
    }

    fn coded(&self) -> Option<&dyn CodedSink> {
        (self.shape.layout.colours <= 3).then_some(self)
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let intervals =
            band.chunks(self.interval_rows * self.shape.row_bytes()).zip(top / self.interval_rows..);
        each_block(intervals, band.len(), |(pixels, number)| {
            let size = Size::new(self.shape.size.width, pixels.len() / self.shape.row_bytes());
            let mut coded = Vec::with_capacity(pixels.len() / 6);
            self.compressor.write_data(size, pixels, &mut coded);
            self.push(number, coded)
        })
    }
}

impl CodedSink for JpegEncoder {
    fn cutting(&self) -> Cutting {
        self.compressor.cutting(Size::new(self.shape.size.width, self.interval_rows))
    }

    fn write_coded(&self, piece: &Piece, data: &[u8]) -> Result<()> {
        let mut coded = Vec::new();
        append_stuffed(data, &mut coded);
        self.push(piece.row, coded)
    }
}

impl JpegEncoder {
    fn push(&self, number: usize, mut coded: Vec<u8>) -> Result<()> {
        let is_last = (number + 1) * self.interval_rows >= self.shape.size.height;
        coded.extend([0xff, if is_last { marker::EOI } else { marker::RST0 + (number % 8) as u8 }]);
        self.intervals.push(number, coded, ())
    }
}

impl Encoder for JpegEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
