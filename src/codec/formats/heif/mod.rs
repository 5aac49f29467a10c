//! AVIF and HEIC: one container, HEIF, around frames of AV1 or HEVC video.

mod boxes;
mod frame;

mod items;

mod video;

mod read;

use crate::codec::format::{Format, FormatReader};

pub static AVIF: Format = Format {
    name: "AVIF",
    extensions: &["avif"],
    reads: "the primary picture; grids and alpha too; 8 to 12 bits",
    streams: false,
    reader: Some(FormatReader { recognises: |head| has_brand(head, &[b"avif", b"avis"]), open: read::open }),
    writer: None,
};

pub static HEIC: Format = Format {
    name: "HEIC",
    extensions: &["heic", "heif", "hif"],
    reads: "the primary picture; grids and alpha too; 8 to 12 bits",
    streams: false,
    reader: Some(FormatReader {
        recognises: |head| has_brand(head, &[b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1"]),
        open: read::open,
    }),
    writer: None,
};

fn has_brand(head: &[u8], brands: &[&[u8; 4]]) -> bool {
    matches!(head.as_chunks().0, [_, [b'f', b't', b'y', b'p'], stated @ ..] if stated.iter().any(|each| brands.contains(&each)))
}
