//! Ends a TIFF file: a directory for each page, level and mask after the blocks, and then the header.

use std::ops::Range;

use parking_lot::Mutex;

use super::metadata;
use super::page::{MASK, PAGE, REDUCED};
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

/// A page whose blocks are all written.
pub struct WrittenPage {
    /// Where the first block is.
    pub start: usize,
    pub written: WrittenBlocks<Part>,
    pub levels: Vec<Size>,
    pub tiled: bool,
    /// The tags that every directory has.
    pub common: Directory,
    /// The further tags of each level, and of its mask if there are masks.
    pub picture: Directory,
    pub mask: Option<Directory>,
    pub metadata: Metadata,
    /// Whether it is to be a BigTIFF even if the file stays under 4 GiB.
    pub big: bool,
}

/// The pages of a file so far.
#[derive(Default)]
pub struct Binding(Mutex<Vec<WrittenPage>>);

impl Binding {
    /// Where the last page's blocks end, if there is one.
    pub fn end(&self) -> Option<usize> {
        self.0.lock().last().map(|page| page.written.end)
    }

    pub(super) fn push(&self, page: WrittenPage) {
        self.0.lock().push(page);
    }

    pub fn finish(&self, file: &OutputFile) -> Result<()> {
        let pages = self.0.lock();
        // A page that was begun anew may have left more behind than took its place.
        file.handle.set_len(pages.last().map_or(0, |page| page.written.end) as u64)?;
        write(file, &pages, false)
    }
}

/// Writes a BigTIFF if `big`, if a page asks for one, or if the file would pass 4 GiB.
pub fn write(file: &OutputFile, pages: &[WrittenPage], big: bool) -> Result<()> {
    let big = big || pages.iter().any(|page| page.big);
    let (mut end, mut directories) = (pages.last().map_or(0, |page| page.written.end), Vec::new());
    for (number, page) in pages.iter().enumerate() {
        for part in page.parts() {
            let offsets = table(file, page.places(part).map(|place| place.start), big, &mut end)?;
            let lengths = table(file, page.places(part).map(|place| place.len()), big, &mut end)?;
            let mut tags = page.tags(part, offsets, lengths);
            if pages.len() > 1 && part == Part::default() {
                tags.set(tag::SUBFILE_TYPE, TagValue::long(PAGE));
                if let Ok(count) = u16::try_from(pages.len()) {
                    tags.set(tag::PAGE_NUMBER, TagValue::shorts(&[number as u16, count]));
                }
            }
            directories.push(tags);
        }
    }
    let mut packer = Packer::new(ByteOrder::NATIVE, big, end);
    let offsets: Vec<usize> = directories.into_iter().map(|tags| packer.push(&tags)).collect();
    let header = packer.header(offsets[0]);
    let packed = packer.into_bytes();
    if !big && end + packed.len() >= 1 << 32 {
        // A BigTIFF's tables are longer, so they cover any that have been written.
        return write(file, pages, true);
    }
    file.write(end, &packed)?;
    file.write(0, &header)
}

impl WrittenPage {
    /// Its directories, in the order of the file.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let kinds = [false, true].into_iter().take(1 + usize::from(self.mask.is_some()));
        (0..self.levels.len() as u8)
            .flat_map(move |level| kinds.clone().map(move |is_mask| Part { level, is_mask }))
    }

    pub fn tags(&self, Part { level, is_mask }: Part, offsets: TagValue, lengths: TagValue) -> Directory {
        let mut tags =
            self.mask.clone().filter(|_| is_mask).unwrap_or_else(|| self.picture_tags(level.into()));
        tags.values.extend(self.common.values.clone());
        let size = self.levels[usize::from(level)];
        tags.set(tag::WIDTH, TagValue::long(size.width));
        tags.set(tag::HEIGHT, TagValue::long(size.height));
        let kind = usize::from(level > 0) * REDUCED + usize::from(is_mask) * MASK;
        if kind > 0 {
            tags.set(tag::SUBFILE_TYPE, TagValue::long(kind));
        }
        tags.set(if self.tiled { tag::TILE_OFFSETS } else { tag::STRIP_OFFSETS }, offsets);
        tags.set(if self.tiled { tag::TILE_BYTE_COUNTS } else { tag::STRIP_BYTE_COUNTS }, lengths);
        tags
    }

    fn picture_tags(&self, level: usize) -> Directory {
        let mut tags = if level == 0 { metadata::to_tags(&self.metadata) } else { Directory::default() };
        tags.values.extend(self.picture.values.clone());
        // A viewer reads each level by itself, and would change colour as it zooms.
        tags.values.extend(self.metadata.icc.as_deref().map(|icc| (tag::ICC, TagValue::opaque(icc))));
        let dpi = self.metadata.dpi.map(|dpi| dpi.map(|each| each / f64::from(1 << level)));
        set_resolution(&mut tags, dpi);
        tags
    }

    /// Each block's directory, and where in the file it is.
    pub fn blocks(&self) -> impl Iterator<Item = (Part, Range<usize>)> {
        let mut end = self.start;
        self.written.blocks.iter().map(move |block| {
            end += block.length as usize;
            (block.note, end - block.length as usize..end)
        })
    }

    fn places(&self, part: Part) -> impl Iterator<Item = Range<usize>> {
        self.blocks().filter(move |(own, _)| *own == part).map(|(_, place)| place)
    }
}

/// The value for a table. A long one is written at `end`, which moves past it.
fn table(
    file: &OutputFile,
    numbers: impl Iterator<Item = usize>,
    big: bool,
    end: &mut usize,
) -> Result<TagValue> {
    let mut numbers = numbers.peekable();
    let mut part = TagValue::offsets(numbers.by_ref().take(MOST_ENTRIES_HELD), big);
    if numbers.peek().is_none() {
        return Ok(part);
    }
    let start = end.next_multiple_of(2);
    *end = start;
    while !part.bytes.is_empty() {
        file.write(*end, &part.bytes)?;
        *end += part.bytes.len();
        part = TagValue::offsets(numbers.by_ref().take(MOST_ENTRIES_HELD), big);
    }
    Ok(TagValue::offsets_in_file(start, (*end - start) / if big { 8 } else { 4 }, big))
}
