//! The composite's pixels: one plane after another, each row plain or in PackBits.

use std::io::Read;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::compress::packbits::PackBits;
use crate::codec::errors::{damaged, overstated, unsupported};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::{InputFile, grown};
use crate::codec::samples::channel::{ChannelIndex, copy_channel};
use crate::codec::samples::encoding::{Encoding, byte_span};
use crate::raster::Source;

#[derive(Clone)]
pub struct CompositeSource {
    file: InputFile,
    size: Size,
    encoding: Encoding,
    /// How many of the planes are read.
    kept: usize,
    /// Where the first row is.
    start: usize,
    /// If rows are packed: where the table of their lengths is, and the width of its entries.
    table: Option<(usize, usize)>,
    /// Where each packed row starts, and where the last ends.
    offsets: Vec<usize>,
}

impl CompositeSource {
    pub fn new(
        file: &InputFile,
        offset: usize,
        (size, encoding): (Size, Encoding),
        kept: usize,
        (stored, entry_width): (usize, usize),
    ) -> Result<Self> {
        let bytes = kept * size.height * (size.width * encoding.bits).div_ceil(8);
        let (table, start, least) = match file.number_at(offset, 2, ByteOrder::Big)? {
            0 => (None, offset + 2, bytes),
            1 => {
                (Some((offset + 2, entry_width)), offset + 2 + stored * size.height * entry_width, bytes / 64)
            }
            _ => return Err(unsupported("a composite with ZIP compression")),
        };
        if !file.holds(start, least) {
            return Err(overstated());
        }
        Ok(Self { file: file.clone(), size, encoding, kept, start, table, offsets: Vec::new() })
    }

    /// A copy that has read the table of rows, and so can be read from.
    pub fn indexed(&self) -> Result<Self> {
        let mut offsets = vec![self.start];
        if let Some((table, width)) = self.table {
            for entry in self.file.bytes_at(table, self.kept * self.size.height * width)?.chunks_exact(width)
            {
                offsets.push(offsets[offsets.len() - 1] + ByteOrder::Big.number(entry));
            }
        }
        if offsets[offsets.len() - 1] > self.file.length() {
            Err(overstated())
        } else {
            Ok(Self { offsets, ..self.clone() })
        }
    }
}

impl Source for CompositeSource {
    fn block_size(&self) -> Size {
        Size::new(if self.table.is_some() { self.size.width } else { 1 }, 1)
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let (depth, stride) = (self.encoding.depth(), (self.size.width * self.encoding.bits).div_ceil(8));
        let (span, extra) = byte_span(rect.columns(), self.encoding.bits);
        let (mut buffer, mut samples) = (Vec::new(), vec![0; rect.width * depth.bytes()]);
        let row_bytes = samples.len() * self.kept;
        for index in 0..self.kept {
            let first = index * self.size.height + rect.y;
            let mut place = |y: usize, stored: &[u8]| {
                self.encoding.unpack(stored, extra, &mut samples);
                let out = &mut out[y * row_bytes..][..row_bytes];
                copy_channel(
                    depth,
                    (&samples, ChannelIndex::ONLY),
                    (out, ChannelIndex { index, of: self.kept }),
                );
            };
            if self.table.is_none() {
                self.file.for_rows(
                    (self.start + first * stride, stride),
                    span.clone(),
                    rect.height,
                    &mut buffer,
                    place,
                )?;
                continue;
            }
            let offsets = &self.offsets[first..=first + rect.height];
            let (mut input, mut row) =
                (self.file.cursor(offsets[0]..offsets[rect.height]), vec![0; span.end]);
            for (y, ends) in offsets.windows(2).enumerate() {
                let packed = grown(&mut buffer, ends[1] - ends[0]);
                input.read_exact(packed)?;
                PackBits::new(&*packed).read_exact(&mut row).map_err(|_| damaged("a row is too short"))?;
                place(y, &row[span.start..]);
            }
        }
        Ok(())
    }
}
