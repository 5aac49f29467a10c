//! Ends a TIFF file: a directory for each level and mask after the blocks, and then the header.

use super::metadata;
use super::page::{MASK, REDUCED};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::ordered_writer::WrittenBlocks;
use crate::codec::io::output_file::OutputFile;
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::metadata::{Metadata, set_resolution};

/// A longer table of offsets or byte counts goes straight to the file, this many entries at a time.
const MOST_ENTRIES_HELD: usize = 4096;

/// The directory that a block belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Part {
    pub level: u8,
    pub is_mask: bool,
}

pub struct Directories<'a> {
    pub file: OutputFile,
    /// Where the first block is.
    pub start: usize,
    pub written: WrittenBlocks<Part>,
    pub levels: &'a [Size],
    pub tiled: bool,
    /// The tags that every directory has.
    pub common: Directory,
    /// The further tags of each level, and of its mask if there are masks.
    pub picture: Directory,
    pub mask: Option<Directory>,
    pub metadata: &'a Metadata,
}

impl Directories<'_> {
    /// Writes a BigTIFF if `big`, or if the file would pass 4 GiB.
    pub fn write(&self, big: bool) -> Result<()> {
        let (offsets_tag, lengths_tag) = match self.tiled {
            true => (tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS),
            false => (tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS),
        };
        let mut end = self.written.end;
        let mut directories = Vec::new();
        for level in 0..self.levels.len() {
            let pictures = [(false, Some(self.picture_tags(level))), (true, self.mask.clone())];
            for (is_mask, tags) in pictures {
                let Some(mut tags) = tags else { continue };
                let part = Part { level: level as u8, is_mask };
                self.add_common_tags(part, &mut tags);
                tags.set(offsets_tag, self.table(self.places(part).map(|place| place.start), big, &mut end)?);
                tags.set(lengths_tag, self.table(self.places(part).map(|place| place.len()), big, &mut end)?);
                directories.push(tags);
            }
        }
        let mut packer = Packer::new(ByteOrder::NATIVE, big, end);
        let offsets: Vec<usize> = directories.iter().map(|tags| packer.push(tags)).collect();
        let header = packer.header(offsets[0]);
        let packed = packer.into_bytes();
        if !big && end + packed.len() >= 1 << 32 {
            // A BigTIFF's tables are longer, so they cover any that have been written.
            return self.write(true);
        }
        self.file.write(end, &packed)?;
        self.file.write(0, &header)
    }

    fn add_common_tags(&self, Part { level, is_mask }: Part, tags: &mut Directory) {
        tags.values.extend(self.common.values.clone());
        let size = self.levels[usize::from(level)];
        tags.set(tag::WIDTH, TagValue::long(size.width));
        tags.set(tag::HEIGHT, TagValue::long(size.height));
        let kind = usize::from(level > 0) * REDUCED + usize::from(is_mask) * MASK;
        if kind > 0 {
            tags.set(tag::SUBFILE_TYPE, TagValue::long(kind));
        }
    }

    fn picture_tags(&self, level: usize) -> Directory {
        let mut tags = if level == 0 { metadata::to_tags(self.metadata) } else { Directory::default() };
        tags.values.extend(self.picture.values.clone());
        // A viewer reads each level by itself, and would change colour as it zooms.
        tags.values.extend(self.metadata.icc.as_deref().map(|icc| (tag::ICC, TagValue::opaque(icc))));
        let dpi = self.metadata.dpi.map(|dpi| dpi.map(|each| each / f64::from(1 << level)));
        set_resolution(&mut tags, dpi);
        tags
    }

    /// Where in the file each block of a directory is.
    fn places(&self, part: Part) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = self.start;
        self.written.blocks.iter().filter_map(move |block| {
            let start = end;
            end += block.length as usize;
            (block.note == part).then_some(start..end)
        })
    }

    /// The value for a table. A long one is written at `end`, which moves past it.
    fn table(&self, numbers: impl Iterator<Item = usize>, big: bool, end: &mut usize) -> Result<TagValue> {
        let mut numbers = numbers.peekable();
        let mut part = TagValue::offsets(numbers.by_ref().take(MOST_ENTRIES_HELD), big);
        if numbers.peek().is_none() {
            return Ok(part);
        }
        let start = end.next_multiple_of(2);
        *end = start;
        while !part.bytes.is_empty() {
            self.file.write(*end, &part.bytes)?;
            *end += part.bytes.len();
            part = TagValue::offsets(numbers.by_ref().take(MOST_ENTRIES_HELD), big);
        }
        Ok(TagValue::offsets_in_file(start, (*end - start) / if big { 8 } else { 4 }, big))
    }
}
