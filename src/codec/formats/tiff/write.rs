//! Writes a TIFF in one pass: the blocks of all levels as they are ready, and the directories last.

use std::sync::Arc;

use super::cog;
use super::compress::{self, BlockCompressor};
use super::directories::{self, Binding, Part, WrittenPage};
use super::hole_marks::{self, HoleMarks};
use crate::base::control::Control;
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
use crate::codec::samples::mixer::{self, Mixer};
use crate::codec::samples::model::SampleModel;
use crate::raster::coded::{CodedSink, Cutting, Piece};
use crate::raster::{Buffer, Shape, Sink};
use crate::system::Workspace;

const TILE: usize = 256;
const COG_TILE: usize = 512;

enum Blocking {
    /// Uncompressed strips, whose places are known from the start.
    Plain,
    Strips,
    Tiles(Box<Tiler>),
}

/// What becomes of the blocks once all are written.
enum Ending {
    Directories,
    /// They are one page among others.
    Book(Arc<Binding>),
    /// They are in a draft, and this is the output.
    Cog(OutputFile, Arc<Control>),
}

/// What is done to a block's pixels to give the file's samples.
enum Storing {
    AsTheyAre,
    Holes(HoleMarks),
    /// Grey becomes black or white.
    Threshold,
    /// The last sample becomes the mask.
    Unmask,
}

struct TiffEncoder {
    file: OutputFile,
    /// Where the first block goes.
    start: usize,
    blocks: OrderedWriter<Part>,
    blocking: Blocking,
    /// The size of a tile, or of a strip.
    block: Size,
    /// Of the bands that come in.
    shape: Shape,
    storing: Storing,
    /// Of the file.
    samples: SampleModel,
    /// For blocks that a device codes, if it may.
    jpeg: Option<jpeg::Compressor>,
    metadata: Metadata,
    options: WriteOptions,
    ending: Ending,
    scratch: ScratchPool<EncoderScratch>,
}

#[derive(Default)]
struct EncoderScratch {
    compressor: BlockCompressor,
    padded: Buffer,
    stored: Buffer,
}

/// Starts a file of one page, or the next page of a book.
pub(in crate::codec) fn start_page(
    request: WriteRequest,
    book: Option<Arc<Binding>>,
) -> Result<Box<dyn Encoder>> {
    let WriteRequest { mut file, shape, metadata, options, workspace, .. } = request;
    let (at, note) = metadata.exif.as_ref().and_then(Exif::pinned).unwrap_or((16, &[]));
    file.write(at, note)?;
    let start = book.as_ref().and_then(|book| book.end()).unwrap_or(at + note.len()).next_multiple_of(16);
    let ending = match book {
        Some(book) => Ending::Book(book),
        None if options.cog => Ending::Cog(
            std::mem::replace(&mut file, OutputFile::draft(workspace)?),
            workspace.control.clone(),
        ),
        None => Ending::Directories,
    };
    let compression = options.compression_or_default();
    let (storing, samples) = storing(shape, &metadata, options);
    let is_plain = matches!(storing, Storing::AsTheyAre) && samples.bits == 8 * samples.sample_bytes();
    let strip_rows = block_rows(shape.row_bytes()).max(if compression == Compression::Jpeg { 16 } else { 1 });
    let (mut block, mut backlog) = (Size::new(shape.size.width, strip_rows), Backlog::in_memory());
    let blocking = if options.is_tiled() {
        let side = options.tile_size.unwrap_or(if options.cog { COG_TILE } else { TILE });
        (block, backlog) = (Size::new(side, side), Backlog::within(&Tiler::room(workspace).share(8)));
        Blocking::Tiles(Box::new(tiler(shape, side, options, workspace)))
    } else if compression == Compression::None && is_plain {
        Blocking::Plain
    } else {
        Blocking::Strips
    };
    Ok(Box::new(TiffEncoder {
        blocks: OrderedWriter::new(file.clone(), start, backlog),
        file,
        start,
        blocking,
        block,
        shape,
        jpeg: (compression == Compression::Jpeg && is_plain && !shape.layout.alpha)
            .then(|| jpeg::Compressor::new(shape.layout, options)),
        storing,
        samples,
        metadata,
        options: options.clone(),
        ending,
        scratch: ScratchPool::within(
            workspace.memory / 4,
            compressor_bytes(block.area() * shape.layout.bytes()),
        ),
    }))
}

fn storing(shape: Shape, metadata: &Metadata, options: &WriteOptions) -> (Storing, SampleModel) {
    if let Some(samples) = options.samples.as_deref() {
        (if samples.has_mask { Storing::Unmask } else { Storing::AsTheyAre }, samples.clone())
    } else if options.is_bilevel() {
        (Storing::Threshold, SampleModel::bilevel())
    } else if let Some(holes) = HoleMarks::new(metadata.holes, shape.layout, options) {
        let samples = SampleModel {
            nodata: holes.nodata.map(|nodata| nodata.text()),
            has_mask: holes.has_mask(),
            ..SampleModel::of_layout(holes.stored_layout(shape.layout))
        };
        (Storing::Holes(holes), samples)
    } else {
        (Storing::AsTheyAre, SampleModel::of_layout(shape.layout))
    }
}

