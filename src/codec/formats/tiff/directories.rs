//! Ends a TIFF file: a directory for each level after the blocks, and then the header.

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::ordered_writer::WrittenBlocks;
use crate::codec::io::output_file::OutputFile;
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::metadata::{Exif, Metadata, set_resolution};

/// A longer table of offsets or byte counts goes straight to the file, this many entries at a time.
const MOST_ENTRIES_HELD: usize = 4096;

pub struct Directories<'a> {
    pub file: OutputFile,
    /// Where the first block is.
    pub start: usize,
    /// Each block notes its level.
    pub written: WrittenBlocks<u8>,
    pub levels: &'a [Size],
    pub tiled: bool,
    /// The tags that every level has.
    pub common: Directory,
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
            let mut tags = self.tags(level);
            tags.set(offsets_tag, self.table(self.places(level).map(|place| place.start), big, &mut end)?);
            tags.set(lengths_tag, self.table(self.places(level).map(|place| place.len()), big, &mut end)?);
            directories.push(tags);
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

    fn tags(&self, level: usize) -> Directory {
        let mut tags = if level == 0 { metadata_tags(self.metadata) } else { reduced_tags() };
        tags.values.extend(self.common.values.clone());
        // A viewer reads each level by itself, and would change colour as it zooms.
        tags.values.extend(self.metadata.icc.as_deref().map(|icc| (tag::ICC, TagValue::opaque(icc))));
        tags.set(tag::WIDTH, TagValue::long(self.levels[level].width));
        tags.set(tag::HEIGHT, TagValue::long(self.levels[level].height));
        let dpi = self.metadata.dpi.map(|dpi| dpi.map(|each| each / f64::from(1 << level)));
        set_resolution(&mut tags, dpi);
        tags
    }

    /// Where in the file each block of a level is.
    fn places(&self, level: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = self.start;
        self.written.blocks.iter().filter_map(move |block| {
            let start = end;
            end += block.length as usize;
            (usize::from(block.note) == level).then_some(start..end)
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

fn reduced_tags() -> Directory {
    let mut tags = Directory::default();
    tags.set(tag::SUBFILE_TYPE, TagValue::long(1));
    tags
}

fn metadata_tags(metadata: &Metadata) -> Directory {
    let mut tags = metadata.exif.as_ref().map(Exif::to_directory).unwrap_or_default();
    tags.values.extend(metadata.xmp.as_ref().map(|xmp| (tag::XMP, TagValue::bytes(xmp.bytes()))));
    tags.values.extend(metadata.geo.iter().flat_map(|geo| geo.tags.values.clone()));
    if let Some(iptc) = &metadata.iptc {
        // By custom the bytes are declared as 32-bit numbers.
        let mut words = vec![0; iptc.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..iptc.len()].copy_from_slice(iptc);
        tags.set(tag::IPTC, TagValue::longs(&words));
    }
    tags
}
