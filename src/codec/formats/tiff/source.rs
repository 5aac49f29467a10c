//! Gathers a page's blocks into the samples that its model takes: by position where blocks are
//! small or uncompressed, and row by row where they are too large to hold.

use std::ops::Range;
use std::sync::Arc;

use super::coded_tiles::CodedTiles;
use super::decompress::{self, Decompressor};
use super::page::{StoredBlock, TiffPage};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::unsupported;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::READ_BYTES;
use crate::codec::io::pool::{ScratchPool, each_block};
use crate::codec::samples::channel::{ChannelIndex, copy_channel};
use crate::codec::samples::encoding::{SampleFormat, byte_span};
use crate::raster::coded::CodedSource;
use crate::raster::{Buffer, Input, RowReader, Source};
use crate::system::Workspace;

/// Each block of a row that is read in step holds a decompressor and its window.
const MOST_STREAMS: usize = 4096;

/// A read is cut into this many rows of blocks' parts at a time, since each row takes a slice.
const MOST_PART_ROWS: usize = 32 << 10;
/// The entries of the block table that a thread reads ahead.
const LOOK_AHEAD: usize = 128;

/// The samples that the page's model takes.
pub fn stored(page: &Arc<TiffPage>, workspace: &Workspace) -> Result<Input> {
    if reads_by_position(page, workspace) {
        Ok(Input::Random(stored_blocks(page, workspace)))
    } else {
        Ok(Input::Sequential(stored_rows(page, workspace)?))
    }
}

pub fn by_position(page: &Arc<TiffPage>, workspace: &Workspace) -> Arc<dyn Source> {
    page.model.apply_to_source(stored_blocks(page, workspace))
}

pub fn in_order(page: &Arc<TiffPage>, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    Ok(page.model.apply_to_rows(stored_rows(page, workspace)?))
}

pub fn reads_by_position(page: &TiffPage, workspace: &Workspace) -> bool {
    let block_bytes = page.block.height * page.row_bytes();
    let sample_bytes = page.block.area() * page.kept_bytes();
    // A tile of 1,024 pixels a side is never too large to hold.
    let room = (workspace.memory / 16).clamp(if page.tiled { 16 << 20 } else { 2 << 20 }, 16 << 20);
    page.is_uncompressed() || block_bytes.max(sample_bytes) <= room
}

fn stored_blocks(page: &Arc<TiffPage>, workspace: &Workspace) -> Arc<dyn Source> {
    // A thread holds a block both packed and unpacked, or else one read of plain rows.
    let held_bytes = if page.is_uncompressed() { 0 } else { 2 * page.block.height * page.row_bytes() };
    let scratch = ScratchPool::within(workspace.memory, held_bytes + READ_BYTES);
    Arc::new(BlockSource { page: page.clone(), workspace: workspace.clone(), scratch })
}

fn stored_rows(page: &Arc<TiffPage>, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    let streams = page.grid().width * page.blocks_at(0, 0).count();
    if streams > MOST_STREAMS {
        return Err(unsupported("a TIFF with so many tall, narrow tiles"));
    }
    let rows = BlockStreams {
        page: page.clone(),
        workspace: workspace.share(2 * streams),
        open: Vec::new(),
        next_row: 0,
        scratch: BlockScratch::default(),
    };
    Ok(Box::new(rows))
}

#[derive(Default)]
struct BlockScratch {
    locator: Locator,
    decompressor: Decompressor,
    stored: Buffer,
    spare: Buffer,
}

/// Finds blocks in the file. For each plane, it remembers the part of the table that it read last.
#[derive(Default)]
struct Locator {
    planes: Vec<Vec<StoredBlock>>,
}

impl Locator {
    fn find(&mut self, page: &TiffPage, plane: usize, index: usize) -> Result<&StoredBlock> {
        self.planes.resize(page.kept.len(), Vec::new());
        let known = &mut self.planes[plane];
        if known.first().is_none_or(|first| !(first.index..first.index + known.len()).contains(&index)) {
            *known = page.locate(index..index + LOOK_AHEAD)?;
        }
        Ok(&known[index - known[0].index])
    }
}

impl TiffPage {
    /// The blocks that hold the kept samples at a place in the grid.
    fn blocks_at(&self, column: usize, row: usize) -> impl Iterator<Item = usize> {
        let planes = if self.planar { &self.kept[..] } else { &[0] };
        planes.iter().map(move |plane| plane * self.grid().area() + row * self.grid().width + column)
    }

