//! Sends a picture's JPEG data to the device, and has `shaders/jpeg_decode.cl` turn it into pixels.

use super::bench::*;
use super::tables::{self, TABLE_BYTES};
use crate::backend::opencl::launch::{self, int, value};
use crate::base::geometry::Rect;
use crate::raster::coded::{CodedSource, Interval, IntervalSink};

/// The data of one work-item.
const SPAN_BYTES: usize = 128;
/// A block that starts in the last span may be read this far past it.
const OVERRUN: usize = 512;
const INTERVAL_WORDS: usize = 9;
/// Codes may never fall into step in a plain area, and each round then settles one more work-group.
const MOST_ROUNDS: usize = 256;

/// For so many blocks. Data that takes more room than their pixels is declined.
pub(super) fn scratch_sizes(blocks: usize) -> ScratchSizes {
    sizes_for(blocks, blocks / 2 + 256)
}

fn sizes_for(blocks: usize, spans: usize) -> ScratchSizes {
    let mut sizes = ScratchSizes::default();
    sizes[BLOCKS] = 128 * blocks;
    sizes[DATA] = SPAN_BYTES * spans + OVERRUN;
    sizes[SAMPLES] = 64 * blocks;
    sizes[SUMS] = sums_bytes(spans);
    // Two words for each span, and then two for each work-group.
    sizes[STATES] = 8 * (spans + spans.div_ceil(GROUP));
    sizes[LIST] = 4 * INTERVAL_WORDS * spans;
    sizes[TABLES] = TABLE_BYTES;
    sizes[ANSWER] = 8;
    sizes
}

/// Leaves the pixels of `rect` in buffer `target`.
pub(super) fn decode(
    bench: &mut Bench,
    source: &dyn CodedSource,
    rect: Rect,
    target: usize,
) -> Result<(), Stop> {
    let (frames, cover) = (source.frames(), source.frames().cover(rect));
    let mut sender = Sender::new(bench, frames.coding.blocks_in_an_mcu(), cover.blocks);
    source.read_coded(&cover, &mut sender).map_err(|_| Stop::Declined)?;
    let (intervals, spans) = sender.finish()?;
    assert!(bench.has_room(sizes_for(cover.blocks, spans)), "a planned buffer is too small");
    bench.upload(LIST, intervals.as_flattened())?;
    bench.upload(TABLES, &tables::planes(&frames.coding))?;
    bench.upload(ANSWER, &[0, 0])?;

    let coding = tables::summary(&frames.coding);
    let run_on_spans = |bench: &Bench, name, round: Option<usize>| {
        let [data, tables, list, states, sums, answer, blocks] =
            [DATA, TABLES, LIST, STATES, SUMS, ANSWER, BLOCKS].map(|number| bench.buffer(number));
        let (count, last) = (int(intervals.len()), round.map_or(blocks, |round| value(round as u32)));
        bench.run(
            name,
            [spans, 1],
            &[data, tables, coding.clone(), list, count, int(spans), states, sums, answer, last],
        )
    };
    let mut rounds = 0..2;
    loop {
        for round in rounds.clone() {
            run_on_spans(bench, "jpeg_settle", Some(round))?;
        }
        if (bench.download_words(ANSWER, 1)?[0] as usize) < rounds.end - 1 {
            break;
        } else if rounds.end >= MOST_ROUNDS {
            return Err(Stop::Declined);
        }
        rounds = rounds.end..2 * rounds.end;
    }
    bench.sum(spans)?;
    run_on_spans(bench, "jpeg_unpack", None)?;
    if bench.download_words(ANSWER, 2)?[1] != 0 {
        return Err(Stop::Declined);
    }

    let [blocks, tables, samples, target] =
        [BLOCKS, TABLES, SAMPLES, target].map(|number| bench.buffer(number));
    bench.run(
        "jpeg_inverse",
        [cover.blocks, 1],
        &[blocks, tables, coding.clone(), int(cover.blocks), samples.clone()],
    )?;
    let pair = |numbers: [usize; 2]| value(numbers.map(|number| number as i32));
    let (frame, rows) =
        (pair([frames.size.width, frames.size.height]), pair([cover.mcu_rows.start, cover.mcu_rows.len()]));
    let arguments = [samples, target, launch::rect(rect), coding, frame, launch::rect(cover.frames), rows];
    bench.run("jpeg_pixels", [rect.width, rect.height], &arguments)
}

/// Lays intervals into [`DATA`], each from the start of a span, through the pinned buffers.
struct Sender<'b, 'a> {
    bench: &'b mut Bench<'a>,
    blocks_in_an_mcu: usize,
    /// The bytes that there is room for, those taken, those of them that are uploaded, and those before
    /// the interval in hand.
    room: usize,
    taken: usize,
    sent: usize,
    start: usize,
    /// The blocks of the intervals so far, and of all that are due.
    blocks: usize,
    all_blocks: usize,
    intervals: Vec<[u32; INTERVAL_WORDS]>,
    /// Nothing more is sent after this.
    stop: Option<Stop>,
}

impl<'b, 'a> Sender<'b, 'a> {
    fn new(bench: &'b mut Bench<'a>, blocks_in_an_mcu: usize, all_blocks: usize) -> Self {
        let room = scratch_sizes(all_blocks)[DATA] - OVERRUN;
        Self {
            bench,
            blocks_in_an_mcu,
            room,
            taken: 0,
            sent: 0,
            start: 0,
            blocks: 0,
            all_blocks,
            intervals: Vec::new(),
            stop: None,
        }
    }

    fn take(&mut self, mut bytes: &[u8]) -> Result<(), Stop> {
        if self.taken + bytes.len() > self.room {
            return Err(Stop::Declined);
        }
        while !bytes.is_empty() {
            let free = &mut self.bench.outbound()?[self.taken - self.sent..];
            let count = free.len().min(bytes.len());
            free[..count].copy_from_slice(&bytes[..count]);
            (bytes, self.taken) = (&bytes[count..], self.taken + count);
            if count == free.len() {
                self.send()?;
            }
        }
        Ok(())
    }

    fn send(&mut self) -> Result<(), Stop> {
        if self.taken > self.sent {
            self.bench.send(DATA, self.sent..self.taken)?;
            self.sent = self.taken;
        }
        Ok(())
    }

    /// The intervals, and how many spans they fill.
    fn finish(mut self) -> Result<(Vec<[u32; INTERVAL_WORDS]>, usize), Stop> {
        self.stop.take().map_or(Ok(()), Err)?;
        if self.blocks != self.all_blocks {
            return Err(Stop::Declined);
        }
        self.send()?;
        Ok((self.intervals, self.taken / SPAN_BYTES))
    }
}

impl IntervalSink for Sender<'_, '_> {
    fn push(&mut self, bytes: &[u8]) {
        if self.stop.is_none() {
            self.stop = self.take(bytes).err();
        }
    }

    fn end(&mut self, Interval { mcus, first_bit, levels, is_exact }: Interval) {
        if self.stop.is_some() {
            return;
        }
        let end_block = self.blocks + mcus * self.blocks_in_an_mcu;
        let places =
            [self.start / SPAN_BYTES, first_bit, 8 * self.taken, self.blocks, end_block, is_exact.into()];
        self.intervals.push(std::array::from_fn(|word| {
            places.get(word).map_or_else(|| levels[word - places.len()] as u32, |&place| place as u32)
        }));
        let end = self.taken.max(self.start + 1).next_multiple_of(SPAN_BYTES);
        self.push(&[0; SPAN_BYTES][..end - self.taken]);
        (self.start, self.blocks) = (end, end_block);
    }
}
