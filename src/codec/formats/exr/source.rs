//! Reads the blocks of an OpenEXR file's first part, and sets them in its display window.

use std::sync::Arc;

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use exr::prelude::f16;

use crate::base::error::{Error, Result};
use crate::base::geometry::{Rect, Size};
use crate::base::matrix::{self, Matrix};
use crate::codec::errors::{damaged, unsupported};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::io::pool::{ScratchPool, gather};
use crate::raster::{Buffer, Source};
use crate::system::Workspace;

/// What stands for an infinity that has no neighbours: the largest 16-bit float.
const BRIGHTEST: f32 = 65_504.0;

pub fn failure(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::Io(error) => error.into(),
        exr::error::Error::NotSupported(what) => unsupported(format_args!("this kind of OpenEXR ({what})")),
        error => damaged(format!("OpenEXR: {error}")),
    }
}

pub struct Part {
    pub file: InputFile,
    pub meta: MetaData,
    /// The channels that are read, by their place in the header's list.
    pub channels: Vec<usize>,
    /// For channels that are X, Y and Z.
    pub to_rgb: Option<Matrix>,
}

/// One level of a mipmap, or the only one.
#[derive(Clone, Copy)]
pub struct Level {
    pub number: usize,
    /// The display window and the data window, moved so that neither starts before zero.
    pub display: Rect,
    pub data: Rect,
    /// Where the offsets of its blocks are listed.
    pub table: usize,
}

pub struct BlockSource {
    part: Arc<Part>,
    level: Level,
    scratch: ScratchPool<Buffer>,
}

impl Part {
    pub fn header(&self) -> &Header {
        &self.meta.headers[0]
    }

    pub fn block(&self) -> Size {
        let Vec2(width, height) = self.header().max_block_pixel_size();
        Size::new(width, height)
    }

    /// What decoding a block takes. It holds all the channels, packed and unpacked.
    pub fn block_memory(&self) -> usize {
        self.block().area().saturating_mul(3 * self.header().channels.bytes_per_pixel + 16)
    }

    /// A DWA block starts with the sizes of its sections, and `exr` would allocate whatever they say.
    fn check_dwa_sizes(&self, chunk: &Chunk, size: Size) -> Result<()> {
        let bytes = match (self.header().compression, &chunk.compressed_block) {
            (Compression::DWAA(_) | Compression::DWAB(_), CompressedBlock::ScanLine(rows)) => {
                &rows.compressed_pixels_le
            }
            (Compression::DWAA(_) | Compression::DWAB(_), CompressedBlock::Tile(tile)) => {
                &tile.compressed_pixels_le
            }
            _ => return Ok(()),
        };
        let pixel = self.header().channels.bytes_per_pixel;
        let is_stored_plain = bytes.len() == size.area() * pixel;
        // It is coded in squares of 8, and run lengths can at worst double it.
        let most = 2 * size.width.next_multiple_of(8) * size.height.next_multiple_of(8) * pixel;
        let mut sizes = bytes.as_chunks().0.iter().skip(1).take(9).map(|size| u64::from_le_bytes(*size));
        if !is_stored_plain && sizes.any(|size| size > most as u64 + 4096) {
            return Err(damaged("a block claims more data than its pixels can hold"));
        }
        Ok(())
    }

