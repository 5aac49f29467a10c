//! PNG.

mod chunk;
mod interlace;

mod metadata;

mod read;
mod write;

use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;
use crate::raster::Depth;

pub static FORMAT: Format = Format {
    name: "PNG",
    extensions: &["png"],
    reads: "every colour type and depth, interlaced too; the still picture of an animation",
    streams: true,
    reader: Some(FormatReader { recognises: |head| head.starts_with(chunk::SIGNATURE), open: read::open }),
    writer: Some(FormatWriter {
        holds: |samples, _| write::holds(samples),
        keeps: &[
            MetadataPart::Profile,
            MetadataPart::Resolution,
            MetadataPart::Exif,
            MetadataPart::Xmp,
            MetadataPart::Iptc,
            MetadataPart::Paths,
            MetadataPart::Comments,
            MetadataPart::NamedText,
        ],
        ..FormatWriter::new(
            |_| Capabilities { depths: &[Depth::U8, Depth::U16], ratio: 0.55, ..Capabilities::PLAIN },
            write::start,
        )
    }),
};
