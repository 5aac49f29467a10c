//! TIFF and BigTIFF. A chunk is a strip or a tile: a piece that is compressed on its own.

mod chunk;
mod colour;
mod compress;
mod fax;
mod old_jpeg;
mod page;
mod predictor;
mod read;
mod scheme;
mod source;
mod subsampled;
mod write;

use super::format::{Format, Limits, Reader, Writer};
use super::jpeg;
use super::metadata::Part;
use super::options::{Compression, WriteOptions};
use crate::base::geometry::Size;
use crate::raster::Depth;

pub(super) static FORMAT: Format = Format {
    name: "TIFF",
    extensions: &["tif", "tiff", "btf"],
    reads: "BigTIFF too; strips, tiles, planes, pages, pyramids; 1 to 64 bits; palette, CMYK, Lab, YCbCr; \
            none, PackBits, LZW, deflate, zstd, LZMA, JPEG, WebP, fax",
    streams: true,
    reader: Some(Reader {
        recognises: |head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]),
        open: read::open,
    }),
    writer: Some(Writer { keeps: Part::ALL, ..Writer::new(limits, write::start) }),
};

fn limits(options: &WriteOptions) -> Limits {
    let plain = Limits { depths: &[Depth::U8, Depth::U16, Depth::F32], ..Limits::PLAIN };
    let limits = match options.compression_or_default() {
        Compression::None => plain,
        Compression::Jpeg if options.tiled || options.pyramid => {
            Limits { largest: plain.largest, ..jpeg::limits(options) }
        }
        Compression::Jpeg => {
            let strip = jpeg::limits(options);
            Limits { largest: Size { width: strip.largest.width, ..plain.largest }, ..strip }
        }
        _ => Limits { ratio: 0.6, ..plain },
    };
    Limits { ratio: limits.ratio * if options.pyramid { 4.0 / 3.0 } else { 1.0 }, ..limits }
}
