//! GIF, of which the first frame is read.

use std::io::{Read, Seek};

use image::ImageDecoder;
use image::codecs::gif::GifDecoder;

use super::image_crate::{failure, shape};
use super::whole;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::{damaged, overstated};
use crate::codec::format::{Format, FormatReader, PictureHeader, first_frame_only};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::raster::{Layout, Shape};

pub static FORMAT: Format = Format {
    name: "GIF",
    extensions: &["gif"],
    reads: "the first frame",
    streams: false,
    reader: Some(FormatReader { recognises: |head| head.starts_with(b"GIF8"), open }),
    writer: None,
};

fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let decoded = shape(&GifDecoder::new(file.cursor_from(0)).map_err(failure)?)?;
    // A frame may be far smaller than the picture, so small pictures are let through.
    if decoded.size.area() > (file.length() * 4096).max(64 << 20) {
        return Err(overstated());
    }
    let (alpha, animated) = survey(file, decoded.size)?;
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
        for (out, pixel) in out.chunks_exact_mut(3).zip(rgba.chunks_exact(4)) {
            out.copy_from_slice(&pixel[..3]);
        }
        Ok(())
    });
    Ok(PictureHeader { warnings: Vec::from_iter(animated.then(first_frame_only)), ..header })
}

/// Whether the first frame leaves anything transparent, and whether another follows.
fn survey(file: &InputFile, size: Size) -> Result<(bool, bool)> {
    let mut input = file.cursor_from(10);
    let palette_bytes = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6i64 << (flags & 7) };
    let flags = input.byte()?;
    input.seek_relative(2 + palette_bytes(flags))?;
    let transparent = reach_frame(&mut input)?.ok_or_else(|| damaged("it has no frame"))?;
    let mut frame = [0; 9];
    input.read_exact(&mut frame)?;
    let place = frame.chunks_exact(2).map(|field| ByteOrder::Little.number(field));
    let covers = place.eq([0, 0, size.width, size.height]);
    input.seek_relative(palette_bytes(frame[8]) + 1)?;
    let next = skip_sub_blocks(&mut input).and_then(|()| reach_frame(&mut input));
    Ok((transparent || !covers, matches!(next, Ok(Some(_)))))
}

/// Moves into the header of the next frame, if there is one, and says if it has a transparent colour.
fn reach_frame(input: &mut FileCursor) -> Result<Option<bool>> {
    let mut transparent = false;
    loop {
        match input.byte()? {
            b',' => return Ok(Some(transparent)),
            b'!' => {
                let [label, _, flags] = [input.byte()?, input.byte()?, input.byte()?];
                transparent |= label == 0xf9 && flags & 1 != 0;
                input.seek_relative(-2)?;
                skip_sub_blocks(input)?;
            }
            0 => {}
            _ => return Ok(None),
        }
    }
}

fn skip_sub_blocks(input: &mut FileCursor) -> Result<()> {
    while let length @ 1.. = input.byte()? {
        input.seek_relative(length.into())?;
    }
    Ok(())
}
