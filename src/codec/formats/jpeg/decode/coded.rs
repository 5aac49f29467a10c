//! The coded data of a scan, as bits: a stretch of the file with the stuffed bytes taken out.

use std::io::BufRead;
use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::codec::errors::{cut_short, damaged};
use crate::codec::formats::jpeg::segment::marker;
use crate::codec::io::input_file::{FileCursor, InputFile};

/// More than any MCU can take, so that nothing needs checking within one.
const MARGIN: usize = 4096;
const FILL: usize = 32 << 10;
/// This many bytes before a restart marker are let through, whatever they hold.
const FEW_SPARE_BYTES: usize = 8;
/// Any 16-bit index leaves room for a word, which spares a bounds check for each code.
type Unstuffed = [u8; (1 << 16) + 8];

/// A place in the coded data.
#[derive(Clone, Copy, Default)]
pub struct BitPosition {
    pub byte: usize,
    pub bit: usize,
}

pub struct Coded {
    input: FileCursor,
    bytes: Box<Unstuffed>,
    length: usize,
    /// The bits of `bytes` that have been used.
    used: usize,
    /// Where the input starts and `bytes` ends, in the coded data.
    start: usize,
    end: usize,
    /// What follows `bytes`, once that is not more data: a marker, or `None` at the file's end.
    stop: Option<Option<u8>>,
}

impl Coded {
    pub fn new(file: &InputFile, data: &Range<usize>, at: BitPosition) -> Self {
        let input = file.cursor(data.start + at.byte..data.end);
        let bytes = vec![0; size_of::<Unstuffed>()].try_into().expect("the length is that of the type");
        Self { input, bytes, length: 0, used: at.bit, start: at.byte, end: at.byte, stop: None }
    }

    pub fn place(&self) -> BitPosition {
        let unused = &self.bytes[(self.used / 8).min(self.length)..self.length];
        BitPosition {
            byte: self.end - unused.len() - memchr::memchr_iter(0xff, unused).count(),
            bit: self.used % 8,
        }
    }

    /// Lets `decode` take the bits of one MCU, and say whether they made sense.
    #[inline(always)]
    pub fn mcu(&mut self, decode: impl FnOnce(&mut BitReader) -> bool) -> Result<()> {
        if self.used / 8 + MARGIN > self.length && self.stop.is_none() {
            self.fill()?;
        }
        let mut bits = BitReader { bytes: &self.bytes, next: self.used / 8, held: 0, count: 0 };
        bits.refill();
        bits.consume(self.used as u8 % 8);
        let sound = decode(&mut bits);
        self.used = bits.next * 8 - bits.count as usize;
        if sound && self.used <= self.length * 8 { Ok(()) } else { Err(self.failure()) }
    }

    /// Steps over the restart marker that must come next.
    pub fn restart(&mut self, file: &InputFile) -> Result<()> {
        if self.stop.is_none() {
            self.fill()?;
        }
        if self.stop.is_none() || self.length > self.used.div_ceil(8) {
            self.skip_spare_bytes(file)?;
        }
        match self.stop {
            Some(Some(marker::RST0..=marker::RST7)) => {}
            Some(None) => return Err(cut_short()),
            _ => return Err(misplaced_restart()),
        }
        self.length = 0;
        self.used = 0;
        self.end = self.start + self.input.position();
        self.stop = None;
        Ok(())
    }

    /// Goes on to the next marker. Some cameras pad each interval, but bytes are also left over when
    /// damage has made the decoder lose its way.
    #[inline(never)]
    fn skip_spare_bytes(&mut self, file: &InputFile) -> Result<()> {
        // An encoder fills its last byte with ones, which a decoder that is lost seldom ends on.
        let fill_bits = (1u8 << ((8 - self.used % 8) % 8)) - 1;
        let ends_cleanly = self.bytes[self.used / 8] & fill_bits == fill_bits;
        self.used = self.used.next_multiple_of(8);
        let mut count = 0;
        let mut are_zeros = true;
        loop {
            let spare = &self.bytes[self.used / 8..self.length];
            count += spare.len();
            are_zeros &= spare.iter().all(|&byte| byte == 0);
            self.used = self.length * 8;
            if self.stop.is_some() {
                break;
            }
            self.fill()?;
        }
        if count == 0 || (are_zeros && ends_cleanly) {
            return Ok(());
        } else if !ends_cleanly && !are_zeros && count > FEW_SPARE_BYTES {
            return Err(misplaced_restart());
        }
        file.note_damage("its JPEG data has stray bytes before restart markers, so some blocks may be wrong");
        Ok(())
    }

    #[cold]
    fn failure(&self) -> Error {
        match self.stop {
            Some(None) if self.used + 64 > self.length * 8 => cut_short(),
            _ => damaged("its JPEG data does not decode"),
        }
    }

    #[inline(never)]
    fn fill(&mut self) -> Result<()> {
        self.bytes.copy_within(self.used / 8..self.length, 0);
        self.length -= self.used / 8;
        self.used %= 8;
        while self.length < FILL && self.stop.is_none() {
            let ready = self.input.fill_buf()?;
            let ready = &ready[..ready.len().min(FILL)];
            let plain = memchr::memchr(0xff, ready).unwrap_or(ready.len());
            let available = ready.len();
            self.bytes[self.length..][..plain].copy_from_slice(&ready[..plain]);
            self.length += plain;
            self.input.consume(plain);
            self.end = self.start + self.input.position();
            if plain < available || available == 0 {
                self.after_plain_bytes()?;
            }
        }
        Ok(())
    }

    /// The input is at a 0xff, which is data if a zero follows, or at its end.
    fn after_plain_bytes(&mut self) -> Result<()> {
        let mut count = 0;
        while let Some(&byte) = self.input.fill_buf()?.first() {
            self.input.consume(1);
            match (byte, count) {
                (0xff, _) => count += 1,
                (0, 1) => {
                    self.bytes[self.length] = 0xff;
                    self.length += 1;
                    self.end += 2;
                    return Ok(());
                }
                _ => {
                    self.stop = Some(Some(byte));
                    return Ok(());
                }
            }
        }
        self.stop = Some(None);
        Ok(())
    }
}

fn misplaced_restart() -> Error {
    damaged("a restart marker is out of place")
}

pub struct BitReader<'a> {
    bytes: &'a Unstuffed,
    next: usize,
    /// The coming bits, from the top down, of which at least `count` are valid.
    pub held: u64,
    count: u32,
}

impl BitReader<'_> {
    /// Brings the valid bits up to at least 56, without a branch.
    #[inline(always)]
    pub fn refill(&mut self) {
        let word = self.bytes[usize::from(self.next as u16)..].first_chunk().copied().unwrap_or_default();
        self.held |= u64::from_be_bytes(word) >> self.count;
        self.next += (63 - self.count as usize) / 8;
        self.count |= 56;
    }

    /// The next `count` bits, of those that are valid.
    #[inline(always)]
    pub fn take(&mut self, count: u8) -> u64 {
        let taken = self.held >> 1 >> (63 - count);
        self.consume(count);
        taken
    }

    #[inline(always)]
    pub fn consume(&mut self, count: u8) {
        self.held <<= count;
        self.count -= u32::from(count);
    }
}
