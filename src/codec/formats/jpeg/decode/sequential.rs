//! The one scan of a sequential picture, in which each block is whole.

use std::io::BufRead;

use super::coded::BitPosition;
use super::entropy::{CoefficientBatch, DecodingTable, decode_block, skip_block};
use super::frame::Frame;
use super::scan::{Checkpoint, ScanCursor};
use crate::base::error::Result;
use crate::codec::formats::jpeg::segment::marker;
use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;
use crate::system::vectorised;

/// The standard allows no more in an MCU.
const MOST_BLOCKS: usize = 10;

/// One of the blocks of an MCU.
#[derive(Clone, Copy)]
struct McuBlock<'a> {
    plane: usize,
    tables: [&'a DecodingTable; 2],
    /// The first of the batches for its row of blocks, its place in that row within the MCU, and how
    /// many blocks the MCU has there.
    batch: usize,
    column: usize,
    across: usize,
}

/// The first [`Frame::batches_in_a_group`] of these are the MCU's.
#[inline(always)]
fn blocks_of(frame: &Frame) -> [McuBlock<'_>; MOST_BLOCKS] {
    std::array::from_fn(|batch| {
        let plane = frame.planes.iter().rposition(|plane| plane.first_batch <= batch).unwrap_or(0);
        let across = frame.planes[plane].sampling.width;
        let column = (batch - frame.planes[plane].first_batch) % across;
        let [level, rest] = &frame.scans[0].members[plane].tables;
        McuBlock { plane, tables: [level, rest], batch: batch - column, column, across }
    })
}

vectorised!(
    /// Decodes `count` MCUs, at most a group, into batches that are zero but for their levels. Unless `IN_FULL`, it
    /// keeps only the levels, which is several times faster.
    pub fn decode<const IN_FULL: bool>(
        cursor: &mut ScanCursor,
        frame: &Frame,
        count: usize,
        batches: &mut [CoefficientBatch],
    ) -> Result<()> {
        let blocks = blocks_of(frame);
        for mcu in 0..count {
            cursor.begin_mcu(&frame.scans[0])?;
            cursor.coded.mcu(
                #[inline(always)]
                |bits| {
                    let mut sound = true;
                    for block in &blocks[..frame.batches_in_a_group] {
                        let column = mcu * block.across + block.column;
                        let batch = &mut batches[block.batch + column / BATCH_BLOCKS];
                        let level = &mut cursor.state.levels[block.plane];
                        if IN_FULL {
                            sound &= decode_block(bits, block.tables, level, batch, column);
                        } else {
                            sound &= skip_block(bits, block.tables, level);
                            batch[0][column % BATCH_BLOCKS] = *level;
                        }
                    }
                    sound
                },
            )?;
        }
        Ok(())
    }
);

/// Goes from the checkpoint of MCU `from` to the last restart marker that is not after MCU `to`, without
/// decoding. Returns the MCU that follows it, or `None` if there is no marker or they are out of order.
pub fn jump(
    frame: &Frame,
    (from, start): (usize, Checkpoint),
    to: usize,
) -> Result<Option<(usize, Checkpoint)>> {
    let scan = &frame.scans[0];
    let markers = (from - start.state.since_restart) / scan.interval..to / scan.interval;
    if markers.is_empty() {
        return Ok(None);
    }
    let mut input = scan.file.cursor(scan.data.start + start.place.byte..scan.data.end);
    for number in markers.clone() {
        let mut code = 0;
        while code == 0 {
            input.skip_until(0xff)?;
            code = input.byte()?;
            while code == 0xff {
                code = input.byte()?;
            }
        }
        if code != marker::RST0 + (number % 8) as u8 {
            return Ok(None);
        }
    }
    let place = BitPosition { byte: start.place.byte + input.position(), bit: 0 };
    Ok(Some((markers.end * scan.interval, Checkpoint { place, ..Checkpoint::default() })))
}
