//! GIF, QOI and TGA, which are never huge, through the `image` crate.

use std::io::{Read, Seek};

use image::codecs::gif::GifDecoder;
use image::codecs::qoi::{QoiDecoder, QoiEncoder};
use image::codecs::tga::{TgaDecoder, TgaEncoder};
use image::{ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageResult};

use super::file::{Bytes, Cursor, InputFile, Order, damaged, overstated};
use super::format::{Encoder, FIRST_FRAME_ONLY, Format, Header, Limits, Reader, Request, Writer};
use super::whole;
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::raster::{Depth, Layout, Shape};

pub(super) static GIF: Format = Format {
    name: "GIF",
    extensions: &["gif"],
    reads: "the first frame",
    streams: false,
    reader: Some(Reader { recognises: |head| head.starts_with(b"GIF8"), open: open_gif }),
    writer: None,
};

pub(super) static QOI: Format = Format {
    name: "QOI",
    extensions: &["qoi"],
    reads: "RGB, with or without alpha",
    streams: false,
    reader: Some(Reader {
        recognises: |head| head.starts_with(b"qoif"),
        open: |file, _| open(file, QoiDecoder::new, 62),
    }),
    writer: Some(Writer::new(
        // Its specification stops at 400 megapixels.
        |_| Limits { grey: false, max_bytes: 1_200_000_000, ratio: 0.6, ..Limits::PLAIN },
        |request| {
            start(request, |out, pixels, width, height, colour| {
                QoiEncoder::new(out).write_image(pixels, width, height, colour)
            })
        },
    )),
};

pub(super) static TGA: Format = Format {
    name: "TGA",
    extensions: &["tga"],
    reads: "grey, palette and RGB; run lengths too",
    streams: false,
    reader: Some(Reader { recognises: looks_like_tga, open: |file, _| open(file, TgaDecoder::new, 64) }),
    writer: Some(Writer::new(
        |_| Limits { largest: Size::new(65_535, 65_535), ..Limits::PLAIN },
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

fn failure(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) => error.into(),
        other => damaged(other),
    }
}

/// `greatest_ratio` is the most pixels that a byte of the format can stand for.
fn open<D: ImageDecoder + 'static>(
    file: &InputFile,
    new: fn(Cursor) -> ImageResult<D>,
    greatest_ratio: usize,
) -> Result<Header> {
    let shape = shape(&new(file.cursor_from(0)).map_err(failure)?)?;
    if shape.size.area() / greatest_ratio > file.length() {
        return Err(overstated());
    }
    let file = file.clone();
    Ok(whole::header(shape, move |out| {
        new(file.cursor_from(0)).and_then(|each| each.read_image(out)).map_err(failure)
    }))
}

fn shape(decoder: &impl ImageDecoder) -> Result<Shape> {
    let (width, height) = decoder.dimensions();
    let size = Size::new(width as usize, height as usize).within_limits()?;
    Ok(Shape { size, layout: Layout::new(Depth::U8, decoder.color_type().channel_count().into()) })
}

fn open_gif(file: &InputFile, _page: usize) -> Result<Header> {
    let decoded = shape(&GifDecoder::new(file.cursor_from(0)).map_err(failure)?)?;
    // A frame may be far smaller than the picture, so small pictures are let through.
    if decoded.size.area() > (file.length() * 4096).max(64 << 20) {
        return Err(overstated());
    }
    let (alpha, animated) = survey_gif(file, decoded.size)?;
    let file = file.clone();
    let header = whole::header(Shape { layout: Layout { alpha, ..decoded.layout }, ..decoded }, move |out| {
        let read = |out: &mut [u8]| {
            GifDecoder::new(file.cursor_from(0)).and_then(|each| each.read_image(out)).map_err(failure)
        };
        if alpha {
            return read(out);
        }
        let mut rgba = vec![0; decoded.bytes()];
        read(&mut rgba)?;
        out.chunks_exact_mut(3)
            .zip(rgba.chunks_exact(4))
            .for_each(|(out, pixel)| out.copy_from_slice(&pixel[..3]));
        Ok(())
    });
    Ok(Header { warnings: Vec::from_iter(animated.then(|| FIRST_FRAME_ONLY.into())), ..header })
}

/// Whether the first frame leaves anything transparent, and whether another follows.
fn survey_gif(file: &InputFile, size: Size) -> Result<(bool, bool)> {
    let mut input = file.cursor_from(10);
    let palette_bytes = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6i64 << (flags & 7) };
    let flags = input.byte()?;
    input.seek_relative(2 + palette_bytes(flags))?;
    let transparent = reach_gif_frame(&mut input)?.ok_or_else(|| damaged("it has no frame"))?;
    let mut frame = [0; 9];
    input.read_exact(&mut frame)?;
    let place = frame.chunks_exact(2).map(|field| Order::Little.number(field));
    let covers = place.eq([0, 0, size.width, size.height]);
    input.seek_relative(palette_bytes(frame[8]) + 1)?;
    let next = skip_gif_blocks(&mut input).and_then(|()| reach_gif_frame(&mut input));
    Ok((transparent || !covers, matches!(next, Ok(Some(_)))))
}

/// Moves into the header of the next frame, if there is one, and says if it has a transparent colour.
fn reach_gif_frame(input: &mut Cursor) -> Result<Option<bool>> {
    let mut transparent = false;
    loop {
        match input.byte()? {
            b',' => return Ok(Some(transparent)),
            b'!' => {
                let [label, _, flags] = [input.byte()?, input.byte()?, input.byte()?];
                transparent |= label == 0xf9 && flags & 1 != 0;
                input.seek_relative(-2)?;
                skip_gif_blocks(input)?;
            }
            0 => {}
            _ => return Ok(None),
        }
    }
}

fn skip_gif_blocks(input: &mut Cursor) -> Result<()> {
    while let length @ 1.. = input.byte()? {
        input.seek_relative(length.into())?;
    }
    Ok(())
}

type Encode = fn(&mut Vec<u8>, &[u8], u32, u32, ExtendedColorType) -> ImageResult<()>;

fn start(request: Request, encode: Encode) -> Result<Box<dyn Encoder>> {
    use ExtendedColorType::{L8, La8, Rgb8, Rgba8};
    let shape = request.shape;
    let colour = [L8, La8, Rgb8, Rgba8][shape.layout.channels() - 1];
    whole::encoder(&request, move |pixels| {
        let mut bytes = Vec::new();
        let outcome = encode(&mut bytes, pixels, shape.size.width as u32, shape.size.height as u32, colour);
        outcome.map(|()| bytes).map_err(|error| Error::failed(error.to_string()))
    })
}
