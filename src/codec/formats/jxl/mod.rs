//! JPEG XL, through `jxl-oxide`.

#[cfg(feature = "jxl")]
mod preview;

#[cfg(feature = "jxl")]
mod read;

use crate::codec::format::{Format, FormatReader};

pub static FORMAT: Format = Format {
    name: "JPEG XL",
    extensions: &["jxl"],
    reads: "the first frame",
    streams: false,
    reader: Some(FormatReader {
        recognises: |head| head.starts_with(&[0xff, 0x0a]) || head.starts_with(b"\0\0\0\x0cJXL \r\n\x87\n"),
        #[cfg(feature = "jxl")]
        open: read::open,
        #[cfg(not(feature = "jxl"))]
        open: |_, _| Err(crate::codec::errors::left_out("jxl")),
    }),
    writer: None,
};
