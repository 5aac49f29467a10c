//! Each level of a Hamamatsu slide is one JPEG, often past that format's limits of size. Its restart
//! intervals are listed in a tag, and are read as low, wide tiles.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::{cut_short, damaged};
use crate::codec::formats::jpeg::{Segment, marker, read_segments};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};

pub struct Intervals {
    pub tile: Size,
    /// The headers that make one interval a JPEG of its own.
    pub segments: Vec<Segment>,
    /// Where the whole JPEG lies.
    pub place: Range<usize>,
}

/// `None` for a directory that is to be read as the plain strip that it says it is.
pub fn intervals(ifd: &Ifd<InputFile>, size: Size) -> Result<Option<Intervals>> {
    if !ifd.has(tag::NDPI_VERSION) || !ifd.has(tag::NDPI_INTERVALS) {
        return Ok(None);
    }
    let (start, length) = (ifd.integer(tag::STRIP_OFFSETS, 0)?, ifd.integer(tag::STRIP_BYTE_COUNTS, 0)?);
    if !ifd.structure.source.holds(start, length) {
        return Err(cut_short());
    }
    let mut segments = read_segments(&mut ifd.structure.source.cursor(start..start + length))?;
    let restart = segments.extract_if(.., |each| each.marker == marker::DRI).last();
    let Some(mcus @ 1..) = restart.and_then(|each| each.body.number_at(0, 2, ByteOrder::Big).ok()) else {
        return Ok(None);
    };
    let frame = segments.iter_mut().find(|each| each.is_frame() && each.body.len() >= 9);
    let frame = &mut frame.ok_or_else(|| damaged("its JPEG data has no picture"))?.body;
    // The first component has the most blocks in an MCU. A lone one's numbers mean nothing.
    let sampling = usize::from(if frame[5] == 1 { 0x11 } else { frame[7] });
    let (mcu_width, height) = (8 * (sampling >> 4).max(1), 8 * (sampling & 15).max(1));
    let tile = Size::new(mcus * mcu_width, height);
    if !size.width.div_ceil(mcu_width).is_multiple_of(mcus) || tile.width > u16::MAX.into() {
        return Ok(None);
    }
    ByteOrder::Big.store(tile.height, &mut frame[1..3]);
    ByteOrder::Big.store(tile.width, &mut frame[3..5]);
    Ok(Some(Intervals { tile, segments, place: start..start + length }))
}
