//! JPEG files, and the JPEG streams inside TIFF files.

mod baseline;
mod encode;
mod general;
mod read;
mod segment;
mod stream;
mod survey;
mod tables;
mod write;

pub(super) use encode::Compressor;
use encode::MAX_SIDE;
pub(super) use read::rows;
pub(super) use segment::{Segment, marker, read_segments};
pub(super) use stream::Stream;
pub(super) use write::head;

use super::format::{Format, Limits, Reader, Writer};
use super::metadata::Part;
use super::options::WriteOptions;
use crate::base::geometry::Size;

pub(super) static FORMAT: Format = Format {
    name: "JPEG",
    extensions: &["jpg", "jpeg", "jpe", "jfif"],
    reads: "baseline, progressive, arithmetic, lossless; 8 and 12 bits; grey, RGB, CMYK",
    streams: true,
    reader: Some(Reader {
        recognises: |head| head.starts_with(&[0xff, marker::SOI, 0xff]),
        open: read::open,
    }),
    writer: Some(Writer {
        keeps: &[Part::Profile, Part::Resolution, Part::Exif, Part::Xmp, Part::Iptc],
        metadata_room: segment::ROOM - segment::XMP.len(),
        ..Writer::new(limits, write::start)
    }),
};

pub(super) fn limits(options: &WriteOptions) -> Limits {
    let ratio = 0.04 + 0.3 * (f64::from(options.quality_or_default()) / 100.0).powi(12);
    Limits { alpha: false, lossy: true, largest: Size::new(MAX_SIDE, MAX_SIDE), ratio, ..Limits::PLAIN }
}
