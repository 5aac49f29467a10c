//! The Netpbm family: PBM, PGM and PPM; PAM, which adds alpha; and PFM, which holds floats.

mod read;
mod write;

use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::raster::Depth;

const INTEGERS: &[Depth] = &[Depth::U8, Depth::U16];

pub static PNM: Format = Format {
    name: "PNM",
    extensions: &["pnm", "ppm", "pgm", "pbm"],
    reads: "PBM, PGM and PPM, binary and plain",
    streams: true,
    reader: Some(FormatReader { recognises: |head| has_magic(head, b"123456"), open: read::open }),
    writer: Some(FormatWriter::new(
        |_| Capabilities { depths: INTEGERS, alpha: false, ..Capabilities::PLAIN },
        write::start_pnm,
    )),
};

pub static PAM: Format = Format {
    name: "PAM",
    extensions: &["pam"],
    reads: "grey, RGB and CMYK, with or without alpha",
    streams: true,
    reader: Some(FormatReader { recognises: |head| has_magic(head, b"7"), open: read::open }),
    writer: Some(FormatWriter::new(
        |_| Capabilities { depths: INTEGERS, ..Capabilities::PLAIN },
        write::start_pam,
    )),
};

pub static PFM: Format = Format {
    name: "PFM",
    extensions: &["pfm"],
    reads: "grey and RGB, in either byte order",
    streams: true,
    reader: Some(FormatReader { recognises: |head| has_magic(head, b"Ff"), open: read::open }),
    writer: Some(FormatWriter::new(
        |_| Capabilities { depths: &[Depth::F32], alpha: false, ..Capabilities::PLAIN },
        write::start_pfm,
    )),
};

fn has_magic(head: &[u8], kinds: &[u8]) -> bool {
    matches!(head, [b'P', kind, next, ..] if kinds.contains(kind) && (next.is_ascii_whitespace() || *next == b'#'))
}
