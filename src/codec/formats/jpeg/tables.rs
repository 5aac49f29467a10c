//! What the decoder and the encoder share: the standard's tables, and the way blocks are batched.

use libjpeg_turbo_rs::common::tables as standard;

/// Blocks are transformed this many at a time, side by side: each step of the arithmetic is then
/// one loop over the blocks, which the compiler vectorises for any processor, with no transposing.
pub const BATCH_BLOCKS: usize = 16;

/// For each coefficient of a block, in reading order, its place in the order of coding.
pub const ZIGZAG: [usize; 64] = libjpeg_turbo_rs::common::quant_table::NATURAL_ORDER;

/// A Huffman table as a file gives it.
#[derive(Clone, Copy)]
pub struct Huffman<'a> {
    /// How many codes there are of each length from 1 to 16.
    pub counts: &'a [u8],
    pub symbols: &'a [u8],
}

impl Huffman<'_> {
    /// The standard's DC and AC tables for luma (0) or chroma.
    pub fn standard(table_id: usize) -> [Huffman<'static>; 2] {
        let table = |counts: &'static [u8; 17], symbols| Huffman { counts: &counts[1..], symbols };
        if table_id == 0 {
            [
                table(&standard::DC_LUMINANCE_BITS, &standard::DC_LUMINANCE_VALUES[..]),
                table(&standard::AC_LUMINANCE_BITS, &standard::AC_LUMINANCE_VALUES),
            ]
        } else {
            [
                table(&standard::DC_CHROMINANCE_BITS, &standard::DC_CHROMINANCE_VALUES[..]),
                table(&standard::AC_CHROMINANCE_BITS, &standard::AC_CHROMINANCE_VALUES),
            ]
        }
    }

    /// Each symbol with its code and the code's length, in the order of the codes.
    pub fn codes(self) -> impl Iterator<Item = (u8, u32, u32)> {
        let lengths =
            (1..).zip(self.counts).flat_map(|(length, &count)| std::iter::repeat_n(length, count.into()));
        self.symbols.iter().zip(lengths).scan(0u32, |next, (&symbol, length): (_, u32)| {
            let code = *next >> (16 - length);
            *next += 1 << (16 - length);
            Some((symbol, code, length))
        })
    }
}

/// The standard's quantiser for luma (0) or chroma, scaled as libjpeg does, in reading order.
pub fn quantiser(table_id: usize, quality: u8) -> [u16; 64] {
    let table = if table_id == 0 {
        &standard::STD_LUMINANCE_QUANT_TABLE
    } else {
        &standard::STD_CHROMINANCE_QUANT_TABLE
    };
    libjpeg_turbo_rs::encode::tables::quality_scale_quant_table(table, quality)
}
