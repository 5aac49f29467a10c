//! Gathers a page's chunks into the samples that its model takes: by position where chunks are
//! small or uncompressed, and row by row where they are too large to hold.

use std::ops::Range;
use std::sync::Arc;

use super::chunk::{self, Decompressor};
use super::page::Page;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::file::{Bytes, grown, unsupported};
use crate::codec::pool::{Pool, each_piece};
use crate::codec::samples::{Channel, byte_span, copy_channel};
use crate::raster::{Input, RowReader, Source};
use crate::system::Workspace;

/// Each chunk of a row that is read in step holds a decompressor and its window.
const MOST_STREAMS: usize = 4096;

pub fn decode(page: &Arc<Page>, workspace: &Workspace) -> Result<Input> {
    // Each thread holds a chunk. A tile of 1,024 pixels a side is never too large.
    let room = (workspace.memory / 16).clamp(if page.tiled { 16 << 20 } else { 2 << 20 }, 16 << 20);
    let (page, workspace) = (page.clone(), workspace.clone());
    Ok(page.model.clone().apply(if is_random(&page, room) {
        Input::Random(Arc::new(Chunks { page, workspace, scratch: Pool::default() }))
    } else if page.grid().width * page.chunks_at(0, 0).count() > MOST_STREAMS {
        return Err(unsupported("a TIFF with so many tall, narrow tiles"));
    } else {
        Input::Sequential(Box::new(Streams {
            page,
            workspace,
            open: Vec::new(),
            next_row: 0,
            scratch: Scratch::default(),
        }))
    }))
}

fn is_random(page: &Page, room: usize) -> bool {
    let samples = page.chunk.area() * page.kept.len() * page.model.depth.bytes();
    page.is_uncompressed() || samples.max(page.chunk.height * page.row_bytes()) <= room
}

#[derive(Default)]
struct Scratch {
    decompressor: Decompressor,
    stored: Vec<u8>,
    spare: Vec<u8>,
}

impl Page {
    /// The chunks that hold the kept samples at a place in the grid.
    fn chunks_at(&self, column: usize, row: usize) -> impl Iterator<Item = usize> {
        let planes = if self.planar { &self.kept[..] } else { &[0] };
        planes.iter().map(move |plane| plane * self.grid().area() + row * self.grid().width + column)
    }

    fn kept_bytes(&self) -> usize {
        self.kept.len() * self.model.depth.bytes()
    }

    fn restore(&self, row: &mut [u8], spare: &mut Vec<u8>) {
        self.predictor.undo(row, self.chunk_samples(), self.encoding.bits / 8, self.encoding.order, spare);
    }

    /// Moves the pixels of a stored row, from number `first` on, into their channels of `out`.
    /// `plane` counts along [`Self::chunks_at`].
    fn place(&self, plane: usize, (stored, first): (&[u8], usize), out: &mut [u8], spare: &mut Vec<u8>) {
        let (samples, kept, depth) = (self.chunk_samples(), self.kept.len(), self.model.depth);
        if samples == kept {
            return self.encoding.unpack(stored, first * samples, out);
        }
        let unpacked = grown(spare, out.len() / kept * samples);
        self.encoding.unpack(stored, first * samples, unpacked);
        if self.planar {
            return copy_channel(depth, (unpacked, Channel::ONLY), (out, Channel { index: plane, of: kept }));
        }
        for (index, &sample) in self.kept.iter().enumerate() {
            copy_channel(
                depth,
                (unpacked, Channel { index: sample, of: samples }),
                (out, Channel { index, of: kept }),
            );
        }
    }
}

struct Chunks {
    page: Arc<Page>,
    workspace: Workspace,
    scratch: Pool<Scratch>,
}

/// The part of a read that lies at one place in the grid.
struct Piece<'a> {
    column: usize,
    row: usize,
    /// Within the chunk.
    rect: Rect,
    out: Vec<&'a mut [u8]>,
}

