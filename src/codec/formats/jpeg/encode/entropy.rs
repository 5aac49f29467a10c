//! Huffman coding of quantised blocks.

use super::fdct::QuantisedBatch;
use crate::codec::formats::jpeg::tables::{BATCH_BLOCKS, Huffman};
use crate::system::vectorised;

/// For each symbol: its code, shifted to leave room for the value's bits, and the length of both.
pub struct Codes([(u32, u32); 256]);

impl Codes {
    pub fn new(table: Huffman) -> Self {
        let mut codes = [(0, 0); 256];
        for (symbol, code, length) in table.codes() {
            codes[usize::from(symbol)] = (code << (symbol & 15), length + u32::from(symbol & 15));
        }
        Self(codes)
    }
}

/// A batch of MCUs takes less than this holds, and any 16-bit index leaves room for a word.
type StagedBytes = [u8; (1 << 16) + 8];

/// Bits on their way to the end of a file's bytes.
pub struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    staging: Box<StagedBytes>,
    buffer: BitBuffer,
}

#[derive(Clone, Copy, Default)]
struct BitBuffer {
    /// The whole bytes that are staged.
    length: usize,
    /// The latest bits, of which the lowest `count` are not yet a whole byte.
    bits: u64,
    count: u32,
}

impl BitBuffer {
    /// Adds the code for a run of zeros and a value, without a branch.
    #[inline(always)]
    fn put(&mut self, codes: &Codes, zeros: u32, value: i32, staging: &mut StagedBytes) {
        let size = 32 - value.unsigned_abs().leading_zeros();
        let (code, length) = codes.0[usize::from((zeros << 4 | size) as u8)];
        // A negative value is stored inverted.
        let value = (value + (value >> 31)) as u32 & !(u32::MAX << (size % 32));
        self.bits = self.bits.wrapping_shl(length) | u64::from(code | value);
        self.count += length;
        staging[usize::from(self.length as u16)..][..8]
            .copy_from_slice(&self.bits.rotate_right(self.count).to_be_bytes());
        self.length += self.count as usize / 8;
        self.count %= 8;
    }
}

impl<'a> BitWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        let staging = vec![0; size_of::<StagedBytes>()].try_into().expect("the length is the staging's");
        Self { out, staging, buffer: BitBuffer::default() }
    }

    /// Pads the last byte with ones.
    pub fn finish(mut self) {
        let BitBuffer { length, bits, count } = self.buffer;
        self.staging[length] = ((bits << 8 | 0xff) >> count) as u8;
        self.buffer.length += usize::from(count > 0);
        self.flush();
    }

    fn flush(&mut self) {
        append_stuffed(&self.staging[..self.buffer.length], self.out);
        self.buffer.length = 0;
    }
}

/// Appends coded data, with a zero after each 0xff so that it is not taken for a marker.
pub fn append_stuffed(data: &[u8], out: &mut Vec<u8>) {
    // Room for the zeros and a marker spares a second allocation.
    out.reserve(data.len() + data.len() / 32 + 2);
    let mut start = 0;
    for at in memchr::memchr_iter(0xff, data) {
        out.extend_from_slice(&data[start..=at]);
        out.push(0);
        start = at + 1;
    }
    out.extend_from_slice(&data[start..]);
}

vectorised!(
    /// Codes `count` MCUs from the batches of luma, in reading order, and those of chroma.
    pub fn encode(
        output: &mut BitWriter,
        batches: &[QuantisedBatch],
        sampling: usize,
        count: usize,
        codes: [&[Codes; 2]; 2],
        levels: &mut [i32; 4],
    ) {
        let (luma, chroma) = batches.split_at(sampling * sampling);
        let mut buffer = output.buffer;
        let staging = &mut *output.staging;
        for mcu in 0..count {
            for y in 0..sampling {
                for x in mcu * sampling..(mcu + 1) * sampling {
                    encode_block(
                        &mut buffer,
                        staging,
                        (&luma[y * sampling + x / BATCH_BLOCKS], x),
                        codes[0],
                        &mut levels[0],
                    );
                }
            }
            for (batch, level) in chroma.iter().zip(&mut levels[1..]) {
                encode_block(&mut buffer, staging, (batch, mcu), codes[1], level);
            }
        }
        output.buffer = buffer;
        if buffer.length > 8 << 10 {
            output.flush();
        }
    }
);

#[inline(always)]
fn encode_block(
    buffer: &mut BitBuffer,
    staging: &mut StagedBytes,
    (batch, block): (&QuantisedBatch, usize),
    [dc, ac]: &[Codes; 2],
    level: &mut i32,
) {
    let block = block % BATCH_BLOCKS;
    let own = batch.values[0][block];
    buffer.put(dc, 0, own - std::mem::replace(level, own), staging);

    let mut present = u64::from(batch.present[0][block] & !1) | u64::from(batch.present[1][block]) << 32;
    let mut next = 1;
    while present != 0 {
        let place = present.trailing_zeros();
        let value = batch.values[place as usize % 64][block];
        let mut zeros = place - next;
        while zeros >= 16 {
            buffer.put(ac, 15, 0, staging);
            zeros -= 16;
        }
        buffer.put(ac, zeros, value, staging);
        present = present & (present - 1);
        next = place + 1;
    }
    if next < 64 {
        // The end of the block.
        buffer.put(ac, 0, 0, staging);
    }
}
