//! QOI, through the `image` crate.

use image::ImageEncoder;
use image::codecs::qoi::{QoiDecoder, QoiEncoder};

use super::image_crate::{open, start};
use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};

pub static FORMAT: Format = Format {
    name: "QOI",
    extensions: &["qoi"],
    reads: "RGB, with or without alpha",
    streams: false,
    reader: Some(FormatReader {
        recognises: |head| head.starts_with(b"qoif"),
        open: |file, _| open(file, QoiDecoder::new, 62),
    }),
    writer: Some(FormatWriter::new(
        // Its specification stops at 400 megapixels.
        |_| Capabilities { grey: false, max_bytes: 1_200_000_000, ratio: 0.6, ..Capabilities::PLAIN },
        |request| {
            start(request, |out, pixels, width, height, colour| {
                QoiEncoder::new(out).write_image(pixels, width, height, colour)
            })
        },
    )),
};
