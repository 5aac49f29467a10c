//! Compresses one block, and says in tags how it did.

use weezl::BitOrder;

use super::colour::{GREY, RGB, STRAIGHT_ALPHA, YCBCR};
use super::predictor::Predictor;
use crate::base::error::{Error, Kind, Result};
use crate::codec::compress::deflate::{Deflater, ZLIB_HEADER};
use crate::codec::formats::jpeg::{self, marker};
use crate::codec::metadata::ifd::{Directory, TagValue, tag};
use crate::codec::options::{Chroma, Compression, WriteOptions};
use crate::raster::{Buffer, Depth, Layout, Shape};

#[derive(Default)]
pub struct BlockCompressor {
    predicted: Buffer,
    spare: Buffer,
    deflate: Option<Deflater>,
    jpeg: Option<jpeg::Compressor>,
    zstd: Option<zstd::bulk::Compressor<'static>>,
}

fn predictor(depth: Depth) -> Predictor {
    if depth == Depth::F32 { Predictor::Float } else { Predictor::Horizontal }
}

impl BlockCompressor {
    pub fn compress(&mut self, shape: Shape, pixels: &[u8], options: &WriteOptions) -> Result<Vec<u8>> {
        match options.compression_or_default() {
            Compression::None => Ok(pixels.to_vec()),
            Compression::Jpeg => {
                let mut bytes = Vec::with_capacity(pixels.len() / 6);
                bytes.extend([0xff, marker::SOI]);
                self.jpeg
                    .get_or_insert_with(|| jpeg::Compressor::new(shape.layout, options))
                    .write_picture(shape.size, pixels, &mut bytes);
                Ok(bytes)
            }
            Compression::Lzw => {
                let predicted = predict(shape, pixels, self.predicted.reuse(pixels.len()), &mut self.spare);
                let mut encoder = weezl::encode::Encoder::with_tiff_size_switch(BitOrder::Msb, 8);
                encoder
                    .encode(predicted)
                    .map_err(|error| Error::new(Kind::Internal, format!("compression failed ({error})")))
            }
            Compression::Zstd => {
                let predicted = predict(shape, pixels, self.predicted.reuse(pixels.len()), &mut self.spare);
                let zstd = match &mut self.zstd {
                    Some(zstd) => zstd,
                    none => none.insert(zstd::bulk::Compressor::new(3)?),
                };
                Ok(zstd.compress(predicted)?)
            }
            Compression::Deflate => {
                let deflater = self.deflate.get_or_insert_default();
                predict(shape, pixels, deflater.input(pixels.len()), &mut self.spare);
                Ok(zlib_stream(deflater, shape.layout, pixels.len()))
            }
        }
    }

    /// Compresses the bits of a mask, as [`mask_tags`] says.
    pub fn compress_mask(&mut self, bits: &[u8]) -> Vec<u8> {
        let deflater = self.deflate.get_or_insert_default();
        deflater.input(bits.len()).copy_from_slice(bits);
        zlib_stream(deflater, Layout::new(Depth::U8, 1), bits.len())
    }
}

/// A whole stream of the `length` bytes that the deflater has been given.
fn zlib_stream(deflater: &mut Deflater, layout: Layout, length: usize) -> Vec<u8> {
    let checksum = deflater.checksum().to_be_bytes();
    [&ZLIB_HEADER, deflater.compress(layout, length, 0, true), &checksum].concat()
}

fn predict<'a>(shape: Shape, pixels: &[u8], predicted: &'a mut [u8], spare: &mut Buffer) -> &'a [u8] {
    let layout = shape.layout;
    for (row, out) in
        pixels.chunks_exact(shape.row_bytes()).zip(predicted.chunks_exact_mut(shape.row_bytes()))
    {
        predictor(layout.depth).apply(row, layout.channels(), layout.depth.bytes(), out, spare);
    }
    predicted
}

/// The tags that describe the samples and their compression.
pub fn tags(layout: Layout, options: &WriteOptions) -> Directory {
    let mut tags = Directory::default();
    let for_each_sample = |number: usize| TagValue::shorts(&vec![number as u16; layout.channels()]);
    tags.set_short(tag::SAMPLES_PER_PIXEL, layout.channels() as u16);
    tags.set(tag::BITS_PER_SAMPLE, for_each_sample(8 * layout.depth.bytes()));
    tags.set_short(tag::PLANAR_CONFIGURATION, 1);
    tags.set_short(tag::PHOTOMETRIC, if layout.colours == 3 { RGB } else { GREY } as u16);
    if layout.depth == Depth::F32 {
        tags.set(tag::SAMPLE_FORMAT, for_each_sample(3));
    }
    if layout.alpha {
        tags.set_short(tag::EXTRA_SAMPLES, STRAIGHT_ALPHA as u16);
    }
    let compression = options.compression_or_default();
    let (code, predicted) = match compression {
        Compression::None => (1, false),
        Compression::Lzw => (5, true),
        Compression::Jpeg => (7, false),
        Compression::Deflate => (8, true),
        Compression::Zstd => (50000, true),
    };
    tags.set_short(tag::COMPRESSION, code);
    if predicted {
        tags.set_short(tag::PREDICTOR, predictor(layout.depth) as u16);
    }
    if compression == Compression::Jpeg {
        let mut tables = vec![0xff, marker::SOI];
        jpeg::Compressor::new(layout, options).write_tables(&mut tables);
        tables.extend([0xff, marker::EOI]);
        tags.set(tag::JPEG_TABLES, TagValue::opaque(&tables));
    }
    if compression == Compression::Jpeg && layout.colours == 3 {
        let step = if options.chroma_or_default() == Chroma::Halved { 2 } else { 1 };
        tags.set_short(tag::PHOTOMETRIC, YCBCR as u16);
        tags.set(tag::YCBCR_SUBSAMPLING, TagValue::shorts(&[step; 2]));
        tags.set_short(tag::YCBCR_POSITIONING, 1);
        tags.set(tag::REFERENCE_BLACK_WHITE, TagValue::rationals(&[0.0, 255.0, 128.0, 255.0, 128.0, 255.0]));
    }
    tags
}

/// The same for a mask, which is deflated whatever the picture is, as GDAL's are.
pub fn mask_tags() -> Directory {
    const TRANSPARENCY_MASK: u16 = 4;
    let mut tags = Directory::default();
    tags.set_short(tag::SAMPLES_PER_PIXEL, 1);
    tags.set_short(tag::BITS_PER_SAMPLE, 1);
    tags.set_short(tag::PLANAR_CONFIGURATION, 1);
    tags.set_short(tag::PHOTOMETRIC, TRANSPARENCY_MASK);
    tags.set_short(tag::COMPRESSION, 8);
    tags
}
