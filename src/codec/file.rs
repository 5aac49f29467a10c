//! Reading an input file: by position from many threads, or in sequence through a window.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use crate::base::error::{Error, Result};
use crate::system;

/// About as much as stays in a core's cache between being read and being used.
const BLOCK: usize = 256 << 10;

pub(super) fn cut_short() -> Error {
    io::Error::from(io::ErrorKind::UnexpectedEof).into()
}

pub(super) fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::failed(format!("the file is damaged ({detail})"))
}

pub(super) fn unsupported(feature: impl std::fmt::Display) -> Error {
    Error::failed(format!(
        "{feature} cannot be read; save the picture another way in the program that made it"
    ))
}

pub(super) fn overstated() -> Error {
    Error::failed("the header promises more pixels than the file could hold; it is cut short or damaged")
}

/// A file, or a block of one in memory. Reading past the end is an error, and allocates nothing.
pub(super) trait Bytes {
    fn length(&self) -> usize;

    fn read_at(&self, offset: usize, out: &mut [u8]) -> Result<()>;

    fn holds(&self, offset: usize, count: usize) -> bool {
        offset.checked_add(count).is_some_and(|end| end <= self.length())
    }

    fn bytes_at(&self, offset: usize, count: usize) -> Result<Vec<u8>> {
        if !self.holds(offset, count) {
            return Err(cut_short());
        }
        let mut bytes = vec![0; count];
        self.read_at(offset, &mut bytes).map(|()| bytes)
    }

    fn array_at<const N: usize>(&self, offset: usize) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes).map(|()| bytes)
    }

    /// The unsigned number in `count` bytes, at most 8.
    fn number_at(&self, offset: usize, count: usize, order: Order) -> Result<usize> {
        let bytes = &mut [0; 8][..count];
        self.read_at(offset, bytes).map(|()| order.number(bytes))
    }
}

impl Bytes for [u8] {
    fn length(&self) -> usize {
        self.len()
    }

    fn read_at(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(self.get(offset..).and_then(|rest| rest.get(..out.len())).ok_or_else(cut_short)?);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Order {
    #[default]
    Little,
    Big,
}

impl Order {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };

    #[inline]
    pub fn number(self, bytes: &[u8]) -> usize {
        let push = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, push),
            Self::Big => bytes.iter().fold(0, push),
        }
    }

    /// Stores the low bytes of `number`.
    #[inline]
    pub fn store(self, number: usize, out: &mut [u8]) {
        match self {
            Self::Little => out.copy_from_slice(&number.to_le_bytes()[..out.len()]),
            Self::Big => out.copy_from_slice(&number.to_be_bytes()[8 - out.len()..]),
        }
    }
}

/// An open input. Clones share the handle, so a picture outlives the renaming or replacing of its file.
#[derive(Clone, Debug)]
pub(super) struct InputFile {
    file: Arc<File>,
    length: usize,
    modified: Option<SystemTime>,
}

impl InputFile {
    pub fn open(path: &Path) -> Result<Self> {
        // Asked first, because opening a pipe would wait for its writer.
        let kind = std::fs::metadata(path)?.file_type();
        if kind.is_dir() {
            return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
        } else if !kind.is_file() {
            return Err(Error::failed("this is a pipe or a device, not a file"));
        }
        let file = File::open(path)?;
        let facts = file.metadata()?;
        Ok(Self { file: Arc::new(file), length: facts.len() as usize, modified: facts.modified().ok() })
    }

    /// Whether these are the size and date that the file had when it was opened.
    pub fn matches(&self, facts: &std::fs::Metadata) -> bool {
        facts.len() as usize == self.length && facts.modified().ok() == self.modified
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if self.matches(&self.file.metadata()?) {
            Ok(())
        } else {
            Err(Error::failed("the file changed while it was in use; try again once it is complete"))
        }
    }

    pub fn cursor(&self, range: Range<usize>) -> Cursor {
        let end = range.end.min(self.length);
        let range = range.start.min(end)..end;
        Cursor { file: self.clone(), prefix: Vec::new(), range, window: Vec::new(), start: 0, used: 0 }
    }

