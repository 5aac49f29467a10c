//! TIFF's predictors, which store each sample as its difference from the one to its left.

use crate::codec::file::{Order, grown};
use crate::codec::samples::reorder;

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
    pub fn undo(self, row: &mut [u8], channels: usize, width: usize, order: Order, spare: &mut Vec<u8>) {
        match self {
            Self::None => {}
            Self::Horizontal => {
                reorder(row, width, order);
                accumulate(row, channels, width);
                reorder(row, width, order);
            }
            Self::Float => {
                let grouped = grown(spare, row.len());
                grouped.copy_from_slice(row);
                accumulate(grouped, channels, 1);
                for (rank, group) in grouped.chunks_exact(row.len() / width).enumerate() {
                    let place = if order == Order::Big { rank } else { width - 1 - rank };
                    row.chunks_exact_mut(width).zip(group).for_each(|(sample, byte)| sample[place] = *byte);
                }
            }
        }
    }

    /// Fills `out` with the differences of a row in the machine's byte order.
    pub fn apply(self, row: &[u8], channels: usize, width: usize, out: &mut [u8], spare: &mut Vec<u8>) {
        match self {
            Self::None => out.copy_from_slice(row),
            Self::Horizontal => difference(row, channels, width, out),
            Self::Float => {
                let grouped = grown(spare, row.len());
                for (rank, group) in grouped.chunks_exact_mut(row.len() / width).enumerate() {
                    let place = if Order::NATIVE == Order::Big { rank } else { width - 1 - rank };
                    row.chunks_exact(width).zip(group).for_each(|(sample, byte)| *byte = sample[place]);
                }
                difference(grouped, channels, 1, out);
            }
        }
    }
}

fn difference(row: &[u8], channels: usize, width: usize, out: &mut [u8]) {
    out[..channels * width].copy_from_slice(&row[..channels * width]);
    with_word!(width, Word => {
        let row = row.as_chunks().0;
        for ((out, this), left) in out.as_chunks_mut().0[channels..].iter_mut().zip(&row[channels..]).zip(row) {
            *out = Word::from_ne_bytes(*this).wrapping_sub(Word::from_ne_bytes(*left)).to_ne_bytes();
        }
    });
}

fn accumulate(row: &mut [u8], channels: usize, width: usize) {
    with_word!(width, Word => {
        let row = row.as_chunks_mut().0;
        let add = |a, b| Word::from_ne_bytes(a).wrapping_add(Word::from_ne_bytes(b)).to_ne_bytes();
        match channels {
            1 => running_sums::<_, 1>(row, add),
            3 => running_sums::<_, 3>(row, add),
            4 => running_sums::<_, 4>(row, add),
            _ => (channels..row.len()).for_each(|at| row[at] = add(row[at], row[at - channels])),
        }
    });
}

/// With the channel count known, the sums stay in registers.
fn running_sums<T: Copy, const N: usize>(row: &mut [T], add: impl Fn(T, T) -> T) {
    let Some((&mut mut sums, rest)) = row.as_chunks_mut::<N>().0.split_first_mut() else { return };
    for pixel in rest {
        for (sum, sample) in sums.iter_mut().zip(pixel) {
            *sum = add(*sum, *sample);
            *sample = *sum;
        }
    }
}
