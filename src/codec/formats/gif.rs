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
use crate::codec::metadata::Metadata;
use crate::raster::{Layout, Shape};

// The kinds of extension.
const FRAME_CONTROL: u8 = 0xf9;
const COMMENT: u8 = 0xfe;
const APPLICATION: u8 = 0xff;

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
    let mut metadata = Metadata::default();
    let (alpha, animated) = survey(file, decoded.size, &mut metadata)?;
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
    Ok(PictureHeader { metadata, warnings: Vec::from_iter(animated.then(first_frame_only)), ..header })
}

/// Whether the first frame leaves anything transparent, and whether another follows.
fn survey(file: &InputFile, size: Size, metadata: &mut Metadata) -> Result<(bool, bool)> {
    let mut input = file.cursor_from(10);
    let palette_bytes = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6i64 << (flags & 7) };
    let flags = input.byte()?;
    input.seek_relative(2 + palette_bytes(flags))?;
    let transparent = reach_frame(&mut input, metadata)?.ok_or_else(|| damaged("it has no frame"))?;
    let mut frame = [0; 9];
    input.read_exact(&mut frame)?;
    let place = frame.chunks_exact(2).map(|field| ByteOrder::Little.number(field));
    let covers = place.eq([0, 0, size.width, size.height]);
    input.seek_relative(palette_bytes(frame[8]) + 1)?;
    let next = sub_blocks(&mut input, 0).and_then(|_| reach_frame(&mut input, metadata));
    Ok((transparent || !covers, matches!(next, Ok(Some(_)))))
}

/// Moves into the header of the next frame, if there is one, and says if it has a transparent colour.
fn reach_frame(input: &mut FileCursor, metadata: &mut Metadata) -> Result<Option<bool>> {
    let mut transparent = false;
    loop {
        match input.byte()? {
            b',' => return Ok(Some(transparent)),
            b'!' => match (input.byte()?, sub_blocks(input, 1 << 20)?) {
                (FRAME_CONTROL, body) => transparent |= body.first().is_some_and(|flags| flags & 1 != 0),
                (COMMENT, body) => metadata.add_comment(&body),
                // This one only says how often an animation repeats.
                (APPLICATION, body) if body.starts_with(b"NETSCAPE") => {}
                (APPLICATION, body) => {
                    metadata.left_out.note(format!("extension {}", body[..body.len().min(8)].escape_ascii()));
                }
                _ => metadata.left_out.note("an extension"),
            },
            0 => {}
            _ => return Ok(None),
        }
    }
}

/// Moves past a run of sub-blocks, and returns about the first `wanted` bytes of what they hold.
fn sub_blocks(input: &mut FileCursor, wanted: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let length @ 1.. = input.byte()? {
        if bytes.len() < wanted {
            input.take(length.into()).read_to_end(&mut bytes)?;
        } else {
            input.seek_relative(length.into())?;
        }
    }
    Ok(bytes)
}
