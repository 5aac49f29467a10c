//! Recognises camera raw files, so that their embedded preview is never passed off as the picture.
//!
//! Those that are well-formed TIFF files are also recognised by their tags, in the TIFF reader.

use std::path::Path;

use crate::base::error::{Error, Kind};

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

/// Raw formats that start like any TIFF, and may keep the sensor's data under private tags.
const TIFF_EXTENSIONS: &[&str] = &[
    "3fr", "arw", "cr2", "dcr", "dng", "erf", "fff", "iiq", "k25", "kdc", "mef", "mos", "nef", "nrw", "pef",
    "sr2", "srf", "srw",
];

pub fn recognises(head: &[u8], path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    SIGNATURES.iter().any(|(at, signature)| head.get(*at..).is_some_and(|rest| rest.starts_with(signature)))
        || ((head.starts_with(b"II*\0") || head.starts_with(b"MM\0*"))
            && TIFF_EXTENSIONS.iter().any(|raw| extension.eq_ignore_ascii_case(raw)))
}

pub fn refusal() -> Error {
    Error::new(Kind::CameraRaw, "camera raw files are not read yet; develop this one to a 16-bit TIFF first")
}
