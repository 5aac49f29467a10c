//! Huffman decoding of one block: in full, or only to find where it ends.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::coded::BitReader;
use crate::codec::formats::jpeg::tables::{BATCH_BLOCKS, Huffman};

/// The coefficients of blocks side by side, in the order of coding.
pub type CoefficientBatch = [[i16; BATCH_BLOCKS]; 64];

const LOOKUP_BITS: u32 = 11;
const LEAP_BITS: u32 = 12;

// Steps that take the position in a block past its end, each into a range of its own.
pub const END_OF_BLOCK: u8 = 128;
pub const INVALID: u8 = 255;

/// The tiles of a TIFF have their tables in common, and making one takes longer than decoding a tile.
const TABLES_KEPT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    Level,
    /// For a block's further coefficients.
    Sequential,
    /// The same, but the end of a block has a value: the number of blocks after it that are empty.
    Progressive,
}

#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct HuffmanCode {
    /// The bits of the code and of the value after it. 0 stands for a code too long to look up.
    bits: u8,
    length: u8,
    /// The bits of the value.
    size: u8,
    /// How far it moves the position: its run of zeros, and one.
    step: u8,
}

impl HuffmanCode {
    /// Reads its value from bits that start with it.
    #[inline(always)]
    fn with_value(self, held: u64) -> Coefficient {
        let after = held << self.length;
        if self.step == END_OF_BLOCK {
            let more = (1 << self.size) + (after >> 1 >> (63 - self.size)) - 1;
            return Coefficient { bits: self.bits, step: self.step, value: more as i16 };
        }
        // A value that starts with a zero bit is negative, and is stored inverted.
        let negative = !(after as i64 >> 63);
        let size = ((after ^ negative as u64) >> 1 >> (63 - self.size)) as i64;
        Coefficient { bits: self.bits, step: self.step, value: ((size ^ negative) - negative) as i16 }
    }
}

/// A code and its value, where one look-up covers both.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
struct Coefficient {
    /// The bits of both, or 0 where one look-up does not cover them.
    bits: u8,
    step: u8,
    value: i16,
}

/// As many codes of a block as one look-up covers.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Leap {
    bits: u8,
    step: u8,
    /// How far all but the last of them move. The leap holds only if that stays inside the block.
    lead: u8,
}

pub struct DecodingTable {
    /// As [`Huffman::codes`] gives them.
    pub codes: Vec<(u8, u32, u32)>,
    coefficients: [Coefficient; 1 << LOOKUP_BITS],
    short: [HuffmanCode; 1 << LOOKUP_BITS],
    /// Each long code, after the first 16-bit pattern that is beyond it.
    long: Vec<(u32, HuffmanCode)>,
    leaps: OnceLock<Box<[Leap; 1 << LEAP_BITS]>>,
}

impl DecodingTable {
    /// `None` if there are more codes than their lengths allow.
    pub fn shared(huffman: Huffman, kind: TableKind) -> Option<Arc<Self>> {
        /// Each after its definition, and the latest last.
        static KEPT: Mutex<Vec<(Vec<u8>, Arc<DecodingTable>)>> = Mutex::new(Vec::new());
        let definition = [&[kind as u8], huffman.counts, huffman.symbols].concat();
        if let Some((_, table)) = KEPT.lock().iter().find(|(known, _)| *known == definition) {
            return Some(table.clone());
        }
        let table = Arc::<Self>::from(Self::new(huffman, kind)?);
        let mut kept = KEPT.lock();
        if kept.len() == TABLES_KEPT {
            kept.remove(0);
        }
        kept.push((definition, table.clone()));
        Some(table)
    }

    fn new(huffman: Huffman, kind: TableKind) -> Option<Box<Self>> {
        let mut table = Box::new(Self {
            codes: huffman.codes().collect(),
            coefficients: [Coefficient::default(); _],
            short: [HuffmanCode::default(); _],
            long: Vec::new(),
            leaps: OnceLock::new(),
        });
        for (symbol, pattern, length) in huffman.codes() {
            let run = symbol >> 4;
            let (size, step) = match (kind, run, symbol & 15) {
                (TableKind::Sequential, ..15, 0) => (0, END_OF_BLOCK),
                (TableKind::Progressive, ..15, 0) => (run, END_OF_BLOCK),
                (_, _, size) => (size, run + 1),
            };
            let code = HuffmanCode { bits: length as u8 + size, length: length as u8, size, step };
            if pattern >> length != 0 {
                return None;
            } else if let Some(spare) = LOOKUP_BITS.checked_sub(length) {
                table.short[(pattern << spare) as usize..][..1 << spare].fill(code);
            } else {
                table.long.push(((pattern + 1) << (16 - length), code));
            }
        }
        for (pattern, (out, code)) in (0..).zip(table.coefficients.iter_mut().zip(table.short)) {
            if u32::from(code.bits) <= LOOKUP_BITS {
                *out = code.with_value(pattern << (64 - LOOKUP_BITS));
            }
        }
        Some(table)
    }

