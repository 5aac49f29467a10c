//! Restates one tile as a codestream of its own, in the same place on the reference grid.

use std::io::{self, Read};
use std::ops::Range;

use super::codestream::{Codestream, PART_HEAD, bad_part, joined};
use super::header::{Canvas, Segment, marker, read_segments};
use super::openjpeg::Decoder;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::codec::errors::{check_room, damaged, overstated, unsupported};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::{FileCursor, InputFile};

/// The most that one segment holds of the packets' headers.
const PACKED_ROOM: usize = 65_532;

pub struct LoneTile {
    file: InputFile,
    level: usize,
    /// Where an HTJ2K tile lies, as that can only be decoded whole.
    whole: Option<Rect>,
    head: Vec<u8>,
    /// The packets that are needed, as they lie in the file.
    bodies: Vec<Range<usize>>,
    tail: Vec<u8>,
    /// What a decoder holds for it, besides pixels.
    pub memory: usize,
}

impl LoneTile {
    /// With all that it takes to decode the tile when it is halved `level` times.
    pub fn new(stream: &Codestream, number: usize, level: usize) -> Result<Self> {
        let (mut segments, mut bodies, mut packet_headers) = (Vec::new(), Vec::new(), Vec::new());
        for part in &stream.tiles[number] {
            let [high, low] = (number as u16).to_be_bytes();
            if stream.file.array_at(part.place.start)? != [0xff, marker::SOT, 0, 10, high, low] {
                return Err(bad_part());
            }
            packet_headers.extend(&part.packet_headers);
            if part.place.len() > PART_HEAD {
                let (own, end) =
                    read_segments(&stream.file, part.place.start + PART_HEAD..part.place.end, marker::SOD)?;
                segments.extend(own);
                bodies.push(end + 2..part.place.end);
            }
        }
        packet_headers.extend(joined(&segments, marker::PPT));
        let (canvas, rect) = (&stream.canvas, stream.canvas.tile(number));
        let coding = stream.coding.clone().with(&segments, canvas.components.len())?;
        let (packets, mut length) = (coding.packets(canvas, rect, 0), total(&bodies));
        // Even an empty packet takes a byte.
        if packets > length + packet_headers.len() {
            return Err(overstated());
        } else if coding.levels() < level {
            return Err(damaged("a tile has fewer levels than the picture"));
        }

        let mut tail = Vec::new();
        let can_skip = level > 0
            && coding.is_by_resolution
            && stream.coding.is_by_resolution
            && packet_headers.is_empty();
        let lengths = if can_skip { packet_lengths(&joined(&segments, marker::PLT)) } else { Vec::new() };
        if lengths.len() == packets && lengths.iter().sum::<usize>() == length {
            // The finer resolutions are never read from the file. Empty packets stand in for them.
            let needed = coding.packets(canvas, rect, level);
            let empty: &[u8] = if coding.marks_header_ends { &[0, 0xff, marker::EPH] } else { &[0] };
            tail = empty.repeat(packets - needed);
            length = lengths[..needed].iter().sum();
            keep_first(length, &mut bodies);
        }
        let memory = coding.least_memory(canvas, rect, level).saturating_add(length);
        check_room(memory)?;

        segments.retain(|each| ![marker::PLT, marker::PPT, marker::COM].contains(&each.marker));
        for (chunk, index) in packet_headers.chunks(PACKED_ROOM).zip(0..=u8::MAX) {
            segments.push(Segment { marker: marker::PPT, body: [&[index], chunk].concat() });
        }
        let alone = Canvas { picture: rect, first_tile: rect, ..canvas.clone() };
        let head = head(&alone, &stream.segments, &segments, length + tail.len())?;
        tail.extend([0xff, marker::EOC]);
        Ok(Self {
            file: stream.file.clone(),
            level,
            whole: coding.is_high_throughput().then_some(rect),
            head,
            bodies,
            tail,
            memory,
        })
    }

    pub fn into_decoder(self, threads: usize) -> Result<Decoder> {
        let length = self.head.len() + total(&self.bodies) + self.tail.len();
        let cursors = self.bodies.into_iter().rev().map(|body| self.file.cursor(body).wanted_whole());
        let bytes =
            io::Cursor::new(self.head).chain(Bodies(cursors.collect())).chain(io::Cursor::new(self.tail));
        Decoder::new(Box::new(bytes), length, (self.level, self.whole), threads)
    }
}

/// All that comes before `length` bytes of packets, which are in one tile-part.
fn head(canvas: &Canvas, main: &[Segment], own: &[Segment], length: usize) -> Result<Vec<u8>> {
    let mut part = Vec::new();
    for segment in own {
        segment.write(&mut part);
    }
    part.extend([0xff, marker::SOD]);
    let length = u32::try_from(PART_HEAD + part.len() + length)
        .map_err(|_| unsupported("a JPEG 2000 with more than 4 GiB in one tile"))?;
    let start = Segment { marker: marker::SOT, body: [&[0, 0], &length.to_be_bytes()[..], &[0, 1]].concat() };
    let mut head = vec![0xff, marker::SOC];
    for segment in [&canvas.to_segment()].into_iter().chain(main).chain([&start]) {
        segment.write(&mut head);
    }
    head.extend(part);
    Ok(head)
}

fn total(bodies: &[Range<usize>]) -> usize {
    bodies.iter().map(Range::len).sum()
}

fn keep_first(mut length: usize, bodies: &mut [Range<usize>]) {
    for body in bodies {
        body.end = body.end.min(body.start + length);
        length -= body.len();
    }
}

/// Each is in groups of seven bits, of which all but the last have the eighth set.
fn packet_lengths(coded: &[u8]) -> Vec<usize> {
    let length =
        |groups: &[u8]| groups.iter().fold(0u32, |length, group| length << 7 | u32::from(group & 0x7f));
    coded.split_inclusive(|group| *group < 0x80).map(|groups| length(groups) as usize).collect()
}

/// Reads them one after another, from the last to the first.
struct Bodies(Vec<FileCursor>);

impl Read for Bodies {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(body) = self.0.last_mut() {
            match body.read(out)? {
                0 => self.0.pop(),
                count => return Ok(count),
            };
        }
        Ok(0)
    }
}
