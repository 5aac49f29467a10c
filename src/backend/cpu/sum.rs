//! Weighted sums of runs of samples, which are most of a blur, a resize and a convolution.
//!
//! They are made a block at a time, whose sums stay in registers.

/// Adds `weight` times the first samples of `run`.
#[inline(always)]
pub(super) fn add_weighted<const N: usize>(sums: &mut [f32; N], run: &[f32], weight: f32) {
    let block = &run[..N];
    for lane in 0..N {
        sums[lane] += block[lane] * weight;
    }
}

/// Where the blocks of a row start. The last overlaps the one before it.
#[inline(always)]
pub(super) fn block_starts<const N: usize>(length: usize) -> impl Iterator<Item = usize> {
    (0..length).step_by(N).map(move |start| start.min(length - N))
}

/// Evaluates `$body` with `$block` as the largest size of block that a row of `$length` samples and the registers have room for.
macro_rules! with_block {
    ($length:expr, $block:ident => $body:expr) => {
        match $length {
            128.. if $crate::system::has_wide_vectors() => {
                const $block: usize = 128;
                $body
            }
            64.. => {
                const $block: usize = 64;
                $body
            }
            8.. => {
                const $block: usize = 8;
                $body
            }
            _ => {
                const $block: usize = 1;
                $body
            }
        }
    };
}
pub(super) use with_block;

/// Convolves rows that are padded to the left and right. `weights` has as many for each, and they are added up in order.
#[inline(always)]
pub(super) fn convolve_rows<const N: usize>(
    rows: &[&[f32]],
    weights: &[f32],
    channels: usize,
    out: &mut [f32],
) {
    let across = weights.len() / rows.len();
    for start in block_starts::<N>(out.len()) {
        let (mut sums, mut first) = ([0.0; N], 0);
        for row in rows {
            let mut at = start;
            for &weight in &weights[first..first + across] {
                add_weighted(&mut sums, &row[at..at + N], weight);
                at += channels;
            }
            first += across;
        }
        out[start..start + N].copy_from_slice(&sums);
    }
}
