//! TIFF and BigTIFF. A block is a strip or a tile, and is compressed on its own.

mod block_table;
mod metadata;
mod ndpi;
mod old_jpeg;
mod predictor;
mod scanner;
mod scheme;
mod slide;
mod subsampled;

mod colour;
mod fax;
mod hole_marks;

mod compress;
mod page;

mod contents;
mod decompress;
mod directories;
mod map;

mod coded_tiles;
mod cog;

mod source;
mod write;

mod as_stored;
mod holes;
mod infrared;

mod read;

pub(in crate::codec) use directories::Binding;
pub(in crate::codec) use write::start_page;

use super::jpeg;
use crate::base::geometry::Size;
use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;
use crate::codec::options::{Compression, WriteOptions};
use crate::raster::Depth;

pub static FORMAT: Format = Format {
    name: "TIFF",
    extensions: &["tif", "tiff", "btf", "svs", "ndpi"],
    reads: "BigTIFF too; strips, tiles, planes, pages, pyramids; SVS, NDPI and OME slides; 1 to 64 bits; palette, CMYK, Lab, YCbCr; \
            none, PackBits, LZW, deflate, zstd, LZMA, JPEG, JPEG 2000, WebP, fax",
    streams: true,
    reader: Some(FormatReader {
        recognises: |head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]),
        open: read::open,
    }),
    writer: Some(FormatWriter {
        written_extensions: 3,
        holds: |samples, options| match options.compression {
            Some(Compression::Jpeg) => false,
            Some(Compression::Group4) => samples.is_bilevel(),
            _ => !samples.has_clear_entries(),
        },
        suits_maps: true,
        keeps: &[
            MetadataPart::Profile,
            MetadataPart::Resolution,
            MetadataPart::Exif,
            MetadataPart::Xmp,
            MetadataPart::Iptc,
            MetadataPart::Paths,
            MetadataPart::Geo,
        ],
        ..FormatWriter::new(capabilities, |request| start_page(request, None))
    }),
};

fn capabilities(options: &WriteOptions) -> Capabilities {
    let plain = Capabilities { depths: &[Depth::U8, Depth::U16, Depth::F32], ..Capabilities::PLAIN };
    let capabilities = match options.compression_or_default() {
        compression if options.is_bilevel() || compression == Compression::Group4 => {
            // The encoder counts a row's pixels in 16 bits.
            let is_narrow = compression == Compression::Group4 && !options.is_tiled();
            let largest = Size {
                width: if is_narrow { u16::MAX.into() } else { plain.largest.width },
                ..plain.largest
            };
            Capabilities { colour: false, alpha: false, largest, ratio: 0.02, ..Capabilities::PLAIN }
        }
        Compression::None => plain,
        Compression::Jpeg if options.is_tiled() => {
            Capabilities { largest: plain.largest, ..jpeg::capabilities(options) }
        }
        Compression::Jpeg => {
            let strip = jpeg::capabilities(options);
            Capabilities { largest: Size { width: strip.largest.width, ..plain.largest }, ..strip }
        }
        _ => Capabilities { ratio: 0.6, ..plain },
    };
    Capabilities {
        ratio: capabilities.ratio * if options.has_pyramid() { 4.0 / 3.0 } else { 1.0 },
        ..capabilities
    }
}
