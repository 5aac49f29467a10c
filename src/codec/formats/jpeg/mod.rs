//! JPEG files, and the JPEG streams inside TIFF files.

mod segment;
mod tables;

mod encode;
mod metadata;

mod stream;

mod survey;
mod write;

mod decode;
mod general;

mod read;

pub use decode::Frame;
pub use encode::Compressor;
use encode::MAX_SIDE;
pub use metadata::head;
pub use read::rows;
pub use segment::{Segment, marker, read_segments};
pub use stream::Stream;

use crate::base::geometry::Size;
use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;
use crate::codec::options::WriteOptions;
use crate::codec::samples::model::Meaning;

pub static FORMAT: Format = Format {
    name: "JPEG",
    extensions: &["jpg", "jpeg", "jpe", "jfif"],
    reads: "baseline, progressive, arithmetic, lossless; 8 and 12 bits; grey, RGB, CMYK",
    streams: true,
    reader: Some(FormatReader {
        recognises: |head| head.starts_with(&[0xff, marker::SOI, 0xff]),
        open: read::open,
    }),
    writer: Some(FormatWriter {
        holds: |samples, _| {
            matches!(samples.meaning, Meaning::Cmyk(_))
                && (samples.samples, samples.bits) == (4, 8)
                && !samples.has_holes()
        },
        keeps: &[
            MetadataPart::Profile,
            MetadataPart::Resolution,
            MetadataPart::Exif,
            MetadataPart::Xmp,
            MetadataPart::Iptc,
            MetadataPart::Paths,
            MetadataPart::Comments,
        ],
        metadata_room: metadata::PACKET_ROOM,
        ..FormatWriter::new(capabilities, write::start)
    }),
};

pub fn capabilities(options: &WriteOptions) -> Capabilities {
    let ratio = 0.04 + 0.3 * (f64::from(options.quality_or_default()) / 100.0).powi(12);
    Capabilities {
        alpha: false,
        lossy: true,
        is_jpeg: true,
        largest: Size::new(MAX_SIDE, MAX_SIDE),
        ratio,
        ..Capabilities::PLAIN
    }
}
