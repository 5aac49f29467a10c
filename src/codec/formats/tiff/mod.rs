//! TIFF and BigTIFF. A block is a strip or a tile, and is compressed on its own.

mod block_table;
mod metadata;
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

mod decompress;
mod directories;
mod map;

mod coded_tiles;

mod source;
mod write;

mod holes;
mod infrared;

mod read;

use super::jpeg;
use crate::base::geometry::Size;
use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;
use crate::codec::options::{Compression, WriteOptions};
use crate::raster::Depth;

pub static FORMAT: Format = Format {
    name: "TIFF",
    extensions: &["tif", "tiff", "btf"],
    reads: "BigTIFF too; strips, tiles, planes, pages, pyramids; 1 to 64 bits; palette, CMYK, Lab, YCbCr; \
            none, PackBits, LZW, deflate, zstd, LZMA, JPEG, WebP, fax",
    streams: true,
    reader: Some(FormatReader {
        recognises: |head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]),
        open: read::open,
    }),
    writer: Some(FormatWriter {
        keeps: &[
            MetadataPart::Profile,
            MetadataPart::Resolution,
            MetadataPart::Exif,
            MetadataPart::Xmp,
            MetadataPart::Iptc,
            MetadataPart::Paths,
            MetadataPart::Geo,
        ],
        ..FormatWriter::new(capabilities, write::start)
    }),
};

fn capabilities(options: &WriteOptions) -> Capabilities {
    let plain = Capabilities { depths: &[Depth::U8, Depth::U16, Depth::F32], ..Capabilities::PLAIN };
    let capabilities = match options.compression_or_default() {
        Compression::None => plain,
        Compression::Jpeg if options.tiled || options.pyramid => {
            Capabilities { largest: plain.largest, ..jpeg::capabilities(options) }
        }
        Compression::Jpeg => {
            let strip = jpeg::capabilities(options);
            Capabilities { largest: Size { width: strip.largest.width, ..plain.largest }, ..strip }
        }
        _ => Capabilities { ratio: 0.6, ..plain },
    };
    Capabilities { ratio: capabilities.ratio * if options.pyramid { 4.0 / 3.0 } else { 1.0 }, ..capabilities }
}
