//! PNG.

mod chunk;
mod interlace;
mod metadata;
mod read;
mod write;

use super::format::{Format, Limits, Reader, Writer};
use super::metadata::Part;
use crate::raster::Depth;

pub(super) static FORMAT: Format = Format {
    name: "PNG",
    extensions: &["png"],
    reads: "every colour type and depth, interlaced too; the still picture of an animation",
    streams: true,
    reader: Some(Reader { recognises: |head| head.starts_with(chunk::SIGNATURE), open: read::open }),
    writer: Some(Writer {
        keeps: &[Part::Profile, Part::Resolution, Part::Exif, Part::Xmp, Part::Iptc],
        ..Writer::new(
            |_| Limits { depths: &[Depth::U8, Depth::U16], ratio: 0.55, ..Limits::PLAIN },
            write::start,
        )
    }),
};
