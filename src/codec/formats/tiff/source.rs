//! Gathers a page's blocks into the samples that its model takes: by position where blocks are
//! small or uncompressed, and row by row where they are too large to hold.

use std::ops::Range;
use std::sync::Arc;

use super::decompress::{self, Decompressor};
use super::page::TiffPage;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::unsupported;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::grown;
use crate::codec::io::pool::{ScratchPool, each_block};
use crate::codec::samples::channel::{ChannelIndex, copy_channel};
use crate::codec::samples::encoding::byte_span;
use crate::raster::{Input, RowReader, Source};
use crate::system::Workspace;

/// Each block of a row that is read in step holds a decompressor and its window.
const MOST_STREAMS: usize = 4096;

pub fn decode(page: &Arc<TiffPage>, workspace: &Workspace) -> Result<Input> {
    // Each thread holds a block. A tile of 1,024 pixels a side is never too large.
    let room = (workspace.memory / 16).clamp(if page.tiled { 16 << 20 } else { 2 << 20 }, 16 << 20);
    let (page, workspace) = (page.clone(), workspace.clone());
    Ok(page.model.clone().apply(if is_random(&page, room) {
        Input::Random(Arc::new(BlockSource { page, workspace, scratch: ScratchPool::default() }))
    } else if page.grid().width * page.blocks_at(0, 0).count() > MOST_STREAMS {
        return Err(unsupported("a TIFF with so many tall, narrow tiles"));
    } else {
        Input::Sequential(Box::new(BlockStreams {
            page,
            workspace,
            open: Vec::new(),
            next_row: 0,
            scratch: BlockScratch::default(),
        }))
    }))
}

fn is_random(page: &TiffPage, room: usize) -> bool {
    let samples = page.block.area() * page.kept.len() * page.model.depth.bytes();
    page.is_uncompressed() || samples.max(page.block.height * page.row_bytes()) <= room
}

#[derive(Default)]
struct BlockScratch {
    decompressor: Decompressor,
    stored: Vec<u8>,
    spare: Vec<u8>,
}

impl TiffPage {
    /// The blocks that hold the kept samples at a place in the grid.
    fn blocks_at(&self, column: usize, row: usize) -> impl Iterator<Item = usize> {
        let planes = if self.planar { &self.kept[..] } else { &[0] };
        planes.iter().map(move |plane| plane * self.grid().area() + row * self.grid().width + column)
    }

    fn kept_bytes(&self) -> usize {
        self.kept.len() * self.model.depth.bytes()
    }

    fn restore(&self, row: &mut [u8], spare: &mut Vec<u8>) {
        self.predictor.undo(row, self.block_samples(), self.encoding.bits / 8, self.encoding.order, spare);
    }

    /// Moves the pixels of a stored row, from number `first` on, into their channels of `out`.
    /// `plane` counts along [`Self::blocks_at`].
    fn place(&self, plane: usize, (stored, first): (&[u8], usize), out: &mut [u8], spare: &mut Vec<u8>) {
        let (samples, kept, depth) = (self.block_samples(), self.kept.len(), self.model.depth);
        if samples == kept {
            return self.encoding.unpack(stored, first * samples, out);
        }
        let unpacked = grown(spare, out.len() / kept * samples);
        self.encoding.unpack(stored, first * samples, unpacked);
        if self.planar {
            return copy_channel(
                depth,
                (unpacked, ChannelIndex::ONLY),
                (out, ChannelIndex { index: plane, of: kept }),
            );
        }
        for (index, &sample) in self.kept.iter().enumerate() {
            copy_channel(
                depth,
                (unpacked, ChannelIndex { index: sample, of: samples }),
                (out, ChannelIndex { index, of: kept }),
            );
        }
    }
}

struct BlockSource {
    page: Arc<TiffPage>,
    workspace: Workspace,
    scratch: ScratchPool<BlockScratch>,
}

/// The part of a read that lies at one place in the grid.
struct BlockPart<'a> {
    column: usize,
    row: usize,
    /// Within the block.
    rect: Rect,
    out: Vec<&'a mut [u8]>,
}

