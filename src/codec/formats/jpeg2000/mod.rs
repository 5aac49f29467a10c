//! JPEG 2000. The boxes and the layout of the codestream are read and written here, and OpenJPEG is
//! given one tile at a time. So tiles run side by side, and no cost depends on how many there are.

#[cfg(feature = "jpeg2000")]
mod boxes;
#[cfg(feature = "jpeg2000")]
mod header;

#[cfg(feature = "jpeg2000")]
mod codestream;
#[cfg(feature = "jpeg2000")]
mod metadata;
#[cfg(feature = "jpeg2000")]
#[allow(unsafe_code)]
mod openjpeg;

#[cfg(feature = "jpeg2000")]
mod channels;
#[cfg(feature = "jpeg2000")]
mod tile;

#[cfg(feature = "jpeg2000")]
mod source;
#[cfg(feature = "jpeg2000")]
mod write;

#[cfg(feature = "jpeg2000")]
mod read;

#[cfg(feature = "jpeg2000")]
pub use read::decode_block;

use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;
use crate::codec::options::WriteOptions;
use crate::raster::Depth;

pub static FORMAT: Format = Format {
    name: "JPEG 2000",
    extensions: &["jp2", "j2k", "j2c", "jpc", "jph", "jhc", "jpx", "jpf"],
    reads: "by tile, region and level; HTJ2K and bare codestreams too; 1 to 16 bits; palette, sYCC, CMYK",
    streams: true,
    reader: Some(FormatReader {
        recognises: |head| {
            head.starts_with(b"\0\0\0\x0cjP  \r\n\x87\n") || head.starts_with(&[0xff, 0x4f, 0xff, 0x51])
        },
        #[cfg(feature = "jpeg2000")]
        open: read::open,
        #[cfg(not(feature = "jpeg2000"))]
        open: |_, _| Err(crate::codec::errors::left_out("jpeg2000")),
    }),
    writer: Some(FormatWriter {
        written_extensions: 1,
        keeps: &[
            MetadataPart::Profile,
            MetadataPart::Resolution,
            MetadataPart::Exif,
            MetadataPart::Xmp,
            MetadataPart::Iptc,
            MetadataPart::Geo,
        ],
        #[cfg(feature = "jpeg2000")]
        start: write::start,
        ..FormatWriter::new(capabilities, |_| Err(crate::codec::errors::left_out("jpeg2000")))
    }),
};

#[cfg(not(feature = "jpeg2000"))]
pub fn decode_block<File, Size>(
    _: File,
    _: std::ops::Range<usize>,
    _: Size,
    _: (usize, usize),
) -> crate::base::error::Result<(Vec<u8>, Size)> {
    Err(crate::codec::errors::left_out("jpeg2000"))
}

fn capabilities(options: &WriteOptions) -> Capabilities {
    let quality = f64::from(options.quality.unwrap_or(100)) / 100.0;
    Capabilities {
        depths: &[Depth::U8, Depth::U16],
        lossy: true,
        lossless_quality: Some(100),
        default_quality: 100,
        ratio: if quality < 1.0 { 0.01 + 0.15 * quality.powi(8) } else { 0.45 },
        ..Capabilities::PLAIN
    }
}
