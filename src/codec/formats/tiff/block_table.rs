//! A page's tables of offsets and byte counts. They stay in the file, as they may list millions of blocks.

use std::ops::Range;

use crate::base::error::Result;
use crate::codec::errors::{damaged, overstated};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, IntegerList, tag};

/// The entries that are read at a time when going through a whole table.
pub const SWEEP: usize = 16 << 10;

#[derive(Clone)]
pub struct BlockTable {
    offsets: IntegerList,
    /// `None` where the file's byte counts mean nothing.
    lengths: Option<IntegerList>,
    /// Set where the blocks are the restart intervals of one JPEG: its place, and the high halves of the
    /// offsets, which count from its start.
    intervals: Option<(Range<usize>, IntegerList)>,
    /// The blocks of all planes. The lists may be longer.
    pub count: usize,
    /// Whether any block has a byte count above zero.
    pub has_lengths: bool,
}

/// What the tables say about one block, which may be wrong.
#[derive(Clone, Copy)]
pub struct StatedPlace {
    pub offset: usize,
    pub length: Option<usize>,
}

impl BlockTable {
    pub fn new(ifd: &Ifd<InputFile>, count: usize, is_old_jpeg: bool) -> Result<Self> {
        let file = ifd.structure.source;
        // Early tiled files use the tags for strips.
        let either = |tile, strip| ifd.list(if ifd.has(tile) { tile } else { strip });
        let offsets = either(tag::TILE_OFFSETS, tag::STRIP_OFFSETS);
        let lengths = either(tag::TILE_BYTE_COUNTS, tag::STRIP_BYTE_COUNTS);
        let table = if is_old_jpeg && is_all_zero(file, offsets, offsets.count())? {
            Self {
                offsets: ifd.list(tag::OLD_JPEG_STREAM),
                lengths: None,
                intervals: None,
                count,
                has_lengths: false,
            }
        } else {
            let has_lengths = !is_old_jpeg && !is_all_zero(file, lengths, count)?;
            Self { offsets, lengths: Some(lengths), intervals: None, count, has_lengths }
        };
        if table.offsets.count() < count { Err(overstated()) } else { Ok(table) }
    }

    /// For an NDPI level, whose JPEG lies at `jpeg`.
    pub fn of_intervals(ifd: &Ifd<InputFile>, count: usize, jpeg: Range<usize>) -> Result<Self> {
        let (offsets, intervals) =
            (ifd.list(tag::NDPI_INTERVALS), Some((jpeg, ifd.list(tag::NDPI_INTERVALS_HIGH))));
        if offsets.count() < count {
            return Err(overstated());
        }
        Ok(Self { offsets, lengths: None, intervals, count, has_lengths: true })
    }

    pub fn has_intervals(&self) -> bool {
        self.intervals.is_some()
    }

    pub fn read(&self, file: &InputFile, indices: Range<usize>) -> Result<Vec<StatedPlace>> {
        if let Some((jpeg, high)) = &self.intervals {
            let with_next = indices.start..indices.end + 1;
            let mut starts = self.offsets.read(file, with_next.clone())?;
            for (start, high) in starts.iter_mut().zip(high.read(file, with_next)?) {
                *start |= high << 32;
            }
            starts.resize(indices.len() + 1, jpeg.len());
            // Each ends with a marker of two bytes.
            let place = |pair: &[usize]| match pair[1].saturating_sub(pair[0]).checked_sub(2) {
                Some(length @ 1..) if pair[1] <= jpeg.len() => {
                    Ok(StatedPlace { offset: jpeg.start + pair[0], length: Some(length) })
                }
                _ => Err(damaged("its list of restart markers is out of order")),
            };
            return starts.windows(2).map(place).collect();
        }
        let offsets = self.offsets.read(file, indices.clone())?;
        let mut lengths = match self.lengths {
            Some(lengths) => lengths.read(file, indices)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        Ok(offsets.into_iter().map(|offset| StatedPlace { offset, length: lengths.next() }).collect())
    }
}

/// Whether the first `count` integers of a list, or as many as it has, are zero.
fn is_all_zero(file: &InputFile, list: IntegerList, count: usize) -> Result<bool> {
    for first in (0..count.min(list.count())).step_by(SWEEP) {
        if list.read(file, first..count.min(first + SWEEP))?.iter().any(|&number| number > 0) {
            return Ok(false);
        }
    }
    Ok(true)
}
