//! Reads directories. A value is fetched only when it is asked for, since some take gigabytes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tag;
use super::value::{BYTE, Directory, LONG, TagValue, Widths, widths};
use crate::base::error::Result;
use crate::codec::errors::damaged;
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::samples::encoding::reorder;

/// A TIFF file or an EXIF block.
pub struct TiffStructure<'a, B: ?Sized> {
    pub source: &'a B,
    pub order: ByteOrder,
    pub big: bool,
    /// NDPI's way past 4 GiB: links have 64 bits, and the high halves of a directory's values follow it.
    has_high_words: bool,
    /// The offset of the first directory.
    pub first: usize,
}

impl<B: ?Sized> Clone for TiffStructure<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: ?Sized> Copy for TiffStructure<'_, B> {}

impl<'a, B: Bytes + ?Sized> TiffStructure<'a, B> {
    pub fn new(source: &'a B) -> Result<Self> {
        let (order, big) = match &source.array_at(0)? {
            b"II*\0" => (ByteOrder::Little, false),
            b"MM\0*" => (ByteOrder::Big, false),
            b"II+\0" => (ByteOrder::Little, true),
            b"MM\0+" => (ByteOrder::Big, true),
            _ => return Err(damaged("no TIFF header")),
        };
        let word = if big { 8 } else { 4 };
        let plain =
            Self { source, order, big, has_high_words: false, first: source.number_at(word, word, order)? };
        if !big && source.length() > u32::MAX as usize {
            let wide = Self { has_high_words: true, first: source.number_at(4, 8, order)?, ..plain };
            if wide.directory(wide.first).is_ok_and(|first| first.has(tag::NDPI_VERSION)) {
                return Ok(wide);
            }
        }
        Ok(plain)
    }

    /// For a file that differs from a TIFF only in its signature.
    #[cfg(feature = "raw")]
    pub fn classic(source: &'a B, order: ByteOrder) -> Result<Self> {
        Ok(Self { source, order, big: false, has_high_words: false, first: source.number_at(4, 4, order)? })
    }

    pub fn directory(self, offset: usize) -> Result<Ifd<'a, B>> {
        let (word, count_width) = if self.big { (8, 8) } else { (4, 2) };
        let count = self.source.number_at(offset, count_width, self.order)?;
        if offset < 8 || count > 4096 {
            return Err(damaged("a directory is not where it should be"));
        }
        let start = offset + count_width;
        let entry_width = 4 + 2 * word;
        let table = self.source.bytes_at(start, count * entry_width)?;
        let (mut entries, end) = (BTreeMap::new(), start + table.len());
        let high_words =
            if self.has_high_words { self.source.bytes_at(end + 8, 4 * count)? } else { Vec::new() };
        for (index, entry) in table.chunks_exact(entry_width).enumerate() {
            let tag = self.order.number(&entry[..2]) as u16;
            let kind = self.order.number(&entry[2..4]) as u16;
            let Some(Widths { item, .. }) = widths(kind) else { continue };
            let length = self.order.number(&entry[4..4 + word]).saturating_mul(item);
            let inline = start + index * entry_width + 4 + word;
            let high = high_words.number_at(4 * index, 4, self.order).unwrap_or(0) << 32;
            let offset = if length <= word { inline } else { self.order.number(&entry[4 + word..]) | high };
            let high = if (kind, length) == (LONG, word) { high } else { 0 };
            if length > 0 {
                entries.entry(tag).or_insert(IfdEntry { kind, offset, length, high });
            }
        }
        // Some writers leave out the link after the last directory.
        let next =
            self.source.number_at(end, if self.has_high_words { 8 } else { word }, self.order).unwrap_or(0);
        Ok(Ifd { structure: self, entries, table_length: table.len(), next })
    }
}

#[derive(Clone, Copy)]
struct IfdEntry {
    kind: u16,
    offset: usize,
    length: usize,
    /// What NDPI adds to a lone number.
    high: usize,
}

/// Integers that stay in the file and are read in parts, as there may be millions.
#[derive(Clone, Copy)]
pub struct IntegerList {
    entry: IfdEntry,
    order: ByteOrder,
}

impl IntegerList {
    pub fn count(self) -> usize {
        self.entry.length / self.widths().item
    }

