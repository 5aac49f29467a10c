//! Fax compression, as rows of bits in which 1 is the code's black.
//!
//! The `fax` crate has the code tables. Rows are decoded here, as libtiff decodes them: a run of no
//! length counts as two changes of colour, which the next row's codes may refer to.

use std::convert::Infallible;
use std::ops::Range;

use fax::BitReader;
use fax::maps::{Mode, black, mode, white};

use super::scheme::Scheme;
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::codec::errors::{cut_short, damaged};
use crate::codec::io::input_file::InputFile;
use crate::raster::RowReader;

/// An end-of-line code is at least this many zeros, and then a one. No other code has as many.
const END_OF_LINE_ZEROS: usize = 11;
/// This many rows of a block may be too long, or missing from its end, before it counts as damaged.
/// A tall block may have more.
const FEW_ROWS: usize = 8;

pub struct Fax {
    file: InputFile,
    bits: Bits,
    scheme: Scheme,
    width: usize,
    rows_left: usize,
    /// How many more rows may be too long or missing.
    tolerance: usize,
    /// Whether the rows of a Group 3 block start with end-of-line codes. Some writers leave them out.
    has_line_ends: bool,
    /// Whether the block is known not to have been cut, so that rows it lacks were never written.
    is_whole: bool,
    has_ended: bool,
    /// Where the colour changes in this row and the one above, starting with white to black.
    changes: Vec<usize>,
    above: Vec<usize>,
}

impl Fax {
    pub fn new(file: &InputFile, coded: Vec<u8>, is_whole: bool, scheme: Scheme, size: Size) -> Self {
        Self {
            file: file.clone(),
            bits: Bits { bytes: coded, position: 0 },
            scheme,
            width: size.width,
            rows_left: size.height,
            tolerance: FEW_ROWS.max(size.height / 32),
            has_line_ends: false,
            is_whole,
            has_ended: false,
            changes: Vec::new(),
            above: Vec::new(),
        }
    }

    /// Leaves the next row in `changes`.
    fn next_row(&mut self) -> Result<()> {
        std::mem::swap(&mut self.changes, &mut self.above);
        self.changes.clear();
        match self.scheme {
            _ if self.has_ended => {}
            Scheme::Fax3 { two_dimensional } => self.group_3_row(two_dimensional)?,
            Scheme::Fax4 => self.group_4_row()?,
            _ => {
                self.runs().ok_or_else(|| self.failure())?;
                self.check_length()?;
                self.bits.position = self.bits.position.next_multiple_of(8);
            }
        }
        self.rows_left = self.rows_left.saturating_sub(1);
        Ok(())
    }

    /// Group 3 is made for noisy lines: a garbled row is part of the fax as it was received, and the
    /// next end-of-line code sets the decoder right.
    fn group_3_row(&mut self, two_dimensional: bool) -> Result<()> {
        if self.bits.take_end_of_line() {
            self.has_line_ends = true;
        } else if self.has_line_ends {
            self.has_line_ends = self.bits.seek_end_of_line();
            self.note_garbled_row();
        }
        let start = self.bits.position;
        let is_relative = two_dimensional && !self.bits.take_bit();
        let codes = self.bits.position;
        let outcome = if is_relative { self.relative_runs() } else { self.runs() };
        if outcome.is_some() {
            if self.changes.last() > Some(&self.width) {
                self.note_garbled_row();
            }
            return Ok(());
        }
        self.whiten_rest();
        self.bits.position = start;
        if !self.has_line_ends {
            return if self.bits.is_blank_from(codes) { self.end_early() } else { Err(self.failure()) };
        }
        if !self.bits.seek_end_of_line() {
            return self.end_early();
        }
        self.bits.position -= END_OF_LINE_ZEROS + 1;
        self.note_garbled_row();
        Ok(())
    }

    fn group_4_row(&mut self) -> Result<()> {
        // Two end-of-line codes end the block.
        let has_ended = self.bits.take_end_of_line() && self.bits.take_end_of_line();
        if !has_ended && self.relative_runs().is_some() {
            return self.check_length();
        }
        self.whiten_rest();
        // The two codes may still be to come, but no more rows.
        if self.bits.is_blank_from(self.bits.position + 32) { self.end_early() } else { Err(self.failure()) }
    }

    /// Decodes a row of run lengths. `None` if a code is wrong or the data ends.
    fn runs(&mut self) -> Option<()> {
        let mut x = 0;
        while x < self.width {
            x = self.run_from(x)?;
        }
        Some(())
    }

    /// Decodes a row that is coded against the one above. `None` if a code is wrong or the data ends.
    fn relative_runs(&mut self) -> Option<()> {
        let mut x = 0;
        // The index of the change above that the next code refers to.
        let mut reference = 0;
        while x < self.width {
            while !self.changes.is_empty() && self.change_above(reference) <= x {
                reference += 2;
            }
            match self.bits.code(mode::decode)? {
                Mode::Pass => {
                    x = x.max(self.change_above(reference + 1));
                    reference += 2;
                }
                Mode::Horizontal => {
                    x = self.run_from(x)?;
                    x = self.run_from(x)?;
                }
                Mode::Vertical(shift) => {
                    x = self
                        .change_above(reference)
                        .checked_add_signed(shift.into())
                        .filter(|&to| to >= x)?;
                    self.push_change(x)?;
                    reference = if shift < 0 && reference > 0 { reference - 1 } else { reference + 1 };
                }
                Mode::Extension | Mode::EOF => return None,
            }
        }
        Some(())
    }