    /// Fills `out` with the block at `rect` of the data window.
    fn decode(&self, level: Level, rect: Rect, out: &mut [f32]) -> Result<()> {
        let (size, channels) = (self.block(), &self.header().channels);
        let index = rect.y / size.height * level.data.width.div_ceil(size.width) + rect.x / size.width;
        let offset = self.file.number_at(level.table + 8 * index, 8, ByteOrder::Little)?;
        if offset <= level.table || offset >= self.file.length() {
            return Err(damaged("a block is missing, as if its writer had been stopped"));
        }
        let chunk = Chunk::read(&mut self.file.cursor_from(offset), &self.meta).map_err(failure)?;
        self.check_dwa_sizes(&chunk, rect.size())?;
        let UncompressedBlock { index, data } =
            UncompressedBlock::decompress_chunk(chunk, &self.meta, false).map_err(failure)?;
        let expected =
            (0, Vec2(level.number, level.number), Vec2(rect.x, rect.y), Vec2(rect.width, rect.height));
        if (index.layer, index.level, index.pixel_position, index.pixel_size) != expected {
            return Err(damaged("a block is not where it should be"));
        }
        let (count, mut line) = (self.channels.len(), vec![0.0; rect.width]);
        let rows = data.chunks_exact(rect.width * channels.bytes_per_pixel);
        for (row, out) in rows.zip(out.chunks_exact_mut(rect.width * count)) {
            for (place, &channel) in self.channels.iter().enumerate() {
                let before: usize =
                    channels.list[..channel].iter().map(|each| each.sample_type.bytes_per_sample()).sum();
                unpack(channels.list[channel].sample_type, &row[before * rect.width..], &mut line);
                if !line.iter().fold(true, |all, value| all & value.is_finite()) {
                    mend(&mut line);
                    self.file.note_damage("its NaNs and infinities are replaced by their neighbours' values");
                }
                for (pixel, value) in out.chunks_exact_mut(count).zip(&line) {
                    pixel[place] = *value;
                }
            }
        }
        let only_glows = |pixel: &[f32]| pixel[count - 1] == 0.0 && pixel.iter().any(|&value| value != 0.0);
        if count.is_multiple_of(2) && out.chunks_exact(count).any(only_glows) {
            self.file.note_damage("some pixels give light with an alpha of zero, and count as transparent");
        }
        if let Some(to_rgb) = self.to_rgb {
            for pixel in out.chunks_exact_mut(count) {
                let colour = matrix::apply(to_rgb, [0, 1, 2].map(|channel| pixel[channel].into()));
                pixel[..3].copy_from_slice(&colour.map(|value| (value as f32).clamp(f32::MIN, f32::MAX)));
            }
        }
        Ok(())
    }
}

fn unpack(kind: SampleType, bytes: &[u8], out: &mut [f32]) {
    fn each<const N: usize>(bytes: &[u8], out: &mut [f32], number: impl Fn([u8; N]) -> f32) {
        for (out, bytes) in out.iter_mut().zip(bytes.as_chunks().0) {
            *out = number(*bytes);
        }
    }
    match kind {
        SampleType::F16 => each(bytes, out, |bytes| f16::from_ne_bytes(bytes).to_f32()),
        SampleType::F32 => each(bytes, out, f32::from_ne_bytes),
        SampleType::U32 => each(bytes, out, |bytes| u32::from_ne_bytes(bytes) as f32),
    }
}

/// Gives each value that is not finite that of the last one that is. Any stand-in that stood out would
/// still spread, through every blur and resize.
fn mend(line: &mut [f32]) {
    let mut last = line.iter().copied().find(|value| value.is_finite());
    for value in line {
        if value.is_finite() {
            last = Some(*value);
        } else {
            *value = last.unwrap_or(if *value == f32::INFINITY { BRIGHTEST } else { 0.0 });
        }
    }
}

impl BlockSource {
    pub fn new(part: &Arc<Part>, level: Level, workspace: &Workspace) -> Self {
        Self {
            part: part.clone(),
            level,
            scratch: ScratchPool::within(workspace.memory, part.block_memory()),
        }
    }
}

impl Source for BlockSource {
    fn block_size(&self) -> Size {
        self.part.block()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let Level { display, data, .. } = self.level;
        let rect = Rect { x: rect.x + display.x, y: rect.y + display.y, ..rect };
        let inside = rect.intersection(data);
        if inside != rect {
            out.fill(0);
        }
        if inside.area() == 0 {
            return Ok(());
        }
        let in_data = |rect: Rect| Rect { x: rect.x - data.x, y: rect.y - data.y, ..rect };
        let blocks = in_data(inside).aligned_to(self.part.block()).tiles(self.part.block());
        let blocks =
            blocks.map(|block| Rect { x: block.x + data.x, y: block.y + data.y, ..block }.intersection(data));
        gather(blocks.collect(), (rect, out), &self.scratch, |block, out| {
            self.part.decode(self.level, in_data(block), bytemuck::cast_slice_mut(out))
        })
    }
}