    /// Those of these columns, in a row of the grid, where no plane has its block in the file.
    pub fn missing_blocks(&self, row: usize, columns: Range<usize>) -> Result<Vec<usize>> {
        let mut is_missing = vec![true; columns.len()];
        for first in self.blocks_at(columns.start, row) {
            for (is_missing, block) in is_missing.iter_mut().zip(self.locate(first..first + columns.len())?) {
                *is_missing &= block.place.is_empty();
            }
        }
        Ok(columns.zip(is_missing).filter(|(_, is_missing)| *is_missing).map(|(column, _)| column).collect())
    }

    /// A map's wide integers keep their values: spread over 0 to 1, a float could not tell them apart.
    fn unpack(&self, stored: &[u8], first: usize, out: &mut [u8]) {
        if self.unchanged.is_some() {
            self.encoding.unpack_unchanged(stored, first, out);
        } else if self.is_map && self.encoding.bits > 16 && self.encoding.format != SampleFormat::Float {
            self.encoding.unpack_numbers(stored, first, bytemuck::cast_slice_mut(out));
        } else {
            self.encoding.unpack(stored, first, out);
        }
    }

    fn sample_bytes(&self) -> usize {
        self.unchanged.as_ref().map_or(self.model.depth.bytes(), Vec::len)
    }

    fn kept_bytes(&self) -> usize {
        self.kept.len() * self.sample_bytes()
    }

    fn restore(&self, row: &mut [u8], spare: &mut Buffer) {
        self.predictor.undo(row, self.block_samples(), self.encoding.bits / 8, self.encoding.order, spare);
    }

