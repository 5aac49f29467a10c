//! Takes the preview frame out of a JPEG XL file.
//!
//! `jxl-oxide` measures that frame by the size of the main picture, and so skips the wrong number of
//! bytes. It also misreads a preview's size that is given as a ratio.

use std::ops::Range;
use std::sync::Arc;

use jxl_bitstream::{Bitstream, U};
use jxl_frame::{Frame, FrameContext};
use jxl_oxide::image::SizeHeader;
use jxl_oxide::{ImageHeader, JxlThreadPool};
use jxl_oxide_common::Bundle;

use crate::base::error::Result;
use crate::codec::errors::{check_room, cut_short, damaged};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;

type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Width to height, by their codes from 1.
const RATIOS: [(u32, u32); 7] = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)];
/// The preview's size is within this many bytes of the codestream's start.
const HEAD_BYTES: usize = 64;
const MOST_BOXES: usize = 1 << 16;

/// Where the parts of a file are. A bare codestream has no boxes.
#[derive(Default)]
struct Parts {
    codestream: Vec<Range<usize>>,
    other_boxes: Vec<Range<usize>>,
}

/// What the image header says of the preview.
struct Preview {
    /// The bits that give its size. The one before them says that there is a preview.
    bits: Range<usize>,
    width: u32,
    height: u32,
}

/// The whole file without its preview, or `None` if it has none.
pub(super) fn without_preview(file: &InputFile) -> Result<Option<Vec<u8>>> {
    let parts = find_parts(file);
    // A header that cannot be read is for the decoder to report.
    let Ok(Some(preview)) = find_preview(&gather(file, &parts.codestream, HEAD_BYTES)?) else {
        return Ok(None);
    };
    check_room(file.length() * 4)?;
    let codestream = remove_preview(&gather(file, &parts.codestream, usize::MAX)?, &preview)?;
    let mut bytes = gather(file, &parts.other_boxes, usize::MAX)?;
    if !bytes.is_empty() {
        // A last box of no stated length runs to the end of the file.
        bytes.extend(b"\0\0\0\0jxlc");
    }
    bytes.extend(codestream);
    Ok(Some(bytes))
}

/// The names of the boxes beside the codestream. For a compressed box, it is the name of what that holds.
pub(super) fn box_names(file: &InputFile) -> impl Iterator<Item = [u8; 4]> {
    find_parts(file).other_boxes.into_iter().filter_map(|place| {
        match &file.array_at(place.start + 4).ok()? {
            b"brob" => file.array_at(place.start + 8).ok(),
            name => Some(*name),
        }
    })
}

fn find_parts(file: &InputFile) -> Parts {
    let mut parts = Parts::default();
    if file.array_at(0) == Ok([0xff, 0x0a]) {
        parts.codestream.push(0..file.length());
        return parts;
    }
    let mut start = 0;
    for _ in 0..MOST_BOXES {
        let Ok(head) = file.array_at::<8>(start) else { break };
        let (body, length) = match ByteOrder::Big.number(&head[..4]) {
            0 => (start + 8, file.length() - start),
            1 => (start + 16, file.number_at(start + 8, 8, ByteOrder::Big).unwrap_or(0)),
            length => (start + 8, length),
        };
        let end = start.saturating_add(length).min(file.length());
        match &head[4..] {
            _ if end < body => break,
            b"jxlc" => parts.codestream.push(body..end),
            // Each piece starts with its number.
            b"jxlp" => parts.codestream.push((body + 4).min(end)..end),
            // A box of no stated length would swallow the codestream that is put after it.
            _ if head[..4] == [0; 4] => break,
            _ => parts.other_boxes.push(start..end),
        }
        start = end;
    }
    parts
}

/// The bytes at these places, up to a limit.
fn gather(file: &InputFile, places: &[Range<usize>], limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for place in places {
        bytes.extend(file.bytes_at(place.start, place.len().min(limit - bytes.len()))?);
    }
    Ok(bytes)
}

