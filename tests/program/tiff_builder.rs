//! Lays out TIFF files tag by tag, for the kinds that no tool here writes.

use std::collections::BTreeMap;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

const ASCII: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;

#[derive(Clone, Default)]
pub struct Page {
    /// Each tag's kind, count and bytes.
    tags: BTreeMap<u16, (u16, usize, Vec<u8>)>,
    blocks: Vec<Vec<u8>>,
    children: Vec<Page>,
}

impl Page {
    /// One plain strip, unless further tags say otherwise.
    pub fn new([width, height]: [usize; 2], photometric: u16, bits: &[u16], blocks: Vec<Vec<u8>>) -> Self {
        let page =
            Self { blocks, ..Self::default() }.longs(256, &[width as u32]).longs(257, &[height as u32]);
        page.shorts(258, bits)
            .shorts(259, &[1])
            .shorts(262, &[photometric])
            .shorts(277, &[bits.len() as u16])
            .shorts(284, &[1])
    }

    pub fn value(mut self, tag: u16, kind: u16, count: usize, bytes: &[u8]) -> Self {
        self.tags.insert(tag, (kind, count, bytes.into()));
        self
    }

    pub fn shorts(self, tag: u16, numbers: &[u16]) -> Self {
        self.value(tag, SHORT, numbers.len(), bytemuck::cast_slice(numbers))
    }

    pub fn longs(self, tag: u16, numbers: &[u32]) -> Self {
        self.value(tag, LONG, numbers.len(), bytemuck::cast_slice(numbers))
    }

    pub fn text(self, tag: u16, text: &str) -> Self {
        self.value(tag, ASCII, text.len() + 1, format!("{text}\0").as_bytes())
    }

    pub fn tiled(self, side: usize) -> Self {
        self.longs(322, &[side as u32]).longs(323, &[side as u32])
    }

    pub fn with_children(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    /// Appends it to the part of a file that starts at `base`, and returns where its directory is.
    fn append(&self, next: usize, base: usize, out: &mut Vec<u8>) -> usize {
        let children = Vec::from_iter(self.children.iter().map(|child| child.append(0, base, out) as u32));
        let mut place = |bytes: &[u8]| {
            out.resize(out.len().next_multiple_of(2), 0);
            out.extend(bytes);
            base + out.len() - bytes.len()
        };
        let offsets = Vec::from_iter(self.blocks.iter().map(|block| place(block)));
        let (offsets_tag, lengths_tag) = if self.tags.contains_key(&322) { (324, 325) } else { (273, 279) };
        let mut page = (self.clone())
            .longs(offsets_tag, &Vec::from_iter(offsets.iter().map(|&offset| offset as u32)))
            .longs(lengths_tag, &Vec::from_iter(self.blocks.iter().map(|block| block.len() as u32)));
        if !children.is_empty() {
            page = page.longs(330, &children);
        }
        // NDPI has a link of 64 bits, and then the high half of each value. Other readers pass over those.
        let (mut table, mut high_halves) = ((page.tags.len() as u16).to_le_bytes().to_vec(), Vec::new());
        for (&tag, (kind, count, bytes)) in &page.tags {
            let mut field = [0; 8];
            match bytes.len() {
                4 if tag == offsets_tag => field = offsets[0].to_le_bytes(),
                ..=4 => field[..bytes.len()].copy_from_slice(bytes),
                _ => field = place(bytes).to_le_bytes(),
            }
            table.extend(
                [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(*count as u32).to_le_bytes(), &field[..4]]
                    .concat(),
            );
            high_halves.extend(&field[4..]);
        }
        place(&[table, next.to_le_bytes().into(), high_halves].concat())
    }
}

/// All but the header lies from `base` on, after a hole that takes no room on the disk.
pub fn save_from(base: usize, path: &Path, pages: &[Page]) {
    let mut bytes = Vec::new();
    let first = pages.iter().rev().fold(0, |next, page| page.append(next, base, &mut bytes));
    let mut file = std::fs::File::create(path).unwrap();
    file.write_all(&[&b"II*\0"[..], &first.to_le_bytes()].concat()).unwrap();
    file.seek(SeekFrom::Start(base as u64)).unwrap();
    file.write_all(&bytes).unwrap();
}

pub fn save(path: &Path, pages: &[Page]) {
    save_from(16, path, pages);
}