    pub fn cursor_from(&self, offset: usize) -> Cursor {
        self.cursor(offset..self.length)
    }

    /// Hands `take` the bytes `span` of each of `count` rows, which lie `stride` apart from `offset`.
    pub fn for_rows(
        &self,
        (offset, stride): (usize, usize),
        span: Range<usize>,
        count: usize,
        buffer: &mut Vec<u8>,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        // A system call costs about as much as copying 4 KiB that are not wanted.
        let group = if stride - span.len() > 4096 { 1 } else { (BLOCK / stride).max(1) };
        for first in (0..count).step_by(group) {
            let block = grown(buffer, (group.min(count - first) - 1) * stride + span.len());
            self.read_at(offset + first * stride + span.start, block)?;
            for (index, row) in block.chunks(stride).enumerate() {
                take(first + index, &row[..span.len()]);
            }
        }
        Ok(())
    }
}

/// The first `length` bytes of `buffer`, whatever they hold.
pub(super) fn grown(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        *buffer = vec![0; length];
    }
    &mut buffer[..length]
}

impl Bytes for InputFile {
    fn length(&self) -> usize {
        self.length
    }

    fn read_at(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        if !self.holds(offset, out.len()) {
            return Err(cut_short());
        }
        Ok(system::read_at(&self.file, out, offset as u64)?)
    }
}

/// Part of a file as a stream. Unlike `BufReader`, it keeps its buffer across short seeks.
pub(super) struct Cursor {
    file: InputFile,
    prefix: Vec<u8>,
    range: Range<usize>,
    window: Vec<u8>,
    /// Where the window starts in the stream, and how much of it has been consumed.
    start: usize,
    used: usize,
}

impl Cursor {
    /// The stream of `prefix` followed by this one, which has not been read yet.
    pub fn after(self, prefix: Vec<u8>) -> Self {
        Self { prefix, ..self }
    }

    pub fn position(&self) -> usize {
        self.start + self.used
    }

    pub fn byte(&mut self) -> Result<u8> {
        let byte = *self.fill_buf()?.first().ok_or_else(cut_short)?;
        self.used += 1;
        Ok(byte)
    }

    fn length(&self) -> usize {
        self.prefix.len() + self.range.len()
    }

    #[cold]
    fn slide(&mut self) -> io::Result<()> {
        (self.start, self.used) = (self.position(), 0);
        // The window starts small, since many callers want only a header.
        let wanted = (self.window.len() * 4).clamp(4096, BLOCK);
        self.window.resize(wanted.min(self.length().saturating_sub(self.start)), 0);
        let prefix = self.prefix.get(self.start..).unwrap_or_default();
        let (front, back) = self.window.split_at_mut(prefix.len().min(wanted));
        front.copy_from_slice(&prefix[..front.len()]);
        if back.is_empty() {
            return Ok(());
        }
        let offset = self.range.start + self.start.saturating_sub(self.prefix.len());
        self.file.read_at(offset, back).map_err(io::Error::other).inspect_err(|_| self.window.clear())
    }
}

impl BufRead for Cursor {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used >= self.window.len() {
            self.slide()?;
        }
        Ok(&self.window[self.used..])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.used += count;
    }
}

impl Read for Cursor {
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.used += count;
        Ok(count)
    }

    #[inline]
    fn read_exact(&mut self, out: &mut [u8]) -> io::Result<()> {
        if let Some(ready) = self.window.get(self.used..self.used + out.len()) {
            out.copy_from_slice(ready);
            self.used += out.len();
            return Ok(());
        }
        self.take(out.len() as u64).read_exact(out)
    }
}

impl Seek for Cursor {
    #[inline]
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(offset) => Some(offset as usize),
            SeekFrom::Current(step) => self.position().checked_add_signed(step as isize),
            SeekFrom::End(step) => self.length().checked_add_signed(step as isize),
        };
        let target = target.ok_or(io::ErrorKind::InvalidInput)?;
        if (self.start..=self.start + self.window.len()).contains(&target) {
            self.used = target - self.start;
        } else {
            self.window.clear();
            (self.start, self.used) = (target, 0);
        }
        Ok(target as u64)
    }
}
