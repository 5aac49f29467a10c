//! TGA, through the `image` crate.

use std::io::{Cursor, Read};

use image::codecs::tga::{TgaDecoder, TgaEncoder};
use image::{ImageDecoder, ImageEncoder, ImageResult};

use super::image_crate::{self, failure, start};
use super::whole;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::check_room;
use crate::codec::format::{Capabilities, Format, FormatReader, FormatWriter, PictureHeader};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::raster::{Depth, Layout, Shape};

type Header = [u8; 18];

// Places in the header.
const KIND: usize = 2;
const PALETTE_BITS: usize = 7;
const PIXEL_BITS: usize = 16;
const DESCRIPTOR: usize = 17;

// The kinds of picture, and the flag that is added to them.
const PALETTE: u8 = 1;
const RGB: u8 = 2;
const GREY: u8 = 3;
const RUN_LENGTHS: u8 = 8;

/// The part of the descriptor that counts a pixel's bits of alpha.
const ALPHA_BITS: u8 = 15;

pub static FORMAT: Format = Format {
    name: "TGA",
    extensions: &["tga"],
    reads: "grey, palette and RGB of 15 to 32 bits; run lengths too",
    streams: false,
    reader: Some(FormatReader { recognises: looks_like_tga, open }),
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
    let Some(header): Option<&Header> = head.first_chunk() else { return false };
    let sound = matches!(
        (header[1], header[KIND] & !RUN_LENGTHS, header[PIXEL_BITS]),
        (1, PALETTE, 8 | 16) | (0 | 1, RGB, 15 | 16 | 24 | 32) | (0, GREY, 8 | 16)
    );
    sound && header[12..14] != [0; 2] && header[14..16] != [0; 2] && header[DESCRIPTOR] < 64
}

fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let mut opened = open_pixels(file)?;
    // The header's first byte is the length of a text that follows it.
    let [length] = file.array_at(0)?;
    opened.metadata.add_comment(&file.bytes_at(size_of::<Header>(), length.into())?);
    let footer = file.array_at::<26>(file.length().saturating_sub(26));
    if footer.is_ok_and(|footer| footer.ends_with(b"TRUEVISION-XFILE.\0") && footer[..8] != [0; 8]) {
        opened.metadata.left_out.note("its extension area");
    }
    Ok(opened)
}

fn open_pixels(file: &InputFile) -> Result<PictureHeader> {
    let plain = image_crate::open(file, decoder, 64)?;
    let header: Header = file.array_at(0)?;
    let size = plain.shape.size;
    let has_alpha_bit =
        (header[KIND] & !RUN_LENGTHS, header[PIXEL_BITS], header[DESCRIPTOR] & ALPHA_BITS) == (RGB, 16, 1);
    if !has_alpha_bit {
        return Ok(plain);
    }
    // Many writers declare the bit and then leave it all clear, or all set.
    let words = packed_pixels(file, size)?;
    if words.iter().all(|word| word >> 15 == words[0] >> 15) {
        return Ok(plain);
    }
    let file = file.clone();
    let header = whole::header(Shape { size, layout: Layout::new(Depth::U8, 4) }, move |out| {
        for (out, word) in out.as_chunks_mut().0.iter_mut().zip(packed_pixels(&file, size)?) {
            let [red, green, blue] = [10, 5, 0].map(|shift| (((word >> shift & 31) * 255 + 15) / 31) as u8);
            *out = [red, green, blue, if word >> 15 == 1 { 255 } else { 0 }];
        }
        Ok(())
    });
    let text = "its one bit of alpha is read as opaque where it is set; some programs mean the opposite";
    Ok(PictureHeader { warnings: vec![Warning::new(Topic::Converted, text)], ..header })
}

/// Writers often miscount the bits of alpha, which the library refuses, so they are worked out anew.
fn decoder(mut input: FileCursor) -> ImageResult<TgaDecoder<impl Read>> {
    let mut header = Header::default();
    input.read_exact(&mut header)?;
    let kind = header[KIND] & !RUN_LENGTHS;
    let bits = header[if kind == PALETTE { PALETTE_BITS } else { PIXEL_BITS }];
    let alpha_bits = if bits == 32 || (kind, bits) == (GREY, 16) { 8 } else { 0 };
    header[DESCRIPTOR] = header[DESCRIPTOR] & !ALPHA_BITS | alpha_bits;
    TgaDecoder::new(Cursor::new(header).chain(input))
}

/// The 16-bit pixels as they are stored. The library gives them so if it takes them for grey and alpha.
fn packed_pixels(file: &InputFile, size: Size) -> Result<Vec<u16>> {
    check_room(size.area() * 2)?;
    let mut header: Header = file.array_at(0)?;
    header[KIND] = header[KIND] & RUN_LENGTHS | GREY;
    let mut words = vec![0u16; size.area()];
    let decoder = decoder(file.cursor_from(header.len()).after(header.to_vec())).map_err(failure)?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut words)).map_err(failure)?;
    Ok(words.into_iter().map(u16::from_le).collect())
}
