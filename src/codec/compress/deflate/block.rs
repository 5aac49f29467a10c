//! Writes tokens as one block with Huffman codes of its own (RFC 1951).

use super::huffman::{self, Code};
use super::matches::{BLOCK, Tokens, boxed};
use crate::system::vectorised;

/// One less than deflate allows, so that four literals and their length fit in a word.
const LONGEST_CODE: u32 = 14;
const END_OF_BLOCK: usize = 256;

pub struct BlockWriter {
    bytes: Vec<u8>,
    tail: Tail,
    /// For each token of a block, its bits above a byte that counts them.
    coded: Box<[u64; BLOCK]>,
}

#[derive(Clone, Copy, Default)]
struct Tail {
    /// The whole bytes written, and the bits that do not yet make another.
    length: usize,
    bits: u64,
    count: u32,
}

impl Tail {
    #[inline(always)]
    fn put(&mut self, bits: u64, count: u32, bytes: &mut [u8]) {
        self.bits |= bits << self.count;
        self.count += count;
        bytes[self.length..self.length + 8].copy_from_slice(&self.bits.to_le_bytes());
        self.length += self.count as usize / 8;
        self.bits >>= self.count & 56;
        self.count %= 8;
    }
}

impl Default for BlockWriter {
    fn default() -> Self {
        Self { bytes: Vec::new(), tail: Tail::default(), coded: boxed() }
    }
}

impl BlockWriter {
    pub fn reset(&mut self) {
        self.tail = Tail::default();
    }

    /// Ends with an empty stored block, which brings the stream to a whole byte.
    pub fn finish(&mut self, last: bool) -> &[u8] {
        self.put(last.into(), 3);
        self.put(0, (8 - self.tail.count) % 8);
        self.put(0xffff_0000, 32);
        &self.bytes[..self.tail.length]
    }

    fn put(&mut self, bits: u32, count: u32) {
        self.tail.put(bits.into(), count, &mut self.bytes);
    }
}

/// The symbol for a length or a distance, counted from the least, and how many extra bits it has.
/// Each doubling of the value is shared among `1 << detail` symbols.
#[inline(always)]
fn symbol(value: u32, detail: u32) -> (usize, u32) {
    let extra = (value | 1 << detail).ilog2() - detail;
    (((extra << detail) + (value >> extra)) as usize, extra)
}

fn length_symbol(length: usize) -> (usize, u32) {
    let (symbol, extra) = if length == 258 { (28, 0) } else { symbol(length as u32 - 3, 2) };
    (END_OF_BLOCK + 1 + symbol, extra)
}

vectorised!(
    /// Writes the tokens and clears them.
    pub fn write<const UNIT: usize>(tokens: &mut Tokens, out: &mut BlockWriter) {
        let literals = &tokens.literals[..tokens.literal_count];
        let matches = &tokens.matches[..tokens.match_count];
        // Each byte of a unit is counted apart, so that equal neighbours do not wait for each other.
        let mut bytes = [[0; 256]; UNIT];
        let mut lengths = [0; 512];
        let mut distances = [0; 32];
        for token in literals {
            for (index, counts) in bytes.iter_mut().enumerate() {
                counts[token.byte(index)] += 1;
            }
        }
        for token in matches {
            lengths[token.value as usize % 512] += 1;
            distances[symbol((token.value >> 16) - 1, 1).0 % 32] += 1;
        }
        let mut counts = [0; 286];
        for byte in 0..256 {
            counts[byte] = bytes.iter().map(|counts| counts[byte]).sum();
        }
        for token in &tokens.bytes {
            counts[token.value as usize] += 1;
        }
        for length in 3..=258 {
            counts[length_symbol(length).0] += lengths[length];
        }
        counts[END_OF_BLOCK] = 1;
        let codes = huffman::codes(counts, LONGEST_CODE);
        let distance_codes = huffman::codes(distances, LONGEST_CODE);

        let mut length_codes = [Code::default(); 512];
        for (length, out) in length_codes.iter_mut().enumerate().take(259).skip(3) {
            let (symbol, extra) = length_symbol(length);
            let Code { bits, length: width } = codes[symbol];
            *out = Code { bits: bits | ((length as u32 - 3) % (1 << extra)) << width, length: width + extra };
        }
        let coded = &mut *out.coded;
        let pack = |bits: u64, count: u32| bits << 8 | u64::from(count);
        for token in literals {
            let mut bits = 0;
            let mut count = 0;
            for index in 0..UNIT {
                let code = codes[token.byte(index)];
                bits |= u64::from(code.bits) << count;
                count += code.length;
            }
            coded[token.place as usize % BLOCK] = pack(bits, count);
        }
        for token in matches {
            let first = length_codes[token.value as usize % 512];
            let distance = (token.value >> 16) - 1;
            let (symbol, extra) = symbol(distance, 1);
            let second = distance_codes[symbol % 32];
            let rest = u64::from(second.bits | (distance % (1 << extra)) << second.length);
            coded[token.place as usize % BLOCK] =
                pack(u64::from(first.bits) | rest << first.length, first.length + second.length + extra);
        }
        for token in &tokens.bytes {
            coded[token.place as usize] =
                pack(codes[token.value as usize].bits.into(), codes[token.value as usize].length);
        }

        out.bytes.resize(out.bytes.len().max(out.tail.length + 7 * tokens.count() + 1024), 0);
        write_header(&codes, &distance_codes[..30], out);
        let mut tail = out.tail;
        let bytes = &mut out.bytes[..];
        for coded in &out.coded[..tokens.count()] {
            tail.put(coded >> 8, u32::from(*coded as u8), bytes);
        }
        out.tail = tail;
        out.put(codes[END_OF_BLOCK].bits, codes[END_OF_BLOCK].length);
        tokens.clear();
    }
);

fn write_header(codes: &[Code], distance_codes: &[Code], out: &mut BlockWriter) {
    const NOT_LAST_AND_DYNAMIC: u32 = 0b100;
    const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
    // The lengths of the codes, with runs shortened: a symbol, and extra bits with their count.
    let lengths: Vec<usize> = codes.iter().chain(distance_codes).map(|code| code.length as usize).collect();
    let mut items = Vec::new();
    let mut at = 0;
    while let Some(&length) = lengths.get(at) {
        let run = lengths[at..].iter().take(138).take_while(|&&next| next == length).count();
        let (item, covered) = match (length, run) {
            (0, 11..) => ((18, run - 11, 7), run),
            (0, 3..) => ((17, run - 3, 3), run),
            (_, 3..) if at > 0 && lengths[at - 1] == length => ((16, run.min(6) - 3, 2), run.min(6)),
            _ => ((length, 0, 0), 1),
        };
        items.push(item);
        at += covered;
    }
    let mut counts = [0; 19];
    for (symbol, ..) in &items {
        counts[*symbol] += 1;
    }
    let item_codes = huffman::codes(counts, 7);

    out.put(NOT_LAST_AND_DYNAMIC, 3);
    out.put(codes.len() as u32 - 257, 5);
    out.put(distance_codes.len() as u32 - 1, 5);
    out.put(ORDER.len() as u32 - 4, 4);
    for &symbol in ORDER.iter() {
        out.put(item_codes[symbol].length, 3);
    }
    for (symbol, extra, count) in items {
        out.put(item_codes[symbol].bits, item_codes[symbol].length);
        out.put(extra as u32, count);
    }
}
