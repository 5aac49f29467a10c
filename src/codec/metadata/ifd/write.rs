//! Lays directories and their values out as bytes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::value::{Directory, TagValue, Widths};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::samples::encoding::reorder;

/// Builds the part of a TIFF file or EXIF block that starts at a given offset.
pub struct Packer {
    order: ByteOrder,
    big: bool,
    start: usize,
    bytes: Vec<u8>,
    /// The room kept for a pinned value.
    kept: Range<usize>,
    /// Where the last directory has its link to the next.
    link: Option<usize>,
}

impl Packer {
    pub fn new(order: ByteOrder, big: bool, start: usize) -> Self {
        Self { order, big, start, bytes: Vec::new(), kept: 0..0, link: None }
    }

    /// Keeps clear of a range, where the caller puts a pinned value.
    pub fn around(self, kept: Range<usize>) -> Self {
        Self { kept, ..self }
    }

    /// The first bytes of a file whose first directory is at `first`.
    pub fn header(&self, first: usize) -> Vec<u8> {
        let mut header = if self.order == ByteOrder::Big { b"MM" } else { b"II" }.to_vec();
        let fields: &[_] =
            if self.big { &[(43, 2), (8, 2), (0, 2), (first, 8)] } else { &[(42, 2), (first, 4)] };
        for &(number, width) in fields {
            let at = header.len();
            header.resize(at + width, 0);
            self.order.store(number, &mut header[at..]);
        }
        header
    }

    /// Adds a directory to the chain, and returns its offset.
    pub fn push(&mut self, directory: &Directory) -> usize {
        let (offset, link) = self.directory(directory);
        if let Some(previous) = self.link.replace(link) {
            self.put(previous, self.word(), offset);
        }
        offset
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Returns the offsets of the directory and of its link.
    fn directory(&mut self, directory: &Directory) -> (usize, usize) {
        let word = self.word();
        let count_width = if self.big { 8 } else { 2 };
        let count = directory.values.len() + directory.children.len();
        let offset = self.reserve(count_width + count * (4 + 2 * word) + word);
        self.put(offset, count_width, count);
        let pointers: Vec<_> = (directory.children.iter())
            .map(|(tag, child)| (tag, TagValue::offsets([self.directory(child).0].into_iter(), self.big)))
            .collect();
        let mut values: BTreeMap<_, _> = directory.values.iter().collect();
        values.extend(pointers.iter().map(|(tag, pointer)| (*tag, pointer)));
        let mut at = offset + count_width;
        for (&tag, value) in values {
            let Widths { item, number } = value.widths();
            let length = value.count_in_file.map_or(value.bytes.len(), |count| count * item);
            self.put(at, 2, tag.into());
            self.put(at + 2, 2, value.kind.into());
            self.put(at + 4, word, length / item);
            let field = at + 4 + word;
            at = field + word;
            let place =
                if length <= word { field } else { value.pinned.unwrap_or_else(|| self.reserve(length)) };
            if place != field {
                self.put(field, word, place);
            }
            if Some(place) != value.pinned {
                let bytes = &mut self.bytes[place - self.start..][..length];
                bytes.copy_from_slice(&value.bytes);
                reorder(bytes, number, self.order);
            }
        }
        (offset, at)
    }

    fn word(&self) -> usize {
        if self.big { 8 } else { 4 }
    }

    /// Makes room at an even offset, as TIFF requires.
    fn reserve(&mut self, length: usize) -> usize {
        let mut offset = (self.start + self.bytes.len()).next_multiple_of(2);
        if offset < self.kept.end && offset + length > self.kept.start {
            offset = self.kept.end.next_multiple_of(2);
        }
        self.bytes.resize(offset + length - self.start, 0);
        offset
    }

    fn put(&mut self, offset: usize, width: usize, number: usize) {
        self.order.store(number, &mut self.bytes[offset - self.start..][..width]);
    }
}
