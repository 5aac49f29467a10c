//! Has `shaders/jpeg_encode.cl` code the pieces of a picture on the device, and fetches their data.

use std::ops::Range;

use super::bench::*;
use super::tables::{self, TABLE_BYTES};
use crate::backend::opencl::launch::{self, int};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::raster::coded::{Coding, Piece};

const PIECE_WORDS: usize = 6;
/// No block of 8-bit samples takes more. Their energy allows at most 16 coefficients the longest codes.
pub(super) const LARGEST_BLOCK: usize = 168;

pub(super) fn blocks_of(coding: &Coding, piece: &Piece) -> usize {
    coding.grid(piece.size).area() * coding.blocks_in_an_mcu()
}

/// For so many blocks in so many pieces. Data that takes more room than their pixels is declined.
pub(super) fn scratch_sizes(blocks: usize, pieces: usize) -> ScratchSizes {
    let mut sizes = ScratchSizes::default();
    sizes[BLOCKS] = 128 * blocks.next_multiple_of(32);
    sizes[DATA] = 64 * blocks + 4 * (pieces + 1);
    sizes[SUMS] = sums_bytes(blocks + 1);
    sizes[LIST] = 4 * PIECE_WORDS * pieces;
    sizes[TABLES] = TABLE_BYTES;
    sizes[ANSWER] = 4 * (pieces + 1);
    sizes
}

/// Buffer `picture` holds `rect`. `deliver` is given the pieces in order, as many at a time as one download holds.
pub(super) fn encode(
    bench: &mut Bench,
    coding: &Coding,
    (picture, rect): (usize, Rect),
    pieces: &[Piece],
    deliver: impl Fn(Vec<(&Piece, &[u8])>) -> Result<()>,
) -> Result<(), Stop> {
    let places = code(bench, coding, (picture, rect), pieces)?;
    let mut first = 0;
    while first < pieces.len() {
        let start = places[first].start;
        let count = places[first..].partition_point(|place| place.end - start <= bench.inbound_bytes());
        assert!(count > 0, "a planned buffer is too small");
        let group = first..first + count;
        let data = &*bench.download(DATA, start..places[group.end - 1].end)?;
        let data_of = |index: usize| &data[places[index].start - start..places[index].end - start];
        deliver(group.map(|index| (&pieces[index], data_of(index))).collect())?;
        first += count;
    }
    Ok(())
}

/// Returns where the data of each piece lies in [`DATA`].
fn code(
    bench: &mut Bench,
    coding: &Coding,
    (picture, rect): (usize, Rect),
    pieces: &[Piece],
) -> Result<Vec<Range<usize>>, Stop> {
    let (mut list, mut count) = (Vec::<[u32; PIECE_WORDS]>::new(), 0);
    for piece in pieces {
        assert_eq!(piece.rect.intersection(rect), piece.rect, "a piece lies outside its band");
        let Rect { x, y, width, height } = piece.rect;
        list.push([count, coding.grid(piece.size).width, x, y, width, height].map(|number| number as u32));
        count += blocks_of(coding, piece);
    }
    let sizes = scratch_sizes(count, pieces.len());
    assert!(bench.has_room(sizes), "a planned buffer is too small");
    bench.upload(LIST, list.as_flattened())?;
    bench.upload(TABLES, &tables::planes(coding))?;

    let run_on_blocks = |bench: &Bench, name, buffers: &[usize], last: Option<Rect>| {
        let [tables, list, blocks] = [TABLES, LIST, BLOCKS].map(|number| bench.buffer(number));
        let mut arguments =
            vec![tables, tables::summary(coding), list, int(pieces.len()), int(count), blocks];
        arguments.extend(buffers.iter().map(|&number| bench.buffer(number)));
        arguments.extend(last.map(launch::rect));
        bench.run(name, [count + 1, 1], &arguments)
    };
    run_on_blocks(bench, "jpeg_forward", &[picture], Some(rect))?;
    run_on_blocks(bench, "jpeg_measure", &[SUMS], None)?;
    bench.sum(count + 1)?;
    let [list, sums, answer] = [LIST, SUMS, ANSWER].map(|number| bench.buffer(number));
    bench.run("jpeg_locate", [pieces.len() + 1, 1], &[list, int(pieces.len()), int(count), sums, answer])?;

    let starts = bench.download_words(ANSWER, pieces.len() + 1)?;
    let place = |piece: usize| {
        let start = 4 * (starts[piece] as usize / 32 + piece);
        start..start + (starts[piece + 1] - starts[piece]).div_ceil(8) as usize
    };
    let words = place(pieces.len() - 1).end.div_ceil(4);
    if 4 * words > sizes[DATA] {
        return Err(Stop::Declined);
    }
    bench.run("clear", [words, 1], &[bench.buffer(DATA), int(words)])?;
    run_on_blocks(bench, "jpeg_pack", &[SUMS, ANSWER, DATA], None)?;
    Ok((0..pieces.len()).map(place).collect())
}
