//! A codestream's main header, and where the parts of each tile lie in the file.

use std::ops::Range;

use super::header::{Canvas, Coding, Segment, marker, read_segments};
use crate::base::error::Result;
use crate::codec::errors::{cut_short, damaged};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;

/// The length of the segment that starts a tile-part, with its marker.
pub const PART_HEAD: usize = 12;
const MOST_PARTS_OF_A_TILE: usize = 255;

#[derive(Clone)]
pub struct TilePart {
    pub place: Range<usize>,
    /// Its packets' headers, in the rare files that gather them all in the main header.
    pub packet_headers: Vec<u8>,
}

pub struct Codestream {
    pub file: InputFile,
    pub canvas: Canvas,
    pub coding: Coding,
    /// The main header's further segments that a decoder needs.
    pub segments: Vec<Segment>,
    pub tiles: Vec<Vec<TilePart>>,
}

/// Each tile-part's tile and place, in the order of the file.
type Parts = Vec<(usize, Range<usize>)>;

impl Codestream {
    pub fn read(file: &InputFile, place: Range<usize>) -> Result<Self> {
        if file.array_at(place.start)? != [0xff, marker::SOC] {
            return Err(damaged("its JPEG 2000 data has no start"));
        }
        let (mut segments, first) = read_segments(file, place.start + 2..place.end, marker::SOT)?;
        let canvas = Canvas::read(segments.first().ok_or_else(cut_short)?)?;
        let coding = Coding::default().with(&segments, canvas.components.len())?;
        let (data, count) = (first..place.end, canvas.grid().area());
        let parts = match listed_parts(file, &segments, data.clone()) {
            Some(parts) => parts,
            None => found_parts(file, data, count)?,
        };

        let packed = joined(&segments, marker::PPM);
        let (mut tiles, mut at) = (vec![Vec::new(); count], 0);
        for (tile, place) in parts {
            let mut packet_headers = Vec::new();
            if !packed.is_empty() {
                packet_headers = packed.bytes_at(at + 4, packed.number_at(at, 4, ByteOrder::Big)?)?;
                at += 4 + packet_headers.len();
            }
            tiles.get_mut(tile).ok_or_else(bad_part)?.push(TilePart { place, packet_headers });
        }
        if tiles.iter().any(Vec::is_empty) {
            return Err(damaged("a tile is missing"));
        }
        let unneeded = [marker::SIZ, marker::TLM, marker::PLM, marker::PPM, marker::COM];
        segments.retain(|each| !unneeded.contains(&each.marker));
        Ok(Self { file: file.clone(), canvas, coding, segments, tiles })
    }
}

pub fn bad_part() -> crate::base::error::Error {
    damaged("a tile is not where it should be")
}

/// The bodies of the segments with this marker, without the number that each starts with.
pub fn joined(segments: &[Segment], marker: u8) -> Vec<u8> {
    let bodies = segments.iter().filter(|each| each.marker == marker);
    bodies.flat_map(|each| each.body.get(1..).unwrap_or_default()).copied().collect()
}

/// From the table of lengths, which spares a seek for each part. `None` unless it leads to the end.
fn listed_parts(file: &InputFile, segments: &[Segment], data: Range<usize>) -> Option<Parts> {
    let (mut parts, mut at) = (Parts::new(), data.start);
    for segment in segments.iter().filter(|each| each.marker == marker::TLM) {
        let [_, widths, entries @ ..] = &segment.body[..] else { return None };
        let number_width = usize::from(widths >> 4 & 3);
        for entry in entries.chunks_exact(number_width + if widths & 0x40 == 0 { 2 } else { 4 }) {
            let (number, length) = entry.split_at(number_width);
            let length = Some(ByteOrder::Big.number(length)).filter(|&length| length >= PART_HEAD)?;
            parts.push((
                if number.is_empty() { parts.len() } else { ByteOrder::Big.number(number) },
                at..at + length,
            ));
            at += length;
        }
    }
    (at + 2 <= data.end && file.array_at(at) == Ok([0xff, marker::EOC])).then_some(parts)
}

/// By going from each part's head to the next.
fn found_parts(file: &InputFile, data: Range<usize>, tiles: usize) -> Result<Parts> {
    let (mut parts, mut at) = (Parts::new(), data.start);
    // For each tile: the parts that were found, and how many it says that it has.
    let mut counts = vec![(0, 0); tiles];
    while at + 2 <= data.end {
        if file.array_at(at)? == [0xff, marker::EOC] {
            return Ok(parts);
        }
        let head: [u8; PART_HEAD] = file.array_at(at)?;
        let tile = ByteOrder::Big.number(&head[4..6]);
        let end = match ByteOrder::Big.number(&head[6..10]) {
            0 => final_marker(file, at..data.end)?,
            length => at + length,
        };
        let (found, stated) = counts.get_mut(tile).ok_or_else(bad_part)?;
        if head[..2] != [0xff, marker::SOT] || end < at + PART_HEAD || *found == MOST_PARTS_OF_A_TILE {
            return Err(bad_part());
        }
        *found += 1;
        *stated = usize::from(head[11]).max(*stated);
        parts.push((tile, at..end));
        at = end;
    }
    // Some writers leave out the end marker. The file is then whole only if its tiles vouch for that.
    let is_whole = at == data.end && counts.iter().all(|&(found, stated)| stated > 0 && found >= stated);
    if is_whole { Ok(parts) } else { Err(cut_short()) }
}

/// Where the end marker is. Some padding may follow it.
fn final_marker(file: &InputFile, data: Range<usize>) -> Result<usize> {
    let start = data.end - data.len().min(64);
    let found = memchr::memmem::rfind(&file.bytes_at(start, data.end - start)?, &[0xff, marker::EOC]);
    Ok(start + found.ok_or_else(cut_short)?)
}
