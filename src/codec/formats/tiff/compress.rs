//! Compresses one block, and says in tags how it did.

use weezl::BitOrder;

use super::colour::YCBCR;
use super::predictor::Predictor;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::compress::deflate::{Deflater, ZLIB_HEADER};
use crate::codec::formats::jpeg::{self, marker};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::{Directory, TagValue, tag};
use crate::codec::options::{Chroma, Compression, WriteOptions};
use crate::codec::samples::encoding::SampleFormat;
use crate::codec::samples::model::{Meaning, SampleModel};
use crate::raster::{Buffer, Depth, Layout};

#[derive(Default)]
pub struct BlockCompressor {
    packed: Vec<u8>,
    predicted: Buffer,
    spare: Buffer,
    deflate: Option<Deflater>,
    jpeg: Option<jpeg::Compressor>,
    zstd: Option<zstd::bulk::Compressor<'static>>,
}

fn predictor(model: &SampleModel) -> Predictor {
    match (model.format, model.bits) {
        // Differences between classes are no smaller than the classes.
        _ if matches!(model.meaning, Meaning::Palette(_)) => Predictor::None,
        (SampleFormat::Float, 16 | 32 | 64) => Predictor::Float,
        (SampleFormat::Unsigned | SampleFormat::Signed, 8 | 16 | 32) => Predictor::Horizontal,
        _ => Predictor::None,
    }
}

fn jpeg_compressor(model: &SampleModel, options: &WriteOptions) -> jpeg::Compressor {
    jpeg::Compressor::new(Layout::new(Depth::U8, model.samples), options)
}

impl BlockCompressor {
    /// `pixels` have the model's samples, and no mask.
    pub fn compress(
        &mut self,
        model: &SampleModel,
        size: Size,
        pixels: &[u8],
        options: &WriteOptions,
    ) -> Result<Vec<u8>> {
        let compression = options.compression_or_default();
        let (mut rows, mut unit) = (pixels, model.samples * model.sample_bytes());
        if model.bits != 8 * model.sample_bytes() && compression != Compression::Group4 {
            self.packed.clear();
            for row in pixels.chunks_exact(size.width * unit) {
                model.encoding(ByteOrder::NATIVE).pack(row, &mut self.packed);
            }
            (rows, unit) = (&self.packed, 1);
        }
        let mut predict = |out: &mut [u8]| {
            let length = rows.len() / size.height;
            for (row, out) in rows.chunks_exact(length).zip(out.chunks_exact_mut(length)) {
                predictor(model).apply(row, model.samples, model.sample_bytes(), out, &mut self.spare);
            }
        };
        match compression {
            Compression::None => Ok(rows.to_vec()),
            Compression::Group4 => Ok(group_4(size.width, pixels)),
            Compression::Jpeg => {
                let mut bytes = Vec::with_capacity(pixels.len() / 6);
                bytes.extend([0xff, marker::SOI]);
                self.jpeg
                    .get_or_insert_with(|| jpeg_compressor(model, options))
                    .write_picture(size, pixels, &mut bytes);
                Ok(bytes)
            }
            Compression::Lzw => {
                predict(self.predicted.reuse(rows.len()));
                let mut encoder = weezl::encode::Encoder::with_tiff_size_switch(BitOrder::Msb, 8);
                encoder
                    .encode(&self.predicted)
                    .map_err(|error| Error::new(Kind::Internal, format!("compression failed ({error})")))
            }
            Compression::Zstd => {
                predict(self.predicted.reuse(rows.len()));
                let zstd = match &mut self.zstd {
                    Some(zstd) => zstd,
                    none => none.insert(zstd::bulk::Compressor::new(3)?),
                };
                Ok(zstd.compress(&self.predicted)?)
            }
            Compression::Deflate => {
                let deflater = self.deflate.get_or_insert_default();
                predict(deflater.input(rows.len()));
                Ok(zlib_stream(deflater, Layout::opaque(unit), rows.len()))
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

/// Each byte of `pixels` is one bit.
fn group_4(width: usize, pixels: &[u8]) -> Vec<u8> {
    let mut encoder = fax::encoder::Encoder::new(fax::VecWriter::new());
    for row in pixels.chunks_exact(width) {
        let colours = row.iter().map(|&bit| if bit == 0 { fax::Color::White } else { fax::Color::Black });
        let Ok(()) = encoder.encode_line(colours, width as u16);
    }
    let Ok(bits) = encoder.finish();
    bits.finish()
}

/// The tags that say what the samples are.
fn sample_tags(model: &SampleModel) -> Directory {
    let mut tags = Directory::default();
    let for_each_sample = |number: usize| TagValue::shorts(&vec![number as u16; model.samples]);
    tags.set_short(tag::SAMPLES_PER_PIXEL, model.samples as u16);
    tags.set(tag::BITS_PER_SAMPLE, for_each_sample(model.bits));
    tags.set_short(tag::PLANAR_CONFIGURATION, 1);
    let photometric = match &model.meaning {
        Meaning::InvertedGrey => 0,
        Meaning::Grey => 1,
        Meaning::Rgb => 2,
        Meaning::Palette(colours) => {
            let planes = (0..3).flat_map(|channel| colours.iter().map(move |colour| colour[channel]));
            tags.set(tag::COLOUR_MAP, TagValue::shorts(&Vec::from_iter(planes)));
            3
        }
        Meaning::Cmyk(_) => {
            tags.set_short(tag::INK_SET, 1);
            5
        }
        Meaning::Lab { signed } if *signed || model.format == SampleFormat::Signed => 8,
        Meaning::Lab { .. } => 9,
    };
    tags.set_short(tag::PHOTOMETRIC, photometric);
    match model.format {
        SampleFormat::Unsigned => {}
        SampleFormat::Signed => tags.set(tag::SAMPLE_FORMAT, for_each_sample(2)),
        SampleFormat::Float => tags.set(tag::SAMPLE_FORMAT, for_each_sample(3)),
    }
    let mut extras = model.extras.clone();
    extras.resize(model.samples - model.colours(), 0);
    if !extras.is_empty() {
        tags.set(tag::EXTRA_SAMPLES, TagValue::shorts(&extras));
    }
    if let Some(nodata) = &model.nodata {
        tags.set(tag::NO_DATA, TagValue::ascii(nodata.as_bytes()));
    }
    tags
}

/// The tags that describe the samples and their compression.
pub fn tags(model: &SampleModel, options: &WriteOptions) -> Directory {
    let mut tags = sample_tags(model);
    let compression = options.compression_or_default();
    let (code, predicted) = match compression {
        Compression::None => (1, false),
        Compression::Group4 => (4, false),
        Compression::Lzw => (5, true),
        Compression::Jpeg => (7, false),
        Compression::Deflate => (8, true),
        Compression::Zstd => (50000, true),
    };
    tags.set_short(tag::COMPRESSION, code);
    if predicted && predictor(model) != Predictor::None {
        tags.set_short(tag::PREDICTOR, predictor(model) as u16);
    }
    if compression == Compression::Jpeg {
        let mut tables = vec![0xff, marker::SOI];
        jpeg_compressor(model, options).write_tables(&mut tables);
        tables.extend([0xff, marker::EOI]);
        tags.set(tag::JPEG_TABLES, TagValue::opaque(&tables));
    }
    if compression == Compression::Jpeg && model.samples == 3 {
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
