//! The marked segments that come before a JPEG's coded data.

use std::io::Read;

use crate::base::error::Result;
use crate::codec::errors::damaged;
use crate::codec::io::bytes::ByteOrder;

pub mod marker {
    pub const BASELINE: u8 = 0xc0;
    pub const EXTENDED: u8 = 0xc1;
    pub const DHT: u8 = 0xc4;
    pub const DAC: u8 = 0xcc;
    pub const RST0: u8 = 0xd0;
    pub const RST7: u8 = 0xd7;
    pub const SOI: u8 = 0xd8;
    pub const EOI: u8 = 0xd9;
    pub const SOS: u8 = 0xda;
    pub const DQT: u8 = 0xdb;
    pub const DRI: u8 = 0xdd;
    pub const APP0: u8 = 0xe0;
    pub const APP1: u8 = 0xe1;
    pub const APP2: u8 = 0xe2;
    pub const APP12: u8 = 0xec;
    pub const APP13: u8 = 0xed;
    pub const APP14: u8 = 0xee;
    pub const APP15: u8 = 0xef;
    pub const COM: u8 = 0xfe;
}

/// The most that a segment's body can hold.
pub const ROOM: usize = 65533;
/// The most that is read before the first scan.
pub const MOST_HEADER_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Segment {
    pub marker: u8,
    pub body: Vec<u8>,
}

impl Segment {
    pub fn new(marker: u8, parts: &[&[u8]]) -> Self {
        Self { marker, body: parts.concat() }
    }

    pub fn is_frame(&self) -> bool {
        matches!(self.marker, 0xc0..=0xcf) && !matches!(self.marker, marker::DHT | 0xc8 | marker::DAC)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend([0xff, self.marker]);
        out.extend((self.body.len() as u16 + 2).to_be_bytes());
        out.extend(&self.body);
    }
}

/// The bodies, after their signature, of the segments that have this marker and signature.
pub fn bodies<'a>(
    segments: &'a [Segment],
    marker: u8,
    signature: &'a [u8],
) -> impl Iterator<Item = &'a [u8]> {
    segments
        .iter()
        .filter(move |each| each.marker == marker)
        .filter_map(move |each| each.body.strip_prefix(signature))
}

/// Reads up to and including the header of the first scan, or to the end of a stream of tables.
pub fn read_segments(input: &mut impl Read) -> Result<Vec<Segment>> {
    let mut segments = Vec::new();
    let mut room = MOST_HEADER_BYTES;
    let mut pair = [0; 2];
    loop {
        // Stray bytes between segments are passed over, as other readers do.
        room = room.checked_sub(64).ok_or_else(|| damaged("its headers never end"))?;
        pair[0] = pair[1];
        input.read_exact(&mut pair[1..])?;
        match pair {
            [0xff, marker::EOI] => return Ok(segments),
            [0xff, 0 | 1 | marker::RST0..=marker::SOI | 0xff] | [..0xff, _] => {}
            [0xff, marker] => {
                input.read_exact(&mut pair)?;
                let mut body = vec![0; ByteOrder::Big.number(&pair).saturating_sub(2)];
                input.read_exact(&mut body)?;
                room = room.saturating_sub(body.len());
                pair = [0; 2];
                segments.push(Segment { marker, body });
                if marker == marker::SOS {
                    return Ok(segments);
                }
            }
        }
    }
}
