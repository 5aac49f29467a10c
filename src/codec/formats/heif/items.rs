//! The items of a HEIF file: what each is, where its data lies, its properties and its references.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::boxes::{BoxType, Fields, locate};
use crate::base::error::Result;
use crate::codec::errors::{cut_short, damaged, unsupported};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;

#[derive(Default)]
pub struct HeifItem {
    pub kind: BoxType,
    /// The rest of its description, which for some kinds holds a content type.
    pub label: Vec<u8>,
    /// Its properties, in the order in which they apply.
    pub properties: Vec<(BoxType, Arc<[u8]>)>,
    /// Offsets and lengths, in the file or, if `inline`, in the `idat` box.
    extents: Vec<(usize, usize)>,
    inline: bool,
    references: Vec<(BoxType, usize)>,
}

impl HeifItem {
    pub fn property(&self, wanted: &BoxType) -> Option<Fields<'_>> {
        self.properties.iter().find(|(name, _)| name == wanted).map(|(_, body)| Fields(body))
    }

    /// The items that it points to with references of one kind, in order.
    pub fn targets(&self, wanted: &BoxType) -> impl Iterator<Item = usize> {
        self.references.iter().filter(move |(name, _)| name == wanted).map(|(_, target)| *target)
    }
}

pub struct HeifItems {
    file: InputFile,
    pub primary: usize,
    all: BTreeMap<usize, HeifItem>,
    inline_data: Vec<u8>,
}

impl HeifItems {
    pub fn read(file: &InputFile) -> Result<Self> {
        let mut offset = 0;
        let meta = loop {
            match locate(file, offset)? {
                (name, start, end) if &name == b"meta" => {
                    break file.bytes_at(start, (end - start).min(16 << 20))?;
                }
                (_, _, end) if end == file.length() => {
                    return Err(unsupported("a HEIF video with no still picture"));
                }
                (_, _, end) => offset = end.min(file.length()),
            }
        };
        let mut items =
            Self { file: file.clone(), primary: 0, all: BTreeMap::new(), inline_data: Vec::new() };
        for (name, mut body) in Fields(meta.get(4..).unwrap_or_default()).boxes()? {
            match &name {
                b"pitm" => items.primary = body.version().and_then(|(version, _)| body.id(version > 0))?,
                b"iinf" => items.read_kinds(body)?,
                b"iloc" => items.read_locations(body)?,
                b"iref" => items.read_references(body)?,
                b"iprp" => items.read_properties(body)?,
                b"idat" => items.inline_data = body.0.to_vec(),
                _ => {}
            }
        }
        Ok(items)
    }

    pub fn get(&self, id: usize) -> Result<&HeifItem> {
        self.all.get(&id).ok_or_else(|| damaged("a part of the picture is missing"))
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &HeifItem)> {
        self.all.iter().map(|(id, item)| (*id, item))
    }

    /// The items that point to `target` with a reference of one kind.
    pub fn pointing_to(&self, target: usize, kind: &BoxType) -> impl Iterator<Item = (usize, &HeifItem)> {
        self.iter().filter(move |(_, item)| item.targets(kind).any(|each| each == target))
    }

    pub fn data(&self, item: &HeifItem) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        let end = if item.inline { self.inline_data.len() } else { self.file.length() };
        for &(offset, length) in &item.extents {
            let length = if length == 0 { end.saturating_sub(offset) } else { length };
            data.extend(if item.inline {
                self.inline_data.bytes_at(offset, length)
            } else {
                self.file.bytes_at(offset, length)
            }?);
            if data.len() > end {
                return Err(cut_short());
            }
        }
        Ok(data)
    }

    fn read_kinds(&mut self, mut body: Fields) -> Result<()> {
        body.version().and_then(|(version, _)| body.id(version > 0))?;
        for (_, mut entry) in body.boxes()? {
            let (version, _) = entry.version()?;
            let item = self.all.entry(entry.id(version > 2)?).or_default();
            entry.take(2)?;
            item.kind = entry.name()?;
            item.label = entry.0.to_vec();
        }
        Ok(())
    }

    fn read_locations(&mut self, mut body: Fields) -> Result<()> {
        let (version, _) = body.version()?;
        let widths = body.number(2)?;
        let [offset_width, length_width, base_width, index_width] =
            [12, 8, 4, 0].map(|shift| widths >> shift & 15);
        for _ in 0..body.id(version > 1)? {
            let item = self.all.entry(body.id(version > 1)?).or_default();
            item.inline = version > 0 && body.number(2)? & 15 == 1;
            body.take(2)?;
            let base = body.number(base_width)?;
            let count = body.number(2)?;
            // Extents that take no bytes to state are all the same one.
            for _ in 0..if offset_width + length_width == 0 { count.min(1) } else { count } {
                body.take(if version > 0 { index_width } else { 0 })?;
                item.extents
                    .push((base.saturating_add(body.number(offset_width)?), body.number(length_width)?));
            }
        }
        Ok(())
    }

    fn read_references(&mut self, mut body: Fields) -> Result<()> {
        let wide = body.version()?.0 > 0;
        for (name, mut entry) in body.boxes()? {
            let item = self.all.entry(entry.id(wide)?).or_default();
            for _ in 0..entry.number(2)? {
                item.references.push((name, entry.id(wide)?));
            }
        }
        Ok(())
    }

    fn read_properties(&mut self, body: Fields) -> Result<()> {
        let mut properties: Vec<(BoxType, Arc<[u8]>)> = Vec::new();
        for (name, mut body) in body.boxes()? {
            if &name == b"ipco" {
                properties = body.boxes()?.into_iter().map(|(name, body)| (name, body.0.into())).collect();
            } else if &name == b"ipma" {
                let (version, flags) = body.version()?;
                let (width, mask) = if flags & 1 == 1 { (2, 0x7fff) } else { (1, 0x7f) };
                for _ in 0..body.number(4)? {
                    let item = self.all.entry(body.id(version > 0)?).or_default();
                    for _ in 0..body.number(1)? {
                        item.properties
                            .extend(properties.get((body.number(width)? & mask).wrapping_sub(1)).cloned());
                    }
                }
            }
        }
        Ok(())
    }
}