impl Source for BlockSource {
    fn block_size(&self) -> Size {
        if self.page.is_uncompressed() && !self.page.tiled { Size::new(1, 1) } else { self.page.block }
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let page = &*self.page;
        let as_stored =
            page.is_uncompressed() && page.encoding.is_native() && page.block_samples() == page.kept.len();
        if as_stored && !page.tiled && rect.width == page.size.width && !page.sparse {
            return self.read_straight(rect.rows(), out);
        }
        let (block, bytes) = (page.block, out.len());
        let mut rows = out.chunks_exact_mut(rect.width * page.kept_bytes());
        let mut parts = Vec::new();
        for row in rect.y / block.height..rect.bottom().div_ceil(block.height) {
            let first = parts.len();
            for column in rect.x / block.width..rect.right().div_ceil(block.width) {
                let whole = Rect::new(column * block.width, row * block.height, block.width, block.height);
                let shared = whole.intersection(rect);
                let rect = Rect { x: shared.x - whole.x, y: shared.y - whole.y, ..shared };
                parts.push(BlockPart { column, row, rect, out: Vec::with_capacity(shared.height) });
            }
            for mut rest in rows.by_ref().take(parts[first].rect.height) {
                for part in &mut parts[first..] {
                    part.out.extend(rest.split_off_mut(..part.rect.width * page.kept_bytes()));
                }
            }
        }
        each_block(parts, bytes, |part| self.scratch.with(|scratch| self.read_part(part, scratch)))
    }
}

impl BlockSource {
    /// Reads whole rows from the file into `out`, in one call where the strips follow each other.
    fn read_straight(&self, mut rows: Range<usize>, mut out: &mut [u8]) -> Result<()> {
        let (page, strip) = (&*self.page, self.page.block.height);
        let offset = |y: usize| page.blocks[y / strip].start + y % strip * page.row_bytes();
        while !rows.is_empty() {
            let follows = |&y: &usize| offset(y) == offset(rows.start) + (y - rows.start) * page.row_bytes();
            let count = rows.clone().take_while(follows).count();
            let (now, rest) = out.split_at_mut(count * page.row_bytes());
            page.file.read_at(offset(rows.start), now)?;
            (rows.start, out) = (rows.start + count, rest);
        }
        Ok(())
    }

    fn read_part(
        &self,
        mut part: BlockPart,
        BlockScratch { decompressor, stored, spare }: &mut BlockScratch,
    ) -> Result<()> {
        let (page, rect) = (&*self.page, part.rect);
        let stride = page.row_bytes();
        for (plane, index) in page.blocks_at(part.column, part.row).enumerate() {
            let (span, extra) = byte_span(rect.columns(), page.pixel_bits());
            if page.blocks[index].is_empty() {
                let zeros = vec![0; span.len()];
                part.out.iter_mut().for_each(|out| page.place(plane, (&zeros, extra), out, spare));
            } else if page.is_uncompressed() {
                let place = (page.blocks[index].start + rect.y * stride, stride);
                page.file.for_rows(place, span, rect.height, stored, |y, row| {
                    page.place(plane, (row, extra), part.out[y], spare);
                })?;
            } else {
                let rows = decompressor.whole(page, index, stored, &self.workspace)?.chunks_exact_mut(stride);
                for (row, out) in rows.skip(rect.y).zip(&mut part.out) {
                    page.restore(row, spare);
                    page.place(plane, (row, rect.x), out, spare);
                }
            }
        }
        Ok(())
    }
}

struct BlockStreams {
    page: Arc<TiffPage>,
    workspace: Workspace,
    /// For each column of the grid, a reader for each of its planes.
    open: Vec<Vec<Box<dyn RowReader>>>,
    next_row: usize,
    scratch: BlockScratch,
}

impl RowReader for BlockStreams {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let (page, BlockScratch { stored, spare, .. }) = (&*self.page, &mut self.scratch);
        let stored = grown(stored, page.row_bytes());
        for out in out.chunks_exact_mut(page.size.width * page.kept_bytes()) {
            if self.next_row.is_multiple_of(page.block.height) {
                let row = self.next_row / page.block.height;
                let open = |column| {
                    page.blocks_at(column, row)
                        .map(|index| decompress::rows(page, index, &self.workspace))
                        .collect()
                };
                self.open = (0..page.grid().width).map(open).collect::<Result<_>>()?;
            }
            self.next_row += 1;
            for (planes, out) in
                self.open.iter_mut().zip(out.chunks_mut(page.block.width * page.kept_bytes()))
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
