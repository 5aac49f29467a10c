//! A deflate compressor for predicted pixels.
//!
//! It looks for repeats only where a pixel starts, and each of its stages is a loop without
//! branches. docs/formats.md measures it against a general compressor.

mod huffman;
mod matches;

mod block;

use block::BlockWriter;
use matches::{Finder, READ_AHEAD, Tokens};

use crate::raster::{Buffer, Layout};

/// What a zlib stream starts with.
pub const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];

#[derive(Default)]
pub struct Deflater {
    input: Buffer,
    length: usize,
    finder: Finder,
    tokens: Tokens,
    bits: BlockWriter,
}

impl Deflater {
    /// The buffer for the next input, for the caller to fill.
    pub fn input(&mut self, length: usize) -> &mut [u8] {
        self.length = length;
        let (input, padding) = self.input.reuse(length + READ_AHEAD).split_at_mut(length);
        padding.fill(0);
        input
    }

    /// The Adler-32 checksum of the input.
    pub fn checksum(&self) -> u32 {
        libdeflater::adler32(&self.input[..self.length])
    }

    /// Compresses the input, which is rows of `stride` bytes, each starting with `lead` bytes that
    /// are not pixels. The result ends on a byte, so unless it is the `last` another can follow.
    pub fn compress(&mut self, layout: Layout, stride: usize, lead: usize, last: bool) -> &[u8] {
        self.finder.reset();
        self.bits.reset();
        match layout.bytes() {
            3 => self.compress_units::<3>(stride, lead),
            bytes if bytes % 4 == 0 => self.compress_units::<4>(stride, lead),
            bytes if bytes % 2 == 0 => self.compress_units::<2>(stride, lead),
            _ => self.compress_units::<1>(stride, lead),
        }
        self.bits.finish(last)
    }

    fn compress_units<const UNIT: usize>(&mut self, stride: usize, lead: usize) {
        for row in (0..self.length).step_by(stride) {
            for start in (row + lead..row + stride).step_by(matches::RUN * UNIT) {
                let end = (start + matches::RUN * UNIT).min(row + stride);
                self.finder.parse::<UNIT>(
                    &self.input,
                    if start == row + lead { lead } else { 0 },
                    start..end,
                    &mut self.tokens,
                );
                if self.tokens.is_full() || end == self.length {
                    block::write::<UNIT>(&mut self.tokens, &mut self.bits);
                }
            }
        }
    }
}

/// A whole zlib stream for bytes that are not pixels, from a general compressor.
pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut compressor = libdeflater::Compressor::default();
    let mut packed = vec![0; compressor.zlib_compress_bound(bytes.len())];
    let length = compressor.zlib_compress(bytes, &mut packed).expect("the bound leaves room");
    packed.truncate(length);
    packed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Depth;

    #[test]
    fn another_inflater_gets_any_mix_of_noise_and_repeats_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut deflater = Deflater::default();
        for round in 0..200 {
            let layout = Layout::new([Depth::U8, Depth::U16, Depth::F32][round % 3], 1 + round / 3 % 4);
            let lead = random.usize(..2);
            let width = random.usize(1..[4, 300, 20_000][round / 12 % 3]);
            let stride = lead + width * layout.bytes();
            let length = stride * random.usize(1..2 + 200_000 / stride);
            let mut data = vec![0];
            while data.len() < length {
                let reach = 1 << random.u8(..18);
                let count = 1 << random.u8(1..11);
                let spread = random.u8(..9);
                let back = random.usize(1..=data.len().min(reach));
                for _ in 0..random.usize(..count) {
                    data.push(if spread % 2 == 1 {
                        data[data.len() - back]
                    } else {
                        (random.u16(..256) >> spread) as u8
                    });
                }
            }
            deflater.input(length).copy_from_slice(&data[..length]);
            let mut back = vec![0; length];
            let outcome = libdeflater::Decompressor::new()
                .deflate_decompress(deflater.compress(layout, stride, lead, true), &mut back);
            assert!(outcome == Ok(length) && back == data[..length], "round {round}");
        }
    }
}
