//! Camera raw files. A crate unpacks the sensor's numbers, and all that follows is done here, a tile at
//! a time. The preview that such a file embeds is never used.

#[cfg(feature = "raw")]
mod gain_map;
#[cfg(feature = "raw")]
mod sheet;
#[cfg(feature = "raw")]
mod wholeness;

#[cfg(feature = "raw")]
mod any_mosaic;
#[cfg(feature = "raw")]
mod bayer;
#[cfg(feature = "raw")]
mod sensor;

#[cfg(feature = "raw")]
mod dng;
#[cfg(feature = "raw")]
mod source;
#[cfg(feature = "raw")]
mod unpack;

#[cfg(feature = "raw")]
mod read;

use std::path::Path;

use crate::codec::format::{Format, FormatReader};

pub static FORMAT: Format = Format {
    name: "Camera raw",
    extensions: &[
        "dng", "cr2", "cr3", "crw", "nef", "nrw", "arw", "sr2", "srf", "raf", "orf", "rw2", "rwl", "pef",
        "srw", "3fr", "fff", "iiq", "mos", "mef", "mrw", "erf", "dcr", "kdc", "k25",
    ],
    reads: "Bayer, X-Trans, linear and monochrome sensors",
    streams: false,
    reader: Some(FormatReader {
        recognises: has_signature,
        #[cfg(feature = "raw")]
        open: read::open,
        #[cfg(not(feature = "raw"))]
        open: |_, _| Err(crate::codec::errors::left_out("raw")),
    }),
    writer: None,
};

/// Where each maker's signature lies, and what it is.
const SIGNATURES: &[(usize, &[u8])] = &[
    (0, b"IIRO"),
    (0, b"IIRS"),
    (0, b"MMOR"),
    (0, b"IIU\0"),
    (0, b"FUJIFILM"),
    (0, b"\0MRM"),
    (0, b"FOVb"),
    (0, b"II*\0\x10\0\0\0CR\x02"),
    (4, b"ftypcrx "),
    (6, b"HEAPCCDR"),
    (8, b"IIIICwaR"),
];

fn has_signature(head: &[u8]) -> bool {
    SIGNATURES.iter().any(|(at, signature)| head.get(*at..).is_some_and(|rest| rest.starts_with(signature)))
}

/// It is asked ahead of the other formats. Many raw files start like any TIFF, and may keep the sensor's data under private tags.
pub fn recognises(head: &[u8], path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    has_signature(head)
        || (head.starts_with(b"II*\0") || head.starts_with(b"MM\0*"))
            && FORMAT.extensions.iter().any(|raw| extension.eq_ignore_ascii_case(raw))
}