    fn change_above(&self, index: usize) -> usize {
        self.above.get(index).map_or(self.width, |&x| x.min(self.width))
    }

    /// Decodes one run of the next colour, and returns where it ends.
    fn run_from(&mut self, mut x: usize) -> Option<usize> {
        let is_white = self.changes.len().is_multiple_of(2);
        loop {
            let length =
                if is_white { self.bits.code(white::decode) } else { self.bits.code(black::decode) }?;
            x += usize::from(length);
            // Longer codes are only the first part of a run.
            if length < 64 {
                return self.push_change(x).map(|()| x);
            }
        }
    }

    /// `None` if runs of no length have made more changes than any writer would.
    fn push_change(&mut self, x: usize) -> Option<()> {
        self.changes.push(x);
        (self.changes.len() <= 2 * self.width + 64).then_some(())
    }

    fn whiten_rest(&mut self) {
        self.changes.truncate(self.changes.len() / 2 * 2);
    }

    /// Without end-of-line codes, many rows that are too long mean that the decoder has lost its way.
    fn check_length(&mut self) -> Result<()> {
        if self.changes.last() > Some(&self.width) {
            self.tolerance = self.tolerance.checked_sub(1).ok_or_else(|| self.failure())?;
            self.note_garbled_row();
        }
        Ok(())
    }

    /// The data has ended in or before this row.
    fn end_early(&mut self) -> Result<()> {
        if !self.is_whole || self.rows_left > self.tolerance {
            return Err(cut_short());
        }
        self.has_ended = true;
        self.file.note_damage("its fax data ends a few rows early, and those rows are left blank");
        Ok(())
    }

    fn note_garbled_row(&self) {
        self.file.note_damage("some rows of its fax data are garbled or of the wrong length");
    }

    fn failure(&self) -> Error {
        if self.bits.is_blank_from(self.bits.position + 16) {
            cut_short()
        } else {
            damaged("its fax data does not decode")
        }
    }
}

impl RowReader for Fax {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for row in out.chunks_exact_mut(self.width.div_ceil(8)) {
            self.next_row()?;
            row.fill(0);
            for run in self.changes.chunks(2) {
                set_bits(row, run[0]..run.get(1).map_or(self.width, |&end| end.min(self.width)));
            }
        }
        Ok(())
    }
}

fn set_bits(row: &mut [u8], bits: Range<usize>) {
    if bits.is_empty() {
        return;
    }
    let first = bits.start / 8;
    let last = (bits.end - 1) / 8;
    let from_start = 0xff >> (bits.start % 8);
    let up_to_end = 0xff << (7 - (bits.end - 1) % 8);
    if first == last {
        row[first] |= from_start & up_to_end;
    } else {
        row[first] |= from_start;
        row[first + 1..last].fill(0xff);
        row[last] |= up_to_end;
    }
}

/// The coded data. Past its end it reads as zeros.
struct Bits {
    bytes: Vec<u8>,
    position: usize,
}

impl Bits {
    /// Takes a code by a table. If there is none, or the data ends inside it, nothing is taken.
    fn code<T>(&mut self, decode: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let is_end_of_line = self.peek(END_OF_LINE_ZEROS as u8) == Some(0);
        let found = if is_end_of_line { None } else { decode(self) };
        if found.is_none() || self.position > 8 * self.bytes.len() {
            self.position = start;
            return None;
        }
        found
    }

    fn take_bit(&mut self) -> bool {
        let is_set = self.peek(1) == Some(1);
        self.position += 1;
        is_set
    }

    /// Takes an end-of-line code, with its padding, if one comes next.
    fn take_end_of_line(&mut self) -> bool {
        self.peek(END_OF_LINE_ZEROS as u8) == Some(0) && self.seek_end_of_line()
    }

    /// Moves past the next end-of-line code, if there is one.
    fn seek_end_of_line(&mut self) -> bool {
        let mut zeros = 0;
        for position in self.position..8 * self.bytes.len() {
            if self.bytes[position / 8] & (0x80 >> (position % 8)) == 0 {
                zeros += 1;
            } else if zeros >= END_OF_LINE_ZEROS {
                self.position = position + 1;
                return true;
            } else {
                zeros = 0;
            }
        }
        false
    }

    /// Whether the whole bytes from a position on are all zero.
    fn is_blank_from(&self, position: usize) -> bool {
        self.bytes.iter().skip(position.div_ceil(8)).all(|&byte| byte == 0)
    }
}

impl BitReader for Bits {
    type Error = Infallible;

    fn peek(&self, count: u8) -> Option<u16> {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => *word,
            None => std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)),
        };
        Some((u32::from_be_bytes(word) << (self.position % 8)).unbounded_shr(32 - u32::from(count)) as u16)
    }

    fn consume(&mut self, count: u8) -> Result<(), Infallible> {
        self.position += usize::from(count);
        Ok(())
    }

    fn bits_to_byte_boundary(&self) -> u8 {
        (self.position.next_multiple_of(8) - self.position) as u8
    }
}
