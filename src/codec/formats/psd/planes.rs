//! The composite's pixels: one plane after another, each row plain or in PackBits.

use std::io::Read;
use std::ops::Range;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::compress::packbits::PackBits;
use crate::codec::errors::{damaged, overstated, unsupported};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::samples::channel::{ChannelIndex, copy_channel};
use crate::codec::samples::encoding::{Encoding, byte_span};
use crate::raster::{Buffer, Source};

/// The place of every packed row at a multiple of this is kept. The table gives those in between.
const ROWS_PER_MARK: usize = 256;

#[derive(Clone)]
pub struct CompositeSource {
    file: InputFile,
    size: Size,
    encoding: Encoding,
    /// How many of the planes are read.
    kept: usize,
    /// Where the first row is.
    start: usize,
    /// Set if the rows are packed.
    table: Option<RowTable>,
    /// Where every [`ROWS_PER_MARK`]th packed row starts, counting through all planes.
    marks: Vec<usize>,
}

/// The lengths of the packed rows, in the file.
#[derive(Clone, Copy)]
struct RowTable {
    offset: usize,
    entry_width: usize,
}

impl RowTable {
    fn lengths(self, file: &InputFile, rows: Range<usize>) -> Result<Vec<usize>> {
        let bytes =
            file.bytes_at(self.offset + rows.start * self.entry_width, rows.len() * self.entry_width)?;
        Ok(bytes.chunks_exact(self.entry_width).map(|entry| ByteOrder::Big.number(entry)).collect())
    }
}

impl CompositeSource {
    /// Of the `stored` planes at `offset`, the first `kept` are read.
    pub fn new(
        file: &InputFile,
        offset: usize,
        size: Size,
        encoding: Encoding,
        kept: usize,
        stored: usize,
        entry_width: usize,
    ) -> Result<Self> {
        let bytes = kept * size.height * (size.width * encoding.bits).div_ceil(8);
        let (table, table_bytes, least) = match file.number_at(offset, 2, ByteOrder::Big)? {
            0 => (None, 0, bytes),
            1 => (
                Some(RowTable { offset: offset + 2, entry_width }),
                stored * size.height * entry_width,
                bytes / 64,
            ),
            _ => return Err(unsupported("a composite with ZIP compression")),
        };
        let start = offset + 2 + table_bytes;
        if !file.holds(start, least) {
            return Err(overstated());
        }
        Ok(Self { file: file.clone(), size, encoding, kept, start, table, marks: Vec::new() })
    }

    /// A copy that has gone through the table of rows, and so can be read from.
    pub fn indexed(&self) -> Result<Self> {
        let mut marks = Vec::new();
        let mut end = self.start;
        if let Some(table) = self.table {
            let rows = self.kept * self.size.height;
            for first in (0..rows).step_by(ROWS_PER_MARK) {
                marks.push(end);
                end +=
                    table.lengths(&self.file, first..rows.min(first + ROWS_PER_MARK))?.iter().sum::<usize>();
            }
        }
        if end > self.file.length() { Err(overstated()) } else { Ok(Self { marks, ..self.clone() }) }
    }

    /// Hands `take` the bytes `span` of each of `rows`, which count through all planes.
    fn for_rows(
        &self,
        rows: Range<usize>,
        span: Range<usize>,
        buffer: &mut Buffer,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        let Some(table) = self.table else {
            let stride = (self.size.width * self.encoding.bits).div_ceil(8);
            return self.file.for_rows(
                self.start + rows.start * stride,
                stride,
                span,
                rows.len(),
                buffer,
                take,
            );
        };
        let mark = rows.start / ROWS_PER_MARK;
        let lengths = table.lengths(&self.file, mark * ROWS_PER_MARK..rows.end)?;
        let (skipped, wanted) = lengths.split_at(rows.start % ROWS_PER_MARK);
        let start = self.marks[mark] + skipped.iter().sum::<usize>();
        let mut input = self.file.cursor(start..start + wanted.iter().sum::<usize>());
        let mut row = vec![0; span.end];
        for (y, &length) in wanted.iter().enumerate() {
            let packed = buffer.reuse(length);
            input.read_exact(packed)?;
            PackBits::new(&*packed).read_exact(&mut row).map_err(|_| damaged("a row is too short"))?;
            take(y, &row[span.start..]);
        }
        Ok(())
    }
}

impl Source for CompositeSource {
    fn block_size(&self) -> Size {
        Size::new(if self.table.is_some() { self.size.width } else { 1 }, 1)
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let depth = self.encoding.depth();
        let (span, extra) = byte_span(rect.columns(), self.encoding.bits);
        let mut buffer = Buffer::default();
        let mut samples = vec![0; rect.width * depth.bytes()];
        let row_bytes = samples.len() * self.kept;
        for index in 0..self.kept {
            let first = index * self.size.height + rect.y;
            self.for_rows(first..first + rect.height, span.clone(), &mut buffer, |y, stored| {
                self.encoding.unpack(stored, extra, &mut samples);
                let out = &mut out[y * row_bytes..][..row_bytes];
                copy_channel(
                    depth.bytes(),
                    (&samples, ChannelIndex::ONLY),
                    (out, ChannelIndex { index, of: self.kept }),
                );
            })?;
        }
        Ok(())
    }
}
