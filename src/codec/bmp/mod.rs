//! Windows and OS/2 bitmaps.

mod layout;
mod read;
mod runs;
mod write;

use super::format::{Format, Limits, Reader, Writer};
use super::metadata::Part;

pub(super) static FORMAT: Format = Format {
    name: "BMP",
    extensions: &["bmp", "dib"],
    reads: "1 to 32 bits, bit fields, run lengths; Windows and OS/2 headers",
    streams: true,
    reader: Some(Reader {
        recognises: |head| head.starts_with(b"BM") && head.get(15..18).is_none_or(|high| high == [0; 3]),
        open: read::open,
    }),
    writer: Some(Writer {
        keeps: &[Part::Profile, Part::Resolution],
        // Its sizes have 32 bits, and some room is left for the headers and the profile.
        ..Writer::new(|_| Limits { grey: false, max_bytes: 4080 << 20, ..Limits::PLAIN }, write::start)
    }),
};
