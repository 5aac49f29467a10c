//! Bicubic sampling where a warp is nearly level, as when a scan is straightened.
//!
//! There, neighbouring pixels mostly read the same rows and neighbouring columns. Such a *span* is a convolution
//! with weights for each sample, which vectorises. Its sums are those of the general way, in the same order.

use crate::base::geometry::Rect;

/// Positions and weights are worked out for this many pixels at a time, in loops that vectorise.
pub(super) const RUN: usize = 64;
/// The samples that are made at once.
const BLOCK: usize = 16;
/// With shorter spans, the general way is quicker.
const SHORTEST_MEAN_SPAN: usize = 4;
/// A span's last block runs on into the next span, which then covers that.
const ROOM: usize = 4 * RUN + BLOCK;

/// How far a fixed-point position lies past its pixel.
#[inline(always)]
pub(super) fn fraction(position: i64) -> f32 {
    (position as u32 >> 8) as i32 as f32 * (1.0 / 16_777_216.0)
}

/// The first of a position's four inputs, counted from `origin`.
#[inline(always)]
pub(super) fn first_input(position: i64, origin: usize) -> i32 {
    (position >> 32) as i32 - 1 - origin as i32
}

/// Catmull-Rom.
#[inline(always)]
pub(super) fn cubic_weights(t: f32) -> [f32; 4] {
    [
        ((-0.5 * t + 1.0) * t - 0.5) * t,
        (1.5 * t - 2.5) * t * t + 1.0,
        ((-1.5 * t + 2.0) * t + 0.5) * t,
        (0.5 * t - 0.5) * t * t,
    ]
}

#[repr(align(64))]
pub(super) struct LevelRun {
    /// Across and down, for each sample.
    fractions: [[f32; ROOM]; 2],
    made: [f32; ROOM],
}

impl LevelRun {
    pub const EMPTY: Self = Self { fractions: [[0.0; ROOM]; 2], made: [0.0; ROOM] };

    /// Fills `out`, unless the run is not level enough or comes near the edge of the input, which is `rect`.
    #[inline(always)]
    pub fn sample<const C: usize>(
        &mut self,
        [across, down]: &[[i64; RUN]; 2],
        (rows, rect): (&[&[f32]], Rect),
        out: &mut [[f32; C]],
    ) -> bool {
        // A bit for each pixel that starts a span, but the first.
        let mut breaks = 0u64;
        for x in 1..RUN {
            let follows =
                ((across[x] >> 32) - (across[x - 1] >> 32) == 1) & (down[x] >> 32 == down[x - 1] >> 32);
            breaks |= u64::from(!follows) << x;
        }
        breaks &= u64::MAX >> (RUN - out.len());
        if breaks.count_ones() as usize * SHORTEST_MEAN_SPAN > out.len() {
            return false;
        }
        for (fractions, positions) in self.fractions.iter_mut().zip([across, down]) {
            for (pixel, &position) in fractions.as_chunks_mut::<C>().0.iter_mut().zip(positions) {
                *pixel = [fraction(position); C];
            }
        }
        let mut start = 0;
        while start < out.len() {
            let end = (breaks.trailing_zeros() as usize).min(out.len());
            let (column, top) = (first_input(across[start], rect.x), first_input(down[start], rect.y));
            if column < 0
                || top < 0
                || !self.span::<C>(rows, [column as usize, top as usize], start * C..end * C)
            {
                return false;
            }
            breaks &= breaks.wrapping_sub(1);
            start = end;
        }
        out.as_flattened_mut().copy_from_slice(&self.made[..start * C]);
        true
    }

    #[inline(always)]
    fn span<const C: usize>(
        &mut self,
        rows: &[&[f32]],
        [column, top]: [usize; 2],
        samples: std::ops::Range<usize>,
    ) -> bool {
        let Some(&[a, b, c, d]) = rows.get(top..top + 4) else { return false };
        let Some(last_block) = a.len().checked_sub(3 * C + BLOCK) else { return false };
        if column * C + samples.len() > last_block + BLOCK {
            return false;
        }
        for own in samples.clone().step_by(BLOCK) {
            // At the end of the input, the last block moves back instead.
            let wanted = column * C + own - samples.start;
            let at = wanted.min(last_block);
            let Some(own) = own.checked_sub(wanted - at).filter(|&own| own >= samples.start) else {
                return false;
            };
            let [a, b, c, d] = [
                &a[at..][..3 * C + BLOCK],
                &b[at..][..3 * C + BLOCK],
                &c[at..][..3 * C + BLOCK],
                &d[at..][..3 * C + BLOCK],
            ];
            let (across, down) = (&self.fractions[0][own..][..BLOCK], &self.fractions[1][own..][..BLOCK]);
            let mut made = [0.0; BLOCK];
            for lane in 0..BLOCK {
                let (across, down) = (cubic_weights(across[lane]), cubic_weights(down[lane]));
                let term = |tap: usize| {
                    let at = lane + tap * C;
                    (0.0 + a[at] * down[0] + b[at] * down[1] + c[at] * down[2] + d[at] * down[3])
                        * across[tap]
                };
                made[lane] = term(0) + term(1) + term(2) + term(3);
            }
            self.made[own..][..BLOCK].copy_from_slice(&made);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_run_has_the_plain_sums() {
        let (mut random, rect) = (fastrand::Rng::with_seed(8), Rect::new(10, 20, 80, 30));
        let samples: Vec<f32> = (0..3 * rect.area()).map(|_| random.f32()).collect();
        let rows: Vec<&[f32]> = samples.chunks(3 * rect.width).collect();
        let (mut run, mut taken) = (LevelRun::EMPTY, 0);
        for _ in 0..500 {
            let mut line = |start: f64, step: f64| {
                let (start, step) = (start + 16.0 * random.f64(), step + 0.3 * (random.f64() - 0.5));
                std::array::from_fn(|x| ((start + step * x as f64) * 2f64.powi(32)) as i64)
            };
            let positions = [line(9.0, 1.0), line(26.0, 0.0)];
            let mut out = vec![[0.0; 3]; random.usize(1..=RUN)];
            if !run.sample::<3>(&positions, (&rows, rect), &mut out) {
                continue;
            }
            taken += 1;
            for ((pixel, x), y) in out.iter().zip(positions[0]).zip(positions[1]) {
                let (left, top) = (first_input(x, rect.x) as usize, first_input(y, rect.y) as usize);
                let mut expected = [0.0; 3];
                for (channel, expected) in expected.iter_mut().enumerate() {
                    for (column, across) in (left..).zip(cubic_weights(fraction(x))) {
                        let terms = rows[top..].iter().zip(cubic_weights(fraction(y)));
                        *expected +=
                            terms.map(|(row, down)| row[3 * column + channel] * down).sum::<f32>() * across;
                    }
                }
                assert_eq!(*pixel, expected);
            }
        }
        assert!((200..480).contains(&taken), "{taken}");
    }
}
