//! Windows and OS/2 bitmaps.

mod layout;
mod runs;

mod read;
mod write;

use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;

pub static FORMAT: Format = Format {
    name: "BMP",
    extensions: &["bmp", "dib"],
    reads: "1 to 32 bits, bit fields, run lengths; Windows and OS/2 headers, or no file header",
    streams: true,
    reader: Some(FormatReader { recognises: read::recognises, open: read::open }),
    writer: Some(FormatWriter {
        keeps: &[MetadataPart::Profile, MetadataPart::Resolution],
        // Its sizes have 32 bits, and some room is left for the headers and the profile.
        ..FormatWriter::new(
            |_| Capabilities { grey: false, max_bytes: 4080 << 20, ..Capabilities::PLAIN },
            write::start,
        )
    }),
};
