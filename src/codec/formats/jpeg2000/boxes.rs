//! The boxes that a JP2 file is made of.

use std::ops::Range;

use crate::base::error::Result;
use crate::codec::errors::{cut_short, damaged};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;

pub const SIGNATURE: &[u8] = b"\0\0\0\x0cjP  \r\n\x87\n";
const MOST_BOXES: usize = 4096;
/// Of all that is read besides the codestream.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Boxes {
    /// Each kind and body, with those inside the header box in its place.
    list: Vec<([u8; 4], Vec<u8>)>,
    pub codestreams: Vec<Range<usize>>,
    /// Whether the file ends in the middle of a box that follows the picture.
    pub is_cut: bool,
    bytes: usize,
}

impl Boxes {
    /// `place` holds either boxes or a bare codestream.
    pub fn read(file: &InputFile, place: Range<usize>) -> Result<Self> {
        let mut boxes = Self::default();
        if file.array_at(place.start)? == [0xff, 0x4f] {
            boxes.codestreams.push(place);
            return Ok(boxes);
        }
        match boxes.add(file, place, 0) {
            Err(_) if !boxes.codestreams.is_empty() => boxes.is_cut = true,
            outcome => outcome?,
        }
        if boxes.codestreams.is_empty() { Err(cut_short()) } else { Ok(boxes) }
    }

    fn add(&mut self, file: &InputFile, mut place: Range<usize>, depth: usize) -> Result<()> {
        // Some writers pad the file with a few bytes.
        while place.len() >= 8 {
            let kind = file.array_at(place.start + 4)?;
            let (head, length) = match file.number_at(place.start, 4, ByteOrder::Big)? {
                0 => (8, place.len()),
                1 => (16, file.number_at(place.start + 8, 8, ByteOrder::Big)?),
                length => (8, length),
            };
            if length > place.len() {
                return Err(cut_short());
            } else if length < head || self.list.len() + self.codestreams.len() > MOST_BOXES {
                return Err(damaged("a bad JP2 box"));
            }
            let body = place.start + head..place.start + length;
            place.start = body.end;
            match &kind {
                b"jp2c" => self.codestreams.push(body),
                b"jp2h" | b"res " if depth < 2 => self.add(file, body, depth + 1)?,
                _ if self.bytes + body.len() > MOST_BYTES => self.list.push((kind, Vec::new())),
                _ => {
                    self.bytes += body.len();
                    self.list.push((kind, file.bytes_at(body.start, body.len())?));
                }
            }
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
        self.list.iter().map(|(kind, body)| (kind, &body[..]))
    }

    pub fn all(&self, wanted: &[u8; 4]) -> impl Iterator<Item = &[u8]> {
        self.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, body)| body)
    }

    pub fn get(&self, wanted: &[u8; 4]) -> Option<&[u8]> {
        self.all(wanted).next()
    }
}

pub fn write(kind: &[u8; 4], parts: &[&[u8]], out: &mut Vec<u8>) {
    let body = parts.concat();
    out.extend((body.len() as u32 + 8).to_be_bytes());
    out.extend(kind);
    out.extend(body);
}