    #[inline(always)]
    fn code(&self, held: u64) -> HuffmanCode {
        match self.short[(held >> (64 - LOOKUP_BITS)) as usize] {
            HuffmanCode { bits: 0, .. } => self.long_code((held >> 48) as u32),
            code => code,
        }
    }

    #[cold]
    fn long_code(&self, pattern: u32) -> HuffmanCode {
        let found = self.long.get(self.long.partition_point(|(beyond, _)| *beyond <= pattern));
        found.map_or(HuffmanCode { bits: 16, length: 16, size: 0, step: INVALID }, |(_, code)| *code)
    }

    #[inline(always)]
    fn leaps(&self) -> &[Leap; 1 << LEAP_BITS] {
        self.leaps.get_or_init(|| Box::new(std::array::from_fn(|pattern| self.leap(pattern as u64))))
    }

    fn leap(&self, pattern: u64) -> Leap {
        let mut leap = Leap { bits: 0, step: 0, lead: u8::MAX };
        while leap.step < 64 {
            let code = self.code(pattern << (64 - LEAP_BITS) << leap.bits);
            if u32::from(leap.bits + code.length) > LEAP_BITS {
                break;
            }
            leap = Leap { bits: leap.bits + code.bits, step: leap.step + code.step, lead: leap.step };
        }
        leap
    }
}

/// Takes the next code, and returns its value and its step. Four may be taken for each refill.
#[inline(always)]
pub fn take(bits: &mut BitReader, table: &DecodingTable) -> (i16, usize) {
    let found = &table.coefficients[(bits.held >> (64 - LOOKUP_BITS)) as usize];
    if found.bits != 0 {
        bits.consume(found.bits);
        return (found.value, found.step.into());
    }
    std::hint::cold_path();
    bits.refill();
    let found = table.code(bits.held).with_value(bits.held);
    bits.consume(found.bits);
    bits.refill();
    (found.value, found.step.into())
}

#[inline(always)]
fn ended_well(position: usize) -> bool {
    (position == 64) | (position.wrapping_sub(END_OF_BLOCK.into()) < 64)
}

/// Decodes into one block of a batch that is all zero. Returns whether the codes made sense.
#[inline(always)]
pub fn decode_block(
    bits: &mut BitReader,
    [dc, ac]: [&DecodingTable; 2],
    level: &mut i16,
    batch: &mut CoefficientBatch,
    block: usize,
) -> bool {
    bits.refill();
    let (change, first) = take(bits, dc);
    *level = level.wrapping_add(change);
    batch[0][block % BATCH_BLOCKS] = *level;
    let mut last = 0;
    'block: loop {
        for _ in 0..3 {
            let (value, step) = take(bits, ac);
            last += step;
            if last >= 63 {
                batch[63][block % BATCH_BLOCKS] = value;
                break 'block;
            }
            batch[last][block % BATCH_BLOCKS] = value;
        }
        bits.refill();
    }
    (first == 1) & ended_well(last + 1)
}

/// Like [`decode_block`], but keeps only the level, and is several times faster.
#[inline(always)]
pub fn skip_block(bits: &mut BitReader, [dc, ac]: [&DecodingTable; 2], level: &mut i16) -> bool {
    bits.refill();
    let (change, first) = take(bits, dc);
    *level = level.wrapping_add(change);
    let leaps = ac.leaps();
    let mut position = 1;
    while position < 64 {
        let leap = leaps[(bits.held >> (64 - LEAP_BITS)) as usize];
        if position + usize::from(leap.lead) < 64 {
            bits.consume(leap.bits);
            position += usize::from(leap.step);
        } else {
            position += take(bits, ac).1;
        }
        bits.refill();
    }
    (first == 1) & ended_well(position)
}
