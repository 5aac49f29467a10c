//! The scans of a progressive picture, each of which has some bits of some coefficients.
//!
//! All the scans are read side by side, a row of MCUs at a time, so the picture is never held whole.

use super::coded::BitReader;
use super::entropy::{CoefficientBatch, DecodingTable, END_OF_BLOCK, INVALID, take};
use super::frame::{Frame, Plane};
use super::scan::{Scan, ScanCursor};
use crate::base::error::Result;
use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;
use crate::system::vectorised;

/// For each block of a batch, a bit for each coefficient that is known not to be zero.
pub type Present = [u64; BATCH_BLOCKS];

/// The batch that holds a plane's block, from its column in the picture and its row in the MCU.
#[inline(always)]
fn batch_of(frame: &Frame, plane: &Plane, column: usize, row: usize) -> usize {
    let (run, across) = (column / BATCH_BLOCKS, plane.sampling.width);
    run / across * frame.batches_in_a_group + plane.first_batch + row * across + run % across
}

vectorised!(
    /// Adds what a scan has of a row of MCUs. Unless `IN_FULL`, the batches get only their levels.
    pub fn decode<const IN_FULL: bool>(
        (scan, cursor): (&Scan, &mut ScanCursor),
        frame: &Frame,
        mcu_row: usize,
        batches: &mut [CoefficientBatch],
        present: &mut [Present],
    ) -> Result<()> {
        let [member] = &scan.members[..] else { return interleaved_levels(scan, cursor, frame, batches) };
        // By itself, a plane has no blocks beyond its edges, and each block is an MCU.
        let (plane, table) = (&frame.planes[member.plane], &*member.tables[0]);
        let (blocks, down) = (plane.size.at_level(3), plane.sampling.height);
        for row in 0..down.min(blocks.height.saturating_sub(mcu_row * down)) {
            for first in (0..blocks.width).step_by(BATCH_BLOCKS) {
                let index = batch_of(frame, plane, first, row);
                let (batch, present) = (&mut batches[index], &mut present[index]);
                for (lane, present) in present.iter_mut().enumerate().take(blocks.width - first) {
                    cursor.begin_mcu(scan)?;
                    let ScanCursor { coded, state } = cursor;
                    let mut block = Block::<IN_FULL> { scan, batch, lane, present };
                    if scan.band.start == 0 {
                        let (level, out) = (&mut state.levels[member.plane], &mut block.batch[0][lane]);
                        coded.mcu(|bits| take_level(bits, scan, table, level, out))?;
                    } else if scan.refines {
                        coded.mcu(
                            #[inline(always)]
                            |bits| block.refine(bits, table, &mut state.empty_blocks),
                        )?;
                    } else if state.empty_blocks > 0 {
                        state.empty_blocks -= 1;
                    } else {
                        coded.mcu(
                            #[inline(always)]
                            |bits| block.begin(bits, table, &mut state.empty_blocks),
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
);

#[inline(always)]
fn interleaved_levels(
    scan: &Scan,
    cursor: &mut ScanCursor,
    frame: &Frame,
    batches: &mut [CoefficientBatch],
) -> Result<()> {
    for mcu in 0..frame.grid.width {
        cursor.begin_mcu(scan)?;
        let (group, place) =
            (&mut batches[mcu / BATCH_BLOCKS * frame.batches_in_a_group..], mcu % BATCH_BLOCKS);
        cursor.coded.mcu(
            #[inline(always)]
            |bits| {
                let mut sound = true;
                for member in &scan.members {
                    let Plane { sampling, first_batch, .. } = frame.planes[member.plane];
                    for row in 0..sampling.height {
                        for column in place * sampling.width..(place + 1) * sampling.width {
                            let batch =
                                &mut group[first_batch + row * sampling.width + column / BATCH_BLOCKS];
                            let (level, out) = (
                                &mut cursor.state.levels[member.plane],
                                &mut batch[0][column % BATCH_BLOCKS],
                            );
                            sound &= take_level(bits, scan, &member.tables[0], level, out);
                        }
                    }
                }
                sound
            },
        )?;
    }
    Ok(())
}

#[inline(always)]
fn take_level(
    bits: &mut BitReader,
    scan: &Scan,
    table: &DecodingTable,
    level: &mut i16,
    out: &mut i16,
) -> bool {
    bits.refill();
    if scan.refines {
        *out |= (bits.take(1) as i16) << scan.shift;
        return true;
    }
    let (change, step) = take(bits, table);
    *level = level.wrapping_add(change);
    *out = *level << scan.shift;
    step == 1
}

/// A block in a scan of further coefficients. Its methods return whether the codes made sense.
struct Block<'a, const IN_FULL: bool> {
    scan: &'a Scan,
    batch: &'a mut CoefficientBatch,
    lane: usize,
    present: &'a mut u64,
}

impl<const IN_FULL: bool> Block<'_, IN_FULL> {
    #[inline(always)]
    fn set(&mut self, place: usize, value: i16) {
        *self.present |= u64::from(value != 0) << (place % 64);
        if IN_FULL {
            self.batch[place % 64][self.lane % BATCH_BLOCKS] = value << self.scan.shift;
        }
    }

    /// Takes the high bits of the band's coefficients.
    #[inline(always)]
    fn begin(&mut self, bits: &mut BitReader, table: &DecodingTable, empty_blocks: &mut usize) -> bool {
        let mut next = self.scan.band.start;
        while next < self.scan.band.end {
            let (value, step) = take(bits, table);
            bits.refill();
            next += step;
            if step >= usize::from(END_OF_BLOCK) {
                *empty_blocks = value as usize;
                return step != usize::from(INVALID);
            } else if next > self.scan.band.end {
                return value == 0;
            }
            self.set(next - 1, value);
        }
        true
    }

    /// Takes one bit more. Codes place new coefficients by counting zeros, and each older coefficient
    /// that is passed on the way has a plain bit.
    #[inline(always)]
    fn refine(&mut self, bits: &mut BitReader, table: &DecodingTable, empty_blocks: &mut usize) -> bool {
        let mut ahead = u64::MAX << self.scan.band.start & u64::MAX >> (64 - self.scan.band.end);
        let (older, mut corrections) = (*self.present & ahead, 0);
        while *empty_blocks == 0 && ahead != 0 {
            let (value, step) = take(bits, table);
            if step == usize::from(INVALID) {
                return false;
            } else if step >= usize::from(END_OF_BLOCK) {
                *empty_blocks = value as usize + 1;
                break;
            }
            let zeros = without_lowest(ahead & !older, step - 1);
            if zeros == 0 && value != 0 {
                return false;
            } else if zeros != 0 {
                self.set(zeros.trailing_zeros() as usize, value);
            }
            let passed = ahead & (zeros ^ zeros.wrapping_sub(1));
            corrections = take_corrections(bits, corrections, (passed & older).count_ones());
            ahead &= !passed;
        }
        *empty_blocks = empty_blocks.saturating_sub(1);
        corrections = take_corrections(bits, corrections, (ahead & older).count_ones());

        // Applying them all at once leaves the loops above without a branch for each coefficient.
        let mut left = if IN_FULL { older } else { 0 };
        while left != 0 {
            let place = 63 - left.leading_zeros() as usize;
            let value = &mut self.batch[place][self.lane % BATCH_BLOCKS];
            *value = value.wrapping_add((value.signum() * (corrections & 1) as i16) << self.scan.shift);
            (left, corrections) = (left ^ 1 << place, corrections >> 1);
        }
        true
    }
}

/// Clears the lowest `count` bits that are set. Most counts are small, and take no branch.
#[inline(always)]
fn without_lowest(mut bits: u64, count: usize) -> u64 {
    for done in 0..3 {
        bits &= bits.wrapping_sub(u64::from(done < count));
    }
    for _ in 3..count {
        bits &= bits.wrapping_sub(1);
    }
    bits
}

/// Adds `count` bits to the low end of `so_far`.
#[inline(always)]
fn take_corrections(bits: &mut BitReader, mut so_far: u64, mut count: u32) -> u64 {
    if count > 32 {
        so_far = so_far << 32 | bits.take(32);
        count -= 32;
        bits.refill();
    }
    so_far = so_far << count | bits.take(count as u8);
    bits.refill();
    so_far
}