    /// Moves the pixels of a stored row, from number `first` on, into their channels of `out`.
    /// `plane` counts along [`Self::blocks_at`].
    fn place(&self, plane: usize, stored: &[u8], first: usize, out: &mut [u8], spare: &mut Buffer) {
        let samples = self.block_samples();
        let kept = self.kept.len();
        let sample_bytes = self.sample_bytes();
        if samples == kept {
            return self.unpack(stored, first * samples, out);
        }
        let unpacked = spare.reuse(out.len() / kept * samples);
        self.unpack(stored, first * samples, unpacked);
        if self.planar {
            return copy_channel(
                sample_bytes,
                (unpacked, ChannelIndex::ONLY),
                (out, ChannelIndex { index: plane, of: kept }),
            );
        }
        for (index, &sample) in self.kept.iter().enumerate() {
            copy_channel(
                sample_bytes,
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
    /// The part's place within its block.
    rect: Rect,
    out: Vec<&'a mut [u8]>,
}

impl Source for BlockSource {
    fn block_size(&self) -> Size {
        if self.page.is_uncompressed() && !self.page.tiled { Size::new(1, 1) } else { self.page.block }
    }

    fn coded(&self) -> Option<Box<dyn CodedSource + '_>> {
        Some(Box::new(CodedTiles::of(&self.page)?))
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let page = &*self.page;
        let as_stored = page.is_uncompressed() && page.stores_pixels_as_they_are();
        if as_stored && !page.tiled && rect.width == page.size.width && !page.sparse {
            return self.scratch.with(|scratch| self.read_straight(rect.rows(), out, &mut scratch.locator));
        }
        let bytes = out.len();
        let mut out_rows = out.chunks_exact_mut(rect.width * page.kept_bytes());
        let mut parts = Vec::new();
        let block = page.block;
        for row in rect.y / block.height..rect.bottom().div_ceil(block.height) {
            let height = rect.bottom().min((row + 1) * block.height) - rect.y.max(row * block.height);
            // Each part takes its columns off the front of these.
            let mut rests: Vec<&mut [u8]> = out_rows.by_ref().take(height).collect();
            for column in rect.x / block.width..rect.right().div_ceil(block.width) {
                let whole = Rect::new(column * block.width, row * block.height, block.width, block.height);
                let shared = whole.intersection(rect);
                let mut out = Vec::with_capacity(height);
                for rest in &mut rests {
                    out.extend(rest.split_off_mut(..shared.width * page.kept_bytes()));
                }
                let rect = Rect { x: shared.x - whole.x, y: shared.y - whole.y, ..shared };
                parts.push(BlockPart { column, row, rect, out });
                if parts.len() * height >= MOST_PART_ROWS {
                    self.read_parts(std::mem::take(&mut parts), bytes)?;
                }
            }
        }
        self.read_parts(parts, bytes)
    }
}

impl BlockSource {
    /// Reads whole rows from the file into `out`, in one call where the strips follow each other.
    fn read_straight(&self, rows: Range<usize>, mut out: &mut [u8], locator: &mut Locator) -> Result<()> {
        let page = &*self.page;
        // The bytes of the file that are wanted next, and are not yet read.
        let mut run = 0..0;
        for y in rows {
            let strip = locator.find(page, 0, y / page.block.height)?;
            let offset = strip.place.start + y % page.block.height * page.row_bytes();
            if offset != run.end {
                let (now, rest) = out.split_at_mut(run.len());
                page.file.read_at(run.start, now)?;
                out = rest;
                run.start = offset;
            }
            run.end = offset + page.row_bytes();
        }
        page.file.read_at(run.start, out)
    }

    /// `bytes` is the size of the whole read.
    fn read_parts(&self, parts: Vec<BlockPart>, bytes: usize) -> Result<()> {
        each_block(parts, bytes, |part| self.scratch.with(|scratch| self.read_part(part, scratch)))
    }

    fn read_part(&self, mut part: BlockPart, scratch: &mut BlockScratch) -> Result<()> {
        let BlockScratch { locator, decompressor, stored, spare } = scratch;
        let page = &*self.page;
        let rect = part.rect;
        let stride = page.row_bytes();
        let (span, extra) = byte_span(rect.columns(), page.pixel_bits());
        for (plane, index) in page.blocks_at(part.column, part.row).enumerate() {
            let block = locator.find(page, plane, index)?;
            if let Some(blank) = page.unchanged.as_ref().filter(|_| block.place.is_empty()) {
                // A block in a plane has only one sample of each pixel.
                let step = page.kept.len() / page.block_samples();
                for row in &mut part.out {
                    for sample in row.chunks_exact_mut(blank.len()).skip(plane).step_by(step) {
                        sample.copy_from_slice(blank);
                    }
                }
            } else if block.place.is_empty() {
                let zeros = stored.reuse(span.len());
                zeros.fill(0);
                for out in &mut part.out {
                    page.place(plane, zeros, extra, out, spare);
                }
            } else if page.is_uncompressed() {
                let offset = block.place.start + rect.y * stride;
                page.file.for_rows(offset, stride, span.clone(), rect.height, stored, |y, row| {
                    page.place(plane, row, extra, part.out[y], spare);
                })?;
            } else {
                let rows = decompressor.whole(page, block, stored, &self.workspace)?.chunks_exact_mut(stride);
                for (row, out) in rows.skip(rect.y).zip(&mut part.out) {
                    page.restore(row, spare);
                    page.place(plane, row, rect.x, out, spare);
                }
            }
        }
        Ok(())
    }
}

struct BlockStreams {
    page: Arc<TiffPage>,
    /// Its memory is the share of one stream.
    workspace: Workspace,
    /// For each column of the grid, a reader for each of its planes.
    open: Vec<Vec<Box<dyn RowReader>>>,
    next_row: usize,
    scratch: BlockScratch,
}

impl BlockStreams {
    fn open_row_of_blocks(&mut self, row: usize) -> Result<()> {
        self.open.clear();
        for column in 0..self.page.grid().width {
            let mut planes = Vec::new();
            for (plane, index) in self.page.blocks_at(column, row).enumerate() {
                let block = self.scratch.locator.find(&self.page, plane, index)?;
                planes.push(decompress::rows(&self.page, block, &self.workspace)?);
            }
            self.open.push(planes);
        }
        Ok(())
    }

    fn read_row(&mut self, out: &mut [u8]) -> Result<()> {
        let page = &*self.page;
        let BlockScratch { stored, spare, .. } = &mut self.scratch;
        let stored = stored.reuse(page.row_bytes());
        for (planes, out) in self.open.iter_mut().zip(out.chunks_mut(page.block.width * page.kept_bytes())) {
            for (plane, rows) in planes.iter_mut().enumerate() {
                rows.read_rows(stored)?;
                page.restore(stored, spare);
                page.place(plane, stored, 0, out, spare);
            }
        }
        Ok(())
    }
}

impl RowReader for BlockStreams {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for out in out.chunks_exact_mut(self.page.size.width * self.page.kept_bytes()) {
            if self.next_row.is_multiple_of(self.page.block.height) {
                self.open_row_of_blocks(self.next_row / self.page.block.height)?;
            }
            self.next_row += 1;
            self.read_row(out)?;
        }
        Ok(())
    }
}
