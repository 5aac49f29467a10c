//! Writes a TIFF in one pass: the blocks of all levels as they are ready, and the directories last.

use super::compress::{self, BlockCompressor};
use super::directories::{Directories, Part};
use super::hole_marks::{self, HoleMarks};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::formats::jpeg;
use crate::codec::io::backlog::Backlog;
use crate::codec::io::ordered_writer::{OrderedWriter, WrittenBlock};
use crate::codec::io::output_file::OutputFile;
use crate::codec::io::pool::{ScratchPool, block_rows, compressor_bytes, each_block};
use crate::codec::io::tiler::{TileBlock, Tiler};
use crate::codec::metadata::ifd::{Directory, TagValue, tag};
use crate::codec::metadata::{Exif, Metadata};
use crate::codec::options::{Compression, WriteOptions};
use crate::raster::coded::{CodedSink, Cutting, Piece};
use crate::raster::{Buffer, Shape, Sink};

const TILE: usize = 256;

enum Blocking {
    /// Uncompressed strips, whose places are known from the start.
    Plain,
    Strips,
    Tiles(Box<Tiler>),
}

struct TiffEncoder {
    file: OutputFile,
    /// Where the first block goes.
    start: usize,
    blocks: OrderedWriter<Part>,
    blocking: Blocking,
    strip_rows: usize,
    /// Of the bands that come in.
    shape: Shape,
    holes: Option<HoleMarks>,
    /// For blocks that a device codes, if it may.
    jpeg: Option<jpeg::Compressor>,
    metadata: Metadata,
    options: WriteOptions,
    scratch: ScratchPool<EncoderScratch>,
}

#[derive(Default)]
struct EncoderScratch {
    compressor: BlockCompressor,
    padded: Buffer,
    stored: Buffer,
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let WriteRequest { file, shape, metadata, options, workspace, .. } = request;
    let (at, note) = metadata.exif.as_ref().and_then(Exif::pinned).unwrap_or((16, &[]));
    file.write(at, note)?;
    let start = (at + note.len()).next_multiple_of(16);
    let compression = options.compression_or_default();
    let holes = HoleMarks::new(metadata.holes, shape.layout, options);
    let blocking = if options.tiled || options.pyramid {
        let smallest = if options.pyramid { TILE } else { usize::MAX };
        Blocking::Tiles(Box::new(Tiler::new(shape, TILE, 0, smallest, workspace)))
    } else if compression == Compression::None && holes.is_none() {
        Blocking::Plain
    } else {
        Blocking::Strips
    };
    let strip_rows = block_rows(shape.row_bytes()).max(if compression == Compression::Jpeg { 16 } else { 1 });
    let (block_bytes, backlog) = match blocking {
        Blocking::Tiles(_) => (TILE * TILE * shape.layout.bytes(), Backlog::within(&workspace.share(8))),
        _ => (strip_rows * shape.row_bytes(), Backlog::in_memory()),
    };
    let blocks = OrderedWriter::new(file.clone(), start, backlog);
    Ok(Box::new(TiffEncoder {
        file,
        start,
        blocks,
        blocking,
        strip_rows,
        shape,
        jpeg: (compression == Compression::Jpeg && holes.is_none() && !shape.layout.alpha)
            .then(|| jpeg::Compressor::new(shape.layout, options)),
        holes,
        metadata,
        options: options.clone(),
        scratch: ScratchPool::within(workspace.memory / 4, compressor_bytes(block_bytes)),
    }))
}

impl Sink for TiffEncoder {
    fn row_multiple(&self) -> usize {
        match &self.blocking {
            Blocking::Plain => 1,
            Blocking::Strips => self.strip_rows,
            Blocking::Tiles(tiler) => tiler.row_multiple(),
        }
    }

    fn coded(&self) -> Option<&dyn CodedSink> {
        self.jpeg.as_ref().map(|_| self as &dyn CodedSink)
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let row_bytes = self.shape.row_bytes();
        match &self.blocking {
            Blocking::Plain => self.file.write(self.start + top * row_bytes, band),
            Blocking::Tiles(tiler) => tiler.write(top, band, &|tile| self.write_tile(tile)),
            Blocking::Strips => {
                let strips = band.chunks(self.strip_rows * row_bytes).zip(top / self.strip_rows..);
                each_block(strips, band.len(), |(pixels, number)| self.write_strip(number, pixels))
            }
        }
    }
}

impl CodedSink for TiffEncoder {
    fn cutting(&self) -> Cutting {
        let jpeg = self.jpeg.as_ref().expect("it takes JPEG data");
        match &self.blocking {
            Blocking::Tiles(tiler) => Cutting {
                is_padded: true,
                levels: tiler.levels().len(),
                ..jpeg.cutting(Size::new(TILE, TILE))
            },
            _ => jpeg.cutting(Size::new(self.shape.size.width, self.strip_rows)),
        }
    }

    fn write_coded(&self, piece: &Piece, data: &[u8]) -> Result<()> {
        let mut bytes = vec![0xff, jpeg::marker::SOI];
        self.jpeg.as_ref().expect("it takes JPEG data").write_coded_picture(piece.size, data, &mut bytes);
        let number = match &self.blocking {
            Blocking::Tiles(tiler) => tiler.number(piece.level, piece.column, piece.row),
            _ => piece.row,
        };
        self.blocks.push(number, bytes, Part { level: piece.level as u8, is_mask: false })
    }