fn tiler(shape: Shape, side: usize, options: &WriteOptions, workspace: &Workspace) -> Tiler {
    let tiler = Tiler::new(shape, side, 0, if options.has_pyramid() { side } else { usize::MAX }, workspace);
    let Some(samples) = &options.samples else { return tiler };
    let mixer = (!samples.may_be_classes()).then(|| Mixer::new(samples));
    tiler.halving_by(Box::new(move |shape, pixels, stride, out| {
        mixer::halve(mixer.as_ref(), shape, pixels, stride, out)
    }))
}

impl Sink for TiffEncoder {
    fn row_multiple(&self) -> usize {
        match &self.blocking {
            Blocking::Plain => 1,
            Blocking::Strips => self.block.height,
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
                let strips = band.chunks(self.block.height * row_bytes).zip(top / self.block.height..);
                each_block(strips, band.len(), |(pixels, number)| self.write_strip(number, pixels))
            }
        }
    }
}

impl CodedSink for TiffEncoder {
    fn cutting(&self) -> Cutting {
        let jpeg = self.jpeg.as_ref().expect("it takes JPEG data");
        match &self.blocking {
            Blocking::Tiles(tiler) => {
                Cutting { is_padded: true, levels: tiler.levels().len(), ..jpeg.cutting(self.block) }
            }
            _ => jpeg.cutting(self.block),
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
        let shape = Shape { size: self.block, ..tile.shape };
        self.scratch.with(|EncoderScratch { compressor, padded, stored }| {
            let pixels = if tile.shape == shape {
                tile.pixels
            } else {
                pad(&tile, shape, padded.reuse(shape.bytes()))
            };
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
        let (part, own_bytes) =
            (Part { level: level as u8, is_mask: false }, self.samples.samples * self.samples.sample_bytes());
        let mut samples = pixels;
        if !matches!(self.storing, Storing::AsTheyAre) {
            let stored = stored.reuse(shape.size.area() * own_bytes);
            match &self.storing {
                Storing::Holes(holes) => holes.store(shape, pixels, level, stored),
                Storing::Threshold => {
                    stored.iter_mut().zip(pixels).for_each(|(bit, &grey)| *bit = u8::from(grey < 128))
                }
                _ => {
                    for (out, pixel) in
                        stored.chunks_exact_mut(own_bytes).zip(pixels.chunks_exact(shape.layout.bytes()))
                    {
                        out.copy_from_slice(&pixel[..own_bytes]);
                    }
                }
            }
            samples = stored;
        }
        let bytes = compressor.compress(&self.samples, shape.size, samples, &self.options)?;
        if !self.samples.has_mask {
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
fn pad<'a>(tile: &TileBlock, whole: Shape, out: &'a mut [u8]) -> &'a [u8] {
    let pixel = tile.shape.layout.bytes();
    let row_bytes = tile.shape.row_bytes();
    for (y, out) in out.chunks_exact_mut(whole.row_bytes()).enumerate() {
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
        let Self { start, blocks, blocking, block, shape, samples, metadata, options, ending, .. } = *self;
        let (file, mut written) = blocks.finish();
        if let Blocking::Plain = blocking {
            written.end = start + shape.bytes();
            for strip in shape.size.rect().tiles(block) {
                written.blocks.push(WrittenBlock {
                    length: (strip.height * shape.row_bytes()) as u32,
                    note: Part::default(),
                });
            }
        }
        let mut common = Directory::default();
        let levels = if let Blocking::Tiles(tiler) = &blocking {
            common.set(tag::TILE_WIDTH, TagValue::long(block.width));
            common.set(tag::TILE_HEIGHT, TagValue::long(block.height));
            tiler.levels().to_vec()
        } else {
            common.set(tag::ROWS_PER_STRIP, TagValue::long(block.height.min(shape.size.height)));
            vec![shape.size]
        };
        let page = WrittenPage {
            start,
            written,
            levels,
            tiled: matches!(blocking, Blocking::Tiles(_)),
            common,
            picture: compress::tags(&samples, &options),
            mask: samples.has_mask.then(compress::mask_tags),
            metadata,
            // A picture past 4 GiB is a BigTIFF even if it happened to compress well, as users expect.
            big: options.bigtiff || shape.size.area() * samples.samples * samples.bits / 8 >= 1 << 32,
        };
        match ending {
            Ending::Directories => directories::write(&file, &[page], false),
            Ending::Book(book) => {
                book.push(page);
                Ok(())
            }
            Ending::Cog(output, control) => cog::write(&output, &file, &page, &control),
        }
    }
}