    /// Those of `indices` that the list has.
    pub fn read<B: Bytes + ?Sized>(self, source: &B, indices: Range<usize>) -> Result<Vec<usize>> {
        let widths = self.widths();
        let count = indices.end.min(self.count()).saturating_sub(indices.start);
        if count == 0 {
            return Ok(Vec::new());
        }
        let offset = self.entry.offset.saturating_add(indices.start * widths.item);
        let mut bytes = source.bytes_at(offset, count * widths.item)?;
        reorder(&mut bytes, widths.number, self.order);
        let mut numbers = TagValue::of_kind(self.entry.kind, bytes).integers();
        numbers[0] |= self.entry.high;
        Ok(numbers)
    }

    fn widths(self) -> Widths {
        widths(self.entry.kind).expect("entries are only made of known kinds")
    }
}

pub struct Ifd<'a, B: ?Sized> {
    pub structure: TiffStructure<'a, B>,
    entries: BTreeMap<u16, IfdEntry>,
    /// The bytes that its entries take in the file.
    pub table_length: usize,
    /// The offset of the next directory, or 0.
    pub next: usize,
}

impl<'a, B: Bytes + ?Sized> Ifd<'a, B> {
    pub fn has(&self, tag: u16) -> bool {
        self.entries.contains_key(&tag)
    }

    pub fn tags(&self) -> impl Iterator<Item = u16> {
        self.entries.keys().copied()
    }

    /// Whether every value lies inside the file.
    pub fn is_whole(&self) -> bool {
        self.entries.values().all(|entry| self.structure.source.holds(entry.offset, entry.length))
    }

    pub fn offset(&self, tag: u16) -> Option<usize> {
        self.entries.get(&tag).map(|entry| entry.offset)
    }

    /// The bytes that a value takes, or 0 if the tag is absent.
    pub fn length(&self, tag: u16) -> usize {
        self.entries.get(&tag).map_or(0, |entry| entry.length)
    }

    /// The bytes of a value as the file has them, whatever kind it claims to be.
    pub fn bytes(&self, tag: u16) -> Result<Option<Vec<u8>>> {
        let Some(entry) = self.entries.get(&tag) else { return Ok(None) };
        if entry.length > 256 << 20 && self.structure.source.holds(entry.offset, entry.length) {
            return Err(damaged(format!("tag {tag} is past the limit of 256 MiB")));
        }
        self.structure.source.bytes_at(entry.offset, entry.length).map(Some)
    }

    /// A value as text, if it can be read.
    pub fn text(&self, tag: u16) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(tag).ok()??).trim_end_matches('\0').to_owned())
    }

    pub fn value(&self, tag: u16) -> Result<Option<TagValue>> {
        Ok(self.bytes(tag)?.map(|bytes| {
            let mut value = TagValue::of_kind(self.entries[&tag].kind, bytes);
            let width = value.widths().number;
            reorder(&mut value.bytes, width, self.structure.order);
            value
        }))
    }

    /// Where a value's integers are. The list is empty if the tag is absent.
    pub fn list(&self, tag: u16) -> IntegerList {
        let entry =
            self.entries.get(&tag).copied().unwrap_or(IfdEntry { kind: BYTE, offset: 0, length: 0, high: 0 });
        IntegerList { entry, order: self.structure.order }
    }

    /// A value's integers, up to as many as the largest palette has. Empty if the tag is absent.
    pub fn integers(&self, tag: u16) -> Result<Vec<usize>> {
        self.list(tag).read(self.structure.source, 0..3 << 16)
    }

    pub fn reals(&self, tag: u16) -> Result<Vec<f64>> {
        Ok(self.value(tag)?.map(|value| value.reals()).unwrap_or_default())
    }

    /// The first number of a value, or `default` if the tag is absent.
    pub fn integer(&self, tag: u16, default: usize) -> Result<usize> {
        Ok(self.list(tag).read(self.structure.source, 0..1)?.first().copied().unwrap_or(default))
    }

    /// The directory that a tag points to, if there is one and it can be read.
    pub fn child(&self, tag: u16) -> Option<Ifd<'a, B>> {
        self.structure.directory(self.integer(tag, 0).ok()?).ok()
    }

    /// Loads the values whose tags are wanted, up to 32 MiB in all. Broken ones are passed over.
    pub fn load(&self, wanted: impl Fn(u16) -> bool) -> Directory {
        let mut directory = Directory::default();
        let mut room = 32 << 20;
        for (&tag, entry) in self.entries.iter().filter(|(tag, _)| wanted(**tag)) {
            // Kinds 13 and 18 are offsets, and 16 and 17 exist only in BigTIFF.
            if entry.length <= room
                && !matches!(entry.kind, 13..=18)
                && let Ok(Some(value)) = self.value(tag)
            {
                room -= entry.length;
                directory.set(tag, value);
            }
        }
        directory
    }
}
