//! The composite of a Photoshop document: the flattened copy that follows its layers.

mod planes;

mod read;

use crate::codec::format::{Format, FormatReader};

pub static FORMAT: Format = Format {
    name: "PSD",
    extensions: &["psd", "psb"],
    reads: "the composite, of PSB too; bitmap, grey, palette, RGB, CMYK, Lab; 1 to 32 bits",
    streams: true,
    reader: Some(FormatReader { recognises: |head| head.starts_with(b"8BPS"), open: read::open }),
    writer: None,
};
