//! OpenEXR. The `exr` crate parses the headers and codes each block.

#[cfg(feature = "exr")]
mod attributes;
#[cfg(feature = "exr")]
mod source;

#[cfg(feature = "exr")]
mod read;
#[cfg(feature = "exr")]
mod write;

use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};
use crate::codec::metadata::MetadataPart;
use crate::codec::options::WriteOptions;
use crate::raster::Depth;

pub static FORMAT: Format = Format {
    name: "OpenEXR",
    extensions: &["exr"],
    reads: "the first part's colour, with its primaries and windows; rows, tiles and mipmaps",
    streams: true,
    reader: Some(FormatReader {
        recognises: |head| head.starts_with(&[0x76, 0x2f, 0x31, 0x01]),
        #[cfg(feature = "exr")]
        open: read::open,
        #[cfg(not(feature = "exr"))]
        open: |_, _| Err(crate::codec::errors::left_out("exr")),
    }),
    writer: Some(FormatWriter {
        keeps: &[
            MetadataPart::Profile,
            MetadataPart::Resolution,
            MetadataPart::Comments,
            MetadataPart::NamedText,
        ],
        #[cfg(feature = "exr")]
        start: write::start,
        ..FormatWriter::new(capabilities, |_| Err(crate::codec::errors::left_out("exr")))
    }),
};

fn capabilities(_: &WriteOptions) -> Capabilities {
    Capabilities { depths: &[Depth::F32], is_linear: true, ratio: 0.5, ..Capabilities::PLAIN }
}
