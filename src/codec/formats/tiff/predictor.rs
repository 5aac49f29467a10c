//! TIFF's predictors, which store each sample as its difference from the one to its left.

use crate::codec::io::bytes::ByteOrder;
use crate::codec::samples::encoding::reorder;
use crate::raster::Buffer;
use crate::system::vectorised;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictor {
    None = 1,
    Horizontal = 2,
    /// The bytes of a row are grouped by significance, and differenced as bytes.
    Float = 3,
}

/// Evaluates `$body` with `$word` naming the unsigned type of `$width` bytes.
macro_rules! with_word {
    ($width:expr, $word:ident => $body:expr) => {
        match $width {
            1 => {
                type $word = u8;
                $body
            }
            2 => {
                type $word = u16;
                $body
            }
            4 => {
                type $word = u32;
                $body
            }
            _ => {
                type $word = u64;
                $body
            }
        }
    };
}

impl Predictor {
    /// Restores a row of `channels` samples of `width` bytes a pixel, in the given byte order.
    pub fn undo(self, row: &mut [u8], channels: usize, width: usize, order: ByteOrder, spare: &mut Buffer) {
        match self {
            Self::None => {}
            Self::Horizontal => {
                reorder(row, width, order);
                accumulate(row, channels, width, spare.reuse(row.len()));
                reorder(row, width, order);
            }
            Self::Float => {
                let grouped = spare.reuse(row.len());
                accumulate(row, channels, 1, grouped);
                grouped.copy_from_slice(row);
                for (rank, group) in grouped.chunks_exact(row.len() / width).enumerate() {
                    let place = if order == ByteOrder::Big { rank } else { width - 1 - rank };
                    for (sample, byte) in row.chunks_exact_mut(width).zip(group) {
                        sample[place] = *byte;
                    }
                }
            }
        }
    }

    /// Fills `out` with the differences of a row in the machine's byte order.
    pub fn apply(self, row: &[u8], channels: usize, width: usize, out: &mut [u8], spare: &mut Buffer) {
        match self {
            Self::None => out.copy_from_slice(row),
            Self::Horizontal => combine::<false>(row, channels * width, width, out),
            Self::Float => {
                let grouped = spare.reuse(row.len());
                for (rank, group) in grouped.chunks_exact_mut(row.len() / width).enumerate() {
                    let place = if ByteOrder::NATIVE == ByteOrder::Big { rank } else { width - 1 - rank };
                    for (sample, byte) in row.chunks_exact(width).zip(group) {
                        *byte = sample[place];
                    }
                }
                combine::<false>(grouped, channels, 1, out);
            }
        }
    }
}

vectorised!(
    /// Adds to each sample of `width` bytes the one that is `reach` bytes before it, or subtracts it.
    fn combine<const ADD: bool>(row: &[u8], reach: usize, width: usize, out: &mut [u8]) {
        let reach = reach.min(row.len());
        out[..reach].copy_from_slice(&row[..reach]);
        with_word!(width, Word => {
                    let these = row[reach..].as_chunks().0;
        let before = &row.as_chunks().0[..these.len()];
        let out = &mut out[reach..].as_chunks_mut().0[..these.len()];
                    for index in 0..these.len() {
        let this = Word::from_ne_bytes(these[index]);
        let before = Word::from_ne_bytes(before[index]);
                        out[index] = if ADD { this.wrapping_add(before) } else { this.wrapping_sub(before) }.to_ne_bytes();
                    }
                });
    }
);

/// Running sums, as passes that vectorise: each doubles how far back the sums reach.
fn accumulate(row: &mut [u8], channels: usize, width: usize, spare: &mut [u8]) {
    let mut reach = channels * width;
    while reach < 128 {
        combine::<true>(row, reach, width, spare);
        combine::<true>(spare, 2 * reach, width, row);
        reach *= 4;
    }
    let mut runs = row.chunks_mut(reach);
    let Some(mut before) = runs.next() else { return };
    for run in runs {
        with_word!(width, Word => {
            for (this, before) in run.as_chunks_mut().0.iter_mut().zip(before.as_chunks().0) {
                *this = Word::from_ne_bytes(*this).wrapping_add(Word::from_ne_bytes(*before)).to_ne_bytes();
            }
        });
        before = run;
    }
}
