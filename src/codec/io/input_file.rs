//! Reading an input file: by position from many threads, or in sequence through a buffer.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::bytes::Bytes;
use crate::base::error::{Error, Hint, Kind, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::cut_short;
use crate::raster::Buffer;
use crate::system;

/// About as much as stays in a core's cache between being read and being used.
pub const READ_BYTES: usize = 256 << 10;

/// An open input. Clones share the handle, so a picture outlives the renaming or replacing of its file.
#[derive(Clone, Debug)]
pub struct InputFile {
    file: Arc<File>,
    length: usize,
    modified: Option<SystemTime>,
    /// What decoders have said about faults that they read past.
    damage: Arc<Mutex<BTreeSet<&'static str>>>,
}

impl InputFile {
    pub fn open(path: &Path) -> Result<Self> {
        // Asked first, because opening a pipe would wait for its writer.
        let kind = std::fs::metadata(path)?.file_type();
        if kind.is_dir() {
            return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
        } else if !kind.is_file() {
            return Err(Error::new(Kind::Io, "this is a pipe or a device, not a file"));
        }
        let file = File::open(path)?;
        let facts = file.metadata()?;
        Ok(Self {
            file: Arc::new(file),
            length: facts.len() as usize,
            modified: facts.modified().ok(),
            damage: Arc::default(),
        })
    }

    /// Notes a fault that leaves pixels in doubt. Each text is kept once.
    pub fn note_damage(&self, text: &'static str) {
        self.damage.lock().insert(text);
    }

    pub fn damage_warnings(&self) -> Vec<Warning> {
        self.damage.lock().iter().map(|text| Warning::new(Topic::Damage, *text)).collect()
    }

    /// Whether these are the size and date that the file had when it was opened.
    pub fn matches(&self, facts: &std::fs::Metadata) -> bool {
        facts.len() as usize == self.length && facts.modified().ok() == self.modified
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if self.matches(&self.file.metadata()?) {
            Ok(())
        } else {
            Err(Error::new(
                Kind::Changed,
                "the file changed while it was in use; try again once it is complete",
            )
            .with_hint(Hint::Reopen))
        }
    }

    pub fn cursor(&self, range: Range<usize>) -> FileCursor {
        let end = range.end.min(self.length);
        let range = range.start.min(end)..end;
        FileCursor {
            file: self.clone(),
            prefix: Vec::new(),
            range,
            buffer: Vec::new(),
            start: 0,
            used: 0,
            least_read: 4096,
            largest_read: READ_BYTES,
        }
    }

    pub fn cursor_from(&self, offset: usize) -> FileCursor {
        self.cursor(offset..self.length)
    }

    /// Hands `take` the bytes `span` of each of `count` rows, which lie `stride` apart from `offset`.
    pub fn for_rows(
        &self,
        offset: usize,
        stride: usize,
        span: Range<usize>,
        count: usize,
        buffer: &mut Buffer,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        // A system call costs about as much as copying 4 KiB that are not wanted.
        let group = if stride - span.len() > 4096 { 1 } else { (READ_BYTES / stride).max(1) };
        for first in (0..count).step_by(group) {
            let block = buffer.reuse((group.min(count - first) - 1) * stride + span.len());
            self.read_at(offset + first * stride + span.start, block)?;
            for (index, row) in block.chunks(stride).enumerate() {
                take(first + index, &row[..span.len()]);
            }
        }
        Ok(())
    }

    pub fn modified(&self) -> Result<SystemTime> {
        Ok(self.file.metadata()?.modified()?)
    }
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
pub struct FileCursor {
    file: InputFile,
    prefix: Vec<u8>,
    range: Range<usize>,
    buffer: Vec<u8>,
    /// Where the buffer starts in the stream, and how much of it has been consumed.
    start: usize,
    used: usize,
    least_read: usize,
    largest_read: usize,
}

impl FileCursor {
    /// The stream of `prefix` followed by this one, which has not been read yet.
    pub fn after(self, prefix: Vec<u8>) -> Self {
        Self { prefix, ..self }
    }

    /// Keeps the buffer to about `memory` bytes, for when many streams are open at once.
    pub fn within(self, memory: usize) -> Self {
        Self { largest_read: memory.clamp(4096, READ_BYTES), ..self }
    }

    /// Reads as much as it may from the start, for a stream that will be read to its end.
    pub fn wanted_whole(self) -> Self {
        Self { least_read: self.largest_read, ..self }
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
        self.start = self.position();
        self.used = 0;
        // The buffer starts small, since many callers want only a header.
        let wanted = (self.buffer.len() * 4).max(self.least_read).min(self.largest_read);
        self.buffer.resize(wanted.min(self.length().saturating_sub(self.start)), 0);
        let prefix = self.prefix.get(self.start..).unwrap_or_default();
        let (front, back) = self.buffer.split_at_mut(prefix.len().min(wanted));
        front.copy_from_slice(&prefix[..front.len()]);
        if back.is_empty() {
            return Ok(());
        }
        let offset = self.range.start + self.start.saturating_sub(self.prefix.len());
        self.file.read_at(offset, back).map_err(io::Error::other).inspect_err(|_| self.buffer.clear())
    }
}

impl BufRead for FileCursor {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used >= self.buffer.len() {
            self.slide()?;
        }
        Ok(&self.buffer[self.used..])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.used += count;
    }
}

impl Read for FileCursor {
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.used += count;
        Ok(count)
    }

    #[inline]
    fn read_exact(&mut self, out: &mut [u8]) -> io::Result<()> {
        if let Some(ready) = self.buffer.get(self.used..self.used + out.len()) {
            out.copy_from_slice(ready);
            self.used += out.len();
            return Ok(());
        }
        self.take(out.len() as u64).read_exact(out)
    }
}

impl Seek for FileCursor {
    #[inline]
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(offset) => Some(offset as usize),
            SeekFrom::Current(step) => self.position().checked_add_signed(step as isize),
            SeekFrom::End(step) => self.length().checked_add_signed(step as isize),
        };
        let target = target.ok_or(io::ErrorKind::InvalidInput)?;
        if (self.start..=self.start + self.buffer.len()).contains(&target) {
            self.used = target - self.start;
        } else {
            self.buffer.clear();
            self.start = target;
            self.used = 0;
        }
        Ok(target as u64)
    }
}