fn find_preview(head: &[u8]) -> Parsed<Option<Preview>> {
    let bits = &mut Bitstream::new(head);
    let _signature = bits.read_bits(16)?;
    SizeHeader::parse(bits, ())?;
    let is_all_default = bits.read_bool()?;
    if is_all_default || !bits.read_bool()? {
        return Ok(None);
    }
    let _orientation = bits.read_bits(3)?;
    let has_display_size = bits.read_bool()?;
    if has_display_size {
        SizeHeader::parse(bits, ())?;
    }
    let has_preview = bits.read_bool()?;
    if !has_preview {
        return Ok(None);
    }
    let start = bits.num_read_bits();
    let in_eights = bits.read_bool()?;
    let height = read_side(bits, in_eights)?;
    let width = match bits.read_bits(3)?.checked_sub(1) {
        None => read_side(bits, in_eights)?,
        Some(code) => {
            let (across, down) = RATIOS[code as usize];
            height * across / down
        }
    };
    Ok(Some(Preview { bits: start..bits.num_read_bits(), width, height }))
}

fn read_side(bits: &mut Bitstream, in_eights: bool) -> Parsed<u32> {
    Ok(if in_eights {
        8 * bits.read_u32(16, 32, 1 + U(5), 33 + U(9))?
    } else {
        bits.read_u32(1 + U(6), 65 + U(8), 321 + U(10), 1345 + U(12))?
    })
}

fn remove_preview(codestream: &[u8], preview: &Preview) -> Result<Vec<u8>> {
    let fault = |error| damaged(format!("JPEG XL: {error}"));
    let mut bytes = remove_bits(codestream, preview.bits.clone());
    let flag = preview.bits.start - 1;
    bytes[flag / 8] &= !(1 << (flag % 8));
    let (header, header_bits) = read_headers(&bytes).map_err(fault)?;
    // Frames start on a byte, and the bits before them are zero.
    bytes.truncate(header_bits.div_ceil(8));
    if let (Some(last), used @ 1..) = (bytes.last_mut(), header_bits % 8) {
        *last &= (1 << used) - 1;
    }
    let frames = codestream.get((header_bits + preview.bits.len()).div_ceil(8)..).ok_or_else(cut_short)?;
    let preview_bytes = frame_length(frames, header, preview).map_err(fault)?;
    bytes.extend(frames.get(preview_bytes..).ok_or_else(cut_short)?);
    Ok(bytes)
}

/// Bits are counted from the lowest of each byte.
fn remove_bits(bytes: &[u8], removed: Range<usize>) -> Vec<u8> {
    let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
    let first = removed.start / 8;
    let mut kept = bytes[..first].to_vec();
    for index in first + removed.len() / 8..bytes.len() {
        kept.push((u16::from_le_bytes([byte(index), byte(index + 1)]) >> (removed.len() % 8)) as u8);
    }
    let unmoved = (1 << (removed.start % 8)) - 1;
    kept[first] = bytes[first] & unmoved | kept[first] & !unmoved;
    kept
}

/// The image header, and the bits that it and the colour profile take.
fn read_headers(codestream: &[u8]) -> Parsed<(ImageHeader, usize)> {
    let bits = &mut Bitstream::new(codestream);
    let header = ImageHeader::parse(bits, ())?;
    if header.metadata.colour_encoding.want_icc() {
        jxl_color::icc::read_icc(bits)?;
    }
    Ok((header, bits.num_read_bits()))
}

/// The bytes of the preview, which is the first of `frames`.
fn frame_length(frames: &[u8], mut header: ImageHeader, preview: &Preview) -> Parsed<usize> {
    header.size.width = preview.width;
    header.size.height = preview.height;
    let bits = &mut Bitstream::new(frames);
    let context = FrameContext { image_header: Arc::new(header), tracker: None, pool: JxlThreadPool::none() };
    let frame = Frame::parse(bits, context)?;
    Ok(bits.num_read_bits() / 8 + frame.toc().total_byte_size())
}