    fn write_level(&self, level: usize, rect: Rect, pixels: &[u8]) -> Result<()> {
        let Blocking::Tiles(tiler) = &self.blocking else { unreachable!("only tiles have levels") };
        tiler.add(level, rect, pixels, &|tile| self.write_tile(tile))
    }
}

impl TiffEncoder {
    fn write_strip(&self, number: usize, pixels: &[u8]) -> Result<()> {
        let size = Size::new(self.shape.size.width, pixels.len() / self.shape.row_bytes());
        let shape = Shape { size, ..self.shape };
        self.scratch.with(|EncoderScratch { compressor, stored, .. }| {
            self.write_block(Block { number, level: 0, shape, pixels }, compressor, stored)
        })
    }

    fn write_tile(&self, tile: TileBlock) -> Result<()> {
        let shape = Shape { size: Size::new(TILE, TILE), ..tile.shape };
        self.scratch.with(|EncoderScratch { compressor, padded, stored }| {
            let pixels =
                if tile.shape == shape { tile.pixels } else { pad(&tile, padded.reuse(shape.bytes())) };
            self.write_block(
                Block { number: tile.number, level: tile.level, shape, pixels },
                compressor,
                stored,
            )
        })
    }

    /// A mask's block follows the picture's own.
    fn write_block(&self, block: Block, compressor: &mut BlockCompressor, stored: &mut Buffer) -> Result<()> {
        let Block { number, level, shape, pixels } = block;
        let part = Part { level: level as u8, is_mask: false };
        let Some(holes) = &self.holes else {
            return self.blocks.push(number, compressor.compress(shape, pixels, &self.options)?, part);
        };
        let stored_shape = Shape { layout: holes.stored_layout(shape.layout), ..shape };
        let stored = stored.reuse(stored_shape.bytes());
        holes.store(shape, pixels, level, stored);
        let bytes = compressor.compress(stored_shape, stored, &self.options)?;
        if !holes.has_mask() {
            return self.blocks.push(number, bytes, part);
        }
        self.blocks.push(2 * number, bytes, part)?;
        let mask = compressor.compress_mask(&hole_marks::mask(shape, pixels));
        self.blocks.push(2 * number + 1, mask, Part { is_mask: true, ..part })
    }
}

/// A strip or a padded tile, and its place in the order of the file.
struct Block<'a> {
    number: usize,
    level: usize,
    shape: Shape,
    pixels: &'a [u8],
}

/// Fills a whole tile by repeating the edges, which compresses well and does not bleed in JPEG.
fn pad<'a>(tile: &TileBlock, out: &'a mut [u8]) -> &'a [u8] {
    let pixel = tile.shape.layout.bytes();
    let row_bytes = tile.shape.row_bytes();
    for (y, out) in out.chunks_exact_mut(TILE * pixel).enumerate() {
        out[..row_bytes]
            .copy_from_slice(&tile.pixels[y.min(tile.shape.size.height - 1) * row_bytes..][..row_bytes]);
        // Each copy doubles the run that starts with the last pixel.
        let run = &mut out[row_bytes - pixel..];
        let mut filled = pixel;
        while filled < run.len() {
            run.copy_within(..filled.min(run.len() - filled), filled);
            filled *= 2;
        }
    }
    out
}

impl Encoder for TiffEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        let Self { start, blocks, blocking, strip_rows, mut shape, holes, metadata, options, .. } = *self;
        if let Some(holes) = &holes {
            shape.layout = holes.stored_layout(shape.layout);
        }
        let (file, mut written) = blocks.finish();
        if let Blocking::Plain = blocking {
            written.end = start + shape.bytes();
            for strip in shape.size.rect().tiles(Size::new(shape.size.width, strip_rows)) {
                written.blocks.push(WrittenBlock {
                    length: (strip.height * shape.row_bytes()) as u32,
                    note: Part::default(),
                });
            }
        }
        let mut picture = compress::tags(shape.layout, &options);
        if let Some(nodata) = holes.as_ref().and_then(|holes| holes.nodata) {
            picture.set(tag::NO_DATA, TagValue::ascii(nodata.text().as_bytes()));
        }
        let mask = holes.is_some_and(|holes| holes.has_mask()).then(compress::mask_tags);
        let mut common = Directory::default();
        let levels = if let Blocking::Tiles(tiler) = &blocking {
            common.set(tag::TILE_WIDTH, TagValue::long(TILE));
            common.set(tag::TILE_HEIGHT, TagValue::long(TILE));
            tiler.levels()
        } else {
            common.set(tag::ROWS_PER_STRIP, TagValue::long(strip_rows.min(shape.size.height)));
            &[shape.size]
        };
        let tiled = matches!(blocking, Blocking::Tiles(_));
        let directories =
            Directories { file, start, written, levels, tiled, common, picture, mask, metadata: &metadata };
        // A picture past 4 GiB is a BigTIFF even if it happened to compress well, as users expect.
        directories.write(options.bigtiff || shape.bytes() >= 1 << 32)
    }
}
