//! The JPEG compression of TIFF 6.0, withdrawn in 1995 but written by scanners for long after.
//!
//! Its blocks are bare coded data. The headers are in a JPEG stream somewhere in the file, or have
//! to be put together from tags.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::damaged;
use crate::codec::formats::jpeg::{Segment, marker, read_segments};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};

/// The headers for a block of the given size, samples and subsampling. If the first block starts
/// with them, it is moved past them.
pub fn segments(
    ifd: &Ifd<InputFile>,
    first: &mut Range<usize>,
    block: Size,
    samples: usize,
    subsampling: Size,
) -> Result<Vec<Segment>> {
    let file = ifd.structure.source;
    let is_stream = |&offset: &usize| offset > 0 && file.array_at(offset) == Ok([0xff, marker::SOI]);
    let mut segments = Vec::new();
    if let Some(start) = [first.start, ifd.integer(tag::OLD_JPEG_STREAM, 0)?].into_iter().find(is_stream) {
        let mut cursor = file.cursor_from(start);
        segments = read_segments(&mut cursor)?;
        if (start..start + cursor.position()).contains(&first.start) {
            *first = start + cursor.position()..first.end.max(start + cursor.position());
        }
    }
    if !segments.iter().any(Segment::is_frame) {
        segments = from_tags(ifd, samples.min(4) as u8, subsampling)?;
    }
    for frame in segments.iter_mut().filter(|each| each.is_frame() && each.body.len() >= 5) {
        let sides = [block.height, block.width].map(|side| (side as u16).to_be_bytes());
        frame.body[1..5].copy_from_slice(sides.as_flattened());
    }
    Ok(segments)
}

fn from_tags(ifd: &Ifd<InputFile>, samples: u8, subsampling: Size) -> Result<Vec<Segment>> {
    let file = ifd.structure.source;
    let table = |tag, component: u8| -> Result<usize> {
        let offsets = ifd.integers(tag)?;
        let stated = offsets.iter().take(usize::from(component) + 1).rfind(|&&offset| offset > 0);
        stated.copied().ok_or_else(|| damaged("its JPEG tables are missing"))
    };
    let mut segments = Vec::new();
    let mut frame = vec![8, 0, 0, 0, 0, samples];
    let mut scan = vec![samples];
    for id in 0..samples {
        segments.push(Segment::new(
            marker::DQT,
            &[&[id], &file.bytes_at(table(tag::OLD_JPEG_QUANTISERS, id)?, 64)?],
        ));
        for (class, tag) in [(0, tag::OLD_JPEG_DC_TABLES), (0x10, tag::OLD_JPEG_AC_TABLES)] {
            let offset = table(tag, id)?;
            let codes: usize = file.array_at::<16>(offset)?.into_iter().map(usize::from).sum();
            segments.push(Segment::new(marker::DHT, &[&[class | id], &file.bytes_at(offset, 16 + codes)?]));
        }
        frame.extend([
            id + 1,
            if id == 0 { (subsampling.width << 4 | subsampling.height) as u8 } else { 0x11 },
            id,
        ]);
        scan.extend([id + 1, id * 0x11]);
    }
    let interval = ifd.integer(tag::OLD_JPEG_RESTART_INTERVAL, 0)? as u16;
    segments.push(Segment::new(marker::DRI, &[&interval.to_be_bytes()]));
    segments.push(Segment::new(marker::EXTENDED, &[&frame]));
    segments.push(Segment::new(marker::SOS, &[&scan, &[0, 63, 0]]));
    Ok(segments)
}
