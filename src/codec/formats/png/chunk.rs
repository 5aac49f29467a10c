//! The chunks that a PNG file is made of.

use std::ops::Range;

use crate::base::error::Result;
use crate::codec::errors::{cut_short, damaged, unsupported};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::LeftOut;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The chunks that are read, other than the pixels.
const KNOWN: &[&[u8; 4]] = &[
    b"IHDR", b"PLTE", b"tRNS", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"pHYs", b"eXIf", b"tEXt",
    b"zTXt", b"iTXt", b"acTL",
];

/// Those of them without which the pixels would be wrong.
const ESSENTIAL: &[&[u8; 4]] = &[b"IHDR", b"PLTE", b"tRNS"];

/// Chunks that are no loss: hints for old screens and for decoders, the time of the last change, and
/// an animation's frames, which get a warning of their own.
const PASSED_OVER: &[&[u8; 4]] = &[b"bKGD", b"sBIT", b"hIST", b"sPLT", b"iDOT", b"tIME", b"fcTL", b"fdAT"];

pub struct Chunks {
    pub known: Vec<([u8; 4], Vec<u8>)>,
    /// Where the chunks of pixels are.
    pub pixels: Range<usize>,
    /// Whether a chunk that is not essential was damaged or too large.
    pub skipped: bool,
    pub unread: LeftOut,
}

impl Chunks {
    pub fn read(file: &InputFile) -> Result<Self> {
        let mut chunks = Self { known: Vec::new(), pixels: 0..0, skipped: false, unread: LeftOut::default() };
        let mut offset = SIGNATURE.len();
        let mut room = 64 << 20;
        loop {
            let head: [u8; 8] = file.array_at(offset)?;
            let length = ByteOrder::Big.number(&head[..4]);
            let name = [head[4], head[5], head[6], head[7]];
            if !name.iter().all(u8::is_ascii_alphabetic) {
                return Err(damaged("a chunk has no name"));
            } else if !file.holds(offset, length + 12) {
                return Err(cut_short());
            } else if &name == b"IEND" {
                return if chunks.pixels.is_empty() { Err(damaged("it has no pixels")) } else { Ok(chunks) };
            } else if &name == b"IDAT" {
                let start = if chunks.pixels.is_empty() { offset } else { chunks.pixels.start };
                // Metadata may follow the pixels, which are usually thousands of equal chunks.
                let mut leap = length + 12;
                while file.array_at(offset + leap) == Ok(head) {
                    offset += leap;
                    leap *= 2;
                }
                chunks.pixels = start..offset + length + 12;
            } else if !KNOWN.contains(&&name) {
                // A capital marks a chunk that changes what the pixels mean, as Apple's CgBI does.
                if name[0].is_ascii_uppercase() {
                    return Err(unsupported(format_args!("a PNG with a {} chunk", name.escape_ascii())));
                } else if !PASSED_OVER.contains(&&name) {
                    chunks.unread.note(format!("chunk {}", name.escape_ascii()));
                }
            } else if length + 64 > room && ESSENTIAL.contains(&&name) {
                return Err(damaged("its headers are past the limit of 64 MiB"));
            } else if length + 64 > room {
                chunks.skipped = true;
            } else {
                room -= length + 64;
                let bytes = file.bytes_at(offset + 4, length + 8)?;
                let (checked, sum) = bytes.split_at(length + 4);
                if crc32fast::hash(checked).to_be_bytes() == sum {
                    chunks.known.push((name, checked[4..].to_vec()));
                } else if ESSENTIAL.contains(&&name) {
                    return Err(damaged("a header fails its checksum"));
                } else {
                    chunks.skipped = true;
                }
            }
            offset += length + 12;
        }
    }

    pub fn get(&self, wanted: &[u8; 4]) -> Option<&[u8]> {
        self.known.iter().find(|(name, _)| name == wanted).map(|(_, body)| &body[..])
    }
}

pub fn write(name: &[u8; 4], parts: &[&[u8]], out: &mut Vec<u8>) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    out.reserve(length + 12);
    out.extend((length as u32).to_be_bytes());
    let start = out.len();
    out.extend(name);
    for part in parts {
        out.extend_from_slice(part);
    }
    out.extend(crc32fast::hash(&out[start..]).to_be_bytes());
}
