//! Writes a TIFF in one pass: the blocks of all levels as they are ready, and the directories last.

use super::compress::{self, BlockCompressor};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::input_file::grown;
use crate::codec::io::ordered_writer::{OrderedWriter, Placed};
use crate::codec::io::output_file::OutputFile;
use crate::codec::io::pool::{ScratchPool, block_rows, each_block};
use crate::codec::io::tiler::{TileBlock, Tiler};
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::metadata::{Exif, Metadata, set_resolution};
use crate::codec::options::{Compression, WriteOptions};
use crate::raster::{Shape, Sink};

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
    /// Each block notes its level.
    blocks: OrderedWriter<usize>,
    blocking: Blocking,
    strip_rows: usize,
    shape: Shape,
    metadata: Metadata,
    options: WriteOptions,
    scratch: ScratchPool<(BlockCompressor, Vec<u8>)>,
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let WriteRequest { file, shape, metadata, options, workspace, .. } = request;
    let (at, note) = metadata.exif.as_ref().and_then(Exif::pinned).unwrap_or((16, &[]));
    file.write(at, note)?;
    let start = (at + note.len()).next_multiple_of(16);
    let compression = options.compression_or_default();
    let blocking = if options.tiled || options.pyramid {
        let smallest = if options.pyramid { TILE } else { usize::MAX };
        Blocking::Tiles(Box::new(Tiler::new(shape, TILE, 0, smallest, workspace)))
    } else if compression == Compression::None {
        Blocking::Plain
    } else {
        Blocking::Strips
    };
    let strip_rows = block_rows(shape.row_bytes()).max(if compression == Compression::Jpeg { 16 } else { 1 });
    let (blocks, options) = (OrderedWriter::new(file.clone(), start), options.clone());
    Ok(Box::new(TiffEncoder {
        file,
        start,
        blocks,
        blocking,
        strip_rows,
        shape,
        metadata,
        options,
        scratch: ScratchPool::default(),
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

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let row_bytes = self.shape.row_bytes();
        match &self.blocking {
            Blocking::Plain => self.file.write(self.start + top * row_bytes, band),
            Blocking::Tiles(tiler) => tiler.write(top, band, &|tile| self.write_tile(tile)),
            Blocking::Strips => {
                let strips = band.chunks(self.strip_rows * row_bytes).zip(top / self.strip_rows..);
                each_block(strips, band.len(), |(pixels, number)| {
                    let shape = Shape {
                        size: Size::new(self.shape.size.width, pixels.len() / row_bytes),
                        ..self.shape
                    };
                    let bytes = self
                        .scratch
                        .with(|(compressor, _)| compressor.compress(shape, pixels, &self.options))?;
                    self.blocks.push(number, bytes, 0)
                })
            }
        }
    }
}

impl TiffEncoder {
    fn write_tile(&self, tile: TileBlock) -> Result<()> {
        let full = Shape { size: Size::new(TILE, TILE), ..tile.shape };
        let bytes = self.scratch.with(|(compressor, padded)| {
            let pixels =
                if tile.shape == full { &*tile.pixels } else { pad(&tile, grown(padded, full.bytes())) };
            compressor.compress(full, pixels, &self.options)
        })?;
        self.blocks.push(tile.number, bytes, tile.level)
    }
}

/// Fills a whole tile by repeating the edges, which compresses well and does not bleed in JPEG.
fn pad<'a>(tile: &TileBlock, out: &'a mut [u8]) -> &'a [u8] {
    let (pixel, row_bytes) = (tile.shape.layout.bytes(), tile.shape.row_bytes());
    for (y, out) in out.chunks_exact_mut(TILE * pixel).enumerate() {
        let row = &tile.pixels[y.min(tile.shape.size.height - 1) * row_bytes..][..row_bytes];
        out[..row_bytes].copy_from_slice(row);
        out[row_bytes..]
            .chunks_exact_mut(pixel)
            .for_each(|out| out.copy_from_slice(&row[row_bytes - pixel..]));
    }
    out
}

impl Encoder for TiffEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        let Self { start, blocks, blocking, strip_rows, shape, metadata, options, .. } = *self;
        let (file, mut written) = blocks.finish();
        if let Blocking::Plain = blocking {
            let strip = strip_rows * shape.row_bytes();
            written.end = start + shape.bytes();
            let place = |offset| Placed { offset, length: strip.min(written.end - offset), note: 0 };
            written.blocks = (start..written.end).step_by(strip).map(place).collect();
        }
        let (levels, sizes) = match &blocking {
            Blocking::Tiles(tiler) => {
                (tiler.levels(), [(tag::TILE_WIDTH, TILE), (tag::TILE_HEIGHT, TILE)].to_vec())
            }
            _ => (&[shape.size][..], [(tag::ROWS_PER_STRIP, strip_rows.min(shape.size.height))].to_vec()),
        };
        let [offsets, lengths] = match blocking {
            Blocking::Tiles(_) => [tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS],
            _ => [tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS],
        };
        let mut common = compress::tags(shape.layout, &options);
        common.values.extend(sizes.into_iter().map(|(tag, size)| (tag, TagValue::long(size))));

        let pack = |big: bool| {
            let (mut packer, mut first) = (Packer::new(ByteOrder::NATIVE, big, written.end), None);
            for (level, size) in levels.iter().enumerate() {
                let mut tags = if level == 0 { metadata_tags(&metadata) } else { reduced_tags() };
                tags.values.extend(common.values.clone());
                tags.set(tag::WIDTH, TagValue::long(size.width));
                tags.set(tag::HEIGHT, TagValue::long(size.height));
                set_resolution(
                    &mut tags,
                    metadata.dpi.map(|dpi| dpi.map(|each| each / f64::from(1 << level))),
                );
                let own = || written.blocks.iter().filter(|block| block.note == level);
                tags.set(offsets, TagValue::offsets(own().map(|block| block.offset), big));
                tags.set(lengths, TagValue::offsets(own().map(|block| block.length), big));
                first.get_or_insert(packer.push(&tags));
            }
            (packer.header(first.unwrap_or(0)), packer.into_bytes())
        };
        // A picture past 4 GiB is a BigTIFF even if it happened to compress well, as users expect.
        let classic = (!options.bigtiff && shape.bytes() < 1 << 32).then(|| pack(false));
        let (header, directories) =
            classic.filter(|(_, tail)| written.end + tail.len() < 1 << 32).unwrap_or_else(|| pack(true));
        file.write(written.end, &directories)?;
        file.write(0, &header)
    }
}

fn reduced_tags() -> Directory {
    let mut tags = Directory::default();
    tags.set(tag::SUBFILE_TYPE, TagValue::long(1));
    tags
}

fn metadata_tags(metadata: &Metadata) -> Directory {
    let mut tags = metadata.exif.as_ref().map(Exif::to_directory).unwrap_or_default();
    tags.values.extend(metadata.icc.as_deref().map(|icc| (tag::ICC, TagValue::opaque(icc))));
    tags.values.extend(metadata.xmp.as_ref().map(|xmp| (tag::XMP, TagValue::bytes(xmp.bytes()))));
    tags.values.extend(metadata.geo.iter().flat_map(|geo| geo.tags.values.clone()));
    if let Some(iptc) = &metadata.iptc {
        // By custom the bytes are declared as 32-bit numbers.
        let mut words = vec![0; iptc.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..iptc.len()].copy_from_slice(iptc);
        tags.set(tag::IPTC, TagValue::longs(&words));
    }
    tags
}