impl Source for Chunks {
    fn block_size(&self) -> Size {
        if self.page.is_uncompressed() && !self.page.tiled { Size::new(1, 1) } else { self.page.chunk }
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let page = &*self.page;
        let as_stored =
            page.is_uncompressed() && page.encoding.is_native() && page.chunk_samples() == page.kept.len();
        if as_stored && !page.tiled && rect.width == page.size.width && !page.sparse {
            return self.read_straight(rect.rows(), out);
        }
        let (chunk, bytes) = (page.chunk, out.len());
        let mut rows = out.chunks_exact_mut(rect.width * page.kept_bytes());
        let mut pieces = Vec::new();
        for row in rect.y / chunk.height..rect.bottom().div_ceil(chunk.height) {
            let first = pieces.len();
            for column in rect.x / chunk.width..rect.right().div_ceil(chunk.width) {
                let whole = Rect::new(column * chunk.width, row * chunk.height, chunk.width, chunk.height);
                let part = whole.intersection(rect);
                let rect = Rect { x: part.x - whole.x, y: part.y - whole.y, ..part };
                pieces.push(Piece { column, row, rect, out: Vec::with_capacity(part.height) });
            }
            for mut rest in rows.by_ref().take(pieces[first].rect.height) {
                for piece in &mut pieces[first..] {
                    piece.out.extend(rest.split_off_mut(..piece.rect.width * page.kept_bytes()));
                }
            }
        }
        each_piece(pieces, bytes, |piece| self.scratch.with(|scratch| self.read_piece(piece, scratch)))
    }
}

impl Chunks {
    /// Reads whole rows from the file into `out`, in one call where the strips follow each other.
    fn read_straight(&self, mut rows: Range<usize>, mut out: &mut [u8]) -> Result<()> {
        let (page, strip) = (&*self.page, self.page.chunk.height);
        let offset = |y: usize| page.chunks[y / strip].start + y % strip * page.row_bytes();
        while !rows.is_empty() {
            let follows = |&y: &usize| offset(y) == offset(rows.start) + (y - rows.start) * page.row_bytes();
            let count = rows.clone().take_while(follows).count();
            let (now, rest) = out.split_at_mut(count * page.row_bytes());
            page.file.read_at(offset(rows.start), now)?;
            (rows.start, out) = (rows.start + count, rest);
        }
        Ok(())
    }

    fn read_piece(
        &self,
        mut piece: Piece,
        Scratch { decompressor, stored, spare }: &mut Scratch,
    ) -> Result<()> {
        let (page, rect) = (&*self.page, piece.rect);
        let stride = page.row_bytes();
        for (plane, index) in page.chunks_at(piece.column, piece.row).enumerate() {
            let (span, extra) = byte_span(rect.columns(), page.pixel_bits());
            if page.chunks[index].is_empty() {
                let zeros = vec![0; span.len()];
                piece.out.iter_mut().for_each(|out| page.place(plane, (&zeros, extra), out, spare));
            } else if page.is_uncompressed() {
                let place = (page.chunks[index].start + rect.y * stride, stride);
                page.file.for_rows(place, span, rect.height, stored, |y, row| {
                    page.place(plane, (row, extra), piece.out[y], spare);
                })?;
            } else {
                let rows = decompressor.whole(page, index, stored, &self.workspace)?.chunks_exact_mut(stride);
                for (row, out) in rows.skip(rect.y).zip(&mut piece.out) {
                    page.restore(row, spare);
                    page.place(plane, (row, rect.x), out, spare);
                }
            }
        }
        Ok(())
    }
}

struct Streams {
    page: Arc<Page>,
    workspace: Workspace,
    /// For each column of the grid, a reader for each of its planes.
    open: Vec<Vec<Box<dyn RowReader>>>,
    next_row: usize,
    scratch: Scratch,
}

impl RowReader for Streams {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let (page, Scratch { stored, spare, .. }) = (&*self.page, &mut self.scratch);
        let stored = grown(stored, page.row_bytes());
        for out in out.chunks_exact_mut(page.size.width * page.kept_bytes()) {
            if self.next_row.is_multiple_of(page.chunk.height) {
                let row = self.next_row / page.chunk.height;
                let open = |column| {
                    page.chunks_at(column, row)
                        .map(|index| chunk::rows(page, index, &self.workspace))
                        .collect()
                };
                self.open = (0..page.grid().width).map(open).collect::<Result<_>>()?;
            }
            self.next_row += 1;
            for (planes, out) in
                self.open.iter_mut().zip(out.chunks_mut(page.chunk.width * page.kept_bytes()))
            {
                for (plane, rows) in planes.iter_mut().enumerate() {
                    rows.read_rows(stored)?;
                    page.restore(stored, spare);
                    page.place(plane, (stored, 0), out, spare);
                }
            }
        }
        Ok(())
    }
}
