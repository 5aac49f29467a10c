//! The weighted sum of several rows, which is most of a blur, a resize and a convolution.

/// Sets `out` to the sum of each row times its weight, added up in order. Rows may be longer.
#[inline(always)]
pub(super) fn weighted_sum(rows: &[&[f32]], weights: &[f32], out: &mut [f32]) {
    match out.len() {
        64.. => in_blocks::<64>(rows, weights, out),
        8.. => in_blocks::<8>(rows, weights, out),
        _ => in_blocks::<1>(rows, weights, out),
    }
}

/// A block's sums stay in registers. The last block overlaps the one before it.
#[inline(always)]
fn in_blocks<const N: usize>(rows: &[&[f32]], weights: &[f32], out: &mut [f32]) {
    for start in (0..out.len()).step_by(N) {
        let start = start.min(out.len() - N);
        let mut sums = [0.0; N];
        for (row, &weight) in rows.iter().zip(weights) {
            let block = &row[start..start + N];
            for lane in 0..N {
                sums[lane] += block[lane] * weight;
            }
        }
        out[start..start + N].copy_from_slice(&sums);
    }
}
