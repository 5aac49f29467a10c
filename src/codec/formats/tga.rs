//! TGA, through the `image` crate.

use image::ImageEncoder;
use image::codecs::tga::{TgaDecoder, TgaEncoder};

use super::image_crate::{open, start};
use crate::base::geometry::Size;
use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter};

pub static FORMAT: Format = Format {
    name: "TGA",
    extensions: &["tga"],
    reads: "grey, palette and RGB; run lengths too",
    streams: false,
    reader: Some(FormatReader {
        recognises: looks_like_tga,
        open: |file, _| open(file, TgaDecoder::new, 64),
    }),
    writer: Some(FormatWriter::new(
        |_| Capabilities { largest: Size::new(65_535, 65_535), ..Capabilities::PLAIN },
        |request| {
            start(request, |out, pixels, width, height, colour| {
                TgaEncoder::new(out).disable_rle().write_image(pixels, width, height, colour)
            })
        },
    )),
};

/// TGA has no signature, but few other files start with a header that is sound.
fn looks_like_tga(head: &[u8]) -> bool {
    let Some(header) = head.first_chunk::<18>() else { return false };
    let sound = matches!(
        (header[1], header[2] & !8, header[16]),
        (1, 1, 8 | 16) | (0 | 1, 2, 15 | 16 | 24 | 32) | (0, 3, 8 | 16)
    );
    sound && header[12..14] != [0; 2] && header[14..16] != [0; 2] && header[17] < 64
}
