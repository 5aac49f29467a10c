//! Writes a TIFF in one pass: the chunks of all levels as they are ready, and the directories last.

use super::compress::{self, Compressor};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::append::{Appender, OutputFile, Placed};
use crate::codec::file::{Order, grown};
use crate::codec::format::{Encoder, Request};
use crate::codec::ifd::{Directory, Packer, Value, tag};
use crate::codec::metadata::{Exif, Metadata, set_resolution};
use crate::codec::options::{Compression, WriteOptions};
use crate::codec::pool::{Pool, each_piece, piece_rows};
use crate::codec::tiler::{Tile, Tiler};
use crate::raster::{Shape, Sink};

const TILE: usize = 256;

enum Chunking {
    /// Uncompressed strips, whose places are known from the start.
    Plain,
    Strips,
    Tiles(Box<Tiler>),
}

struct TiffEncoder {
    file: OutputFile,
    /// Where the first chunk goes.
    start: usize,
    /// Each chunk notes its level.
    chunks: Appender<usize>,
    chunking: Chunking,
    strip_rows: usize,
    shape: Shape,
    metadata: Metadata,
    options: WriteOptions,
    scratch: Pool<(Compressor, Vec<u8>)>,
}

pub(super) fn start(request: Request) -> Result<Box<dyn Encoder>> {
    let Request { file, shape, metadata, options, workspace, .. } = request;
    let (at, note) = metadata.exif.as_ref().and_then(Exif::pinned).unwrap_or((16, &[]));
    file.write(at, note)?;
    let start = (at + note.len()).next_multiple_of(16);
    let compression = options.compression_or_default();
    let chunking = if options.tiled || options.pyramid {
        let smallest = if options.pyramid { TILE } else { usize::MAX };
        Chunking::Tiles(Box::new(Tiler::new(shape, TILE, 0, smallest, workspace)))
    } else if compression == Compression::None {
        Chunking::Plain
    } else {
        Chunking::Strips
    };
    let strip_rows = piece_rows(shape.row_bytes()).max(if compression == Compression::Jpeg { 16 } else { 1 });
    let (chunks, options) = (Appender::new(file.clone(), start), options.clone());
    Ok(Box::new(TiffEncoder {
        file,
        start,
        chunks,
        chunking,
        strip_rows,
        shape,
        metadata,
        options,
        scratch: Pool::default(),
    }))
}

impl Sink for TiffEncoder {
    fn row_multiple(&self) -> usize {
        match &self.chunking {
            Chunking::Plain => 1,
            Chunking::Strips => self.strip_rows,
            Chunking::Tiles(tiler) => tiler.row_multiple(),
        }
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let row_bytes = self.shape.row_bytes();
        match &self.chunking {
            Chunking::Plain => self.file.write(self.start + top * row_bytes, band),
            Chunking::Tiles(tiler) => tiler.write(top, band, &|tile| self.write_tile(tile)),
            Chunking::Strips => {
                let strips = band.chunks(self.strip_rows * row_bytes).zip(top / self.strip_rows..);
                each_piece(strips, band.len(), |(pixels, number)| {
                    let shape = Shape {
                        size: Size::new(self.shape.size.width, pixels.len() / row_bytes),
                        ..self.shape
                    };
                    let bytes = self
                        .scratch
                        .with(|(compressor, _)| compressor.compress(shape, pixels, &self.options))?;
                    self.chunks.push(number, bytes, 0)
                })
            }
        }
    }
}

impl TiffEncoder {
    fn write_tile(&self, tile: Tile) -> Result<()> {
        let full = Shape { size: Size::new(TILE, TILE), ..tile.shape };
        let bytes = self.scratch.with(|(compressor, padded)| {
            let pixels =
                if tile.shape == full { &*tile.pixels } else { pad(&tile, grown(padded, full.bytes())) };
            compressor.compress(full, pixels, &self.options)
        })?;
        self.chunks.push(tile.number, bytes, tile.level)
    }
}

/// Fills a whole tile by repeating the edges, which compresses well and does not bleed in JPEG.
fn pad<'a>(tile: &Tile, out: &'a mut [u8]) -> &'a [u8] {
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
        let Self { start, chunks, chunking, strip_rows, shape, metadata, options, .. } = *self;
        let (file, mut written) = chunks.finish();
        if let Chunking::Plain = chunking {
            let strip = strip_rows * shape.row_bytes();
            written.end = start + shape.bytes();
            let place = |offset| Placed { offset, length: strip.min(written.end - offset), note: 0 };
            written.pieces = (start..written.end).step_by(strip).map(place).collect();
        }
        let (levels, sizes) = match &chunking {
            Chunking::Tiles(tiler) => {
                (tiler.levels(), [(tag::TILE_WIDTH, TILE), (tag::TILE_HEIGHT, TILE)].to_vec())
            }
            _ => (&[shape.size][..], [(tag::ROWS_PER_STRIP, strip_rows.min(shape.size.height))].to_vec()),
        };
        let [offsets, lengths] = match chunking {
            Chunking::Tiles(_) => [tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS],
            _ => [tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS],
        };
        let mut common = compress::tags(shape.layout, &options);
        common.values.extend(sizes.into_iter().map(|(tag, size)| (tag, Value::long(size))));

        let pack = |big: bool| {
            let (mut packer, mut first) = (Packer::new(Order::NATIVE, big, written.end), None);
            for (level, size) in levels.iter().enumerate() {
                let mut tags = if level == 0 { metadata_tags(&metadata) } else { reduced_tags() };
                tags.values.extend(common.values.clone());
                tags.set(tag::WIDTH, Value::long(size.width));
                tags.set(tag::HEIGHT, Value::long(size.height));
                set_resolution(
                    &mut tags,
                    metadata.dpi.map(|dpi| dpi.map(|each| each / f64::from(1 << level))),
                );
                let own = || written.pieces.iter().filter(|piece| piece.note == level);
                tags.set(offsets, Value::offsets(own().map(|piece| piece.offset), big));
                tags.set(lengths, Value::offsets(own().map(|piece| piece.length), big));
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
    tags.set(tag::SUBFILE_TYPE, Value::long(1));
    tags
}

fn metadata_tags(metadata: &Metadata) -> Directory {
    let mut tags = metadata.exif.as_ref().map(Exif::to_directory).unwrap_or_default();
    tags.values.extend(metadata.icc.as_deref().map(|icc| (tag::ICC, Value::opaque(icc))));
    tags.values.extend(metadata.xmp.as_ref().map(|xmp| (tag::XMP, Value::bytes(xmp.bytes()))));
    tags.values.extend(metadata.geo.iter().flat_map(|geo| geo.tags.values.clone()));
    if let Some(iptc) = &metadata.iptc {
        // By custom the bytes are declared as 32-bit numbers.
        let mut words = vec![0; iptc.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..iptc.len()].copy_from_slice(iptc);
        tags.set(tag::IPTC, Value::longs(&words));
    }
    tags
}
