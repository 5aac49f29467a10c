//! Sorts a file's directories into pages, and the masks and smaller copies that go with each.

use std::collections::{HashMap, HashSet};

use super::page::{MASK, REDUCED, kind};
use super::slide::{Role, Writer};
use crate::base::error::{Error, Kind, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::damaged;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, TiffStructure, tag};

const MOST_DIRECTORIES: usize = 1 << 20;
const MOST_COMPANIONS: usize = 64;

pub struct Contents {
    /// For each page, the offsets of its directory and then of those that go with it.
    pages: Vec<Vec<usize>>,
    pub warnings: Vec<Warning>,
}

/// A page and the directories that go with it.
pub struct Family<'a> {
    pub main: Ifd<'a, InputFile>,
    pub others: Vec<Ifd<'a, InputFile>>,
}

impl Contents {
    pub fn read(structure: TiffStructure<InputFile>) -> Result<Self> {
        let first = structure.directory(structure.first)?;
        let (writer, mut offset) = (Writer::of(&first), first.next);
        let mut planes = HashMap::new();
        if let Role::InPlane(plane) = writer.role(&first, true) {
            planes.insert(plane, 0);
        }
        // A file may start with a thumbnail, and have the picture after it or under it.
        let mut starts_with_thumbnail = kind(&Family::new(first)?.main) & REDUCED != 0;
        let mut contents = Self { pages: vec![vec![structure.first]], warnings: Vec::new() };
        let (mut seen, mut has_asides) = (HashSet::from([0, structure.first]), false);
        // Directories that overlap could take far longer to read than the file is long.
        let mut room = structure.source.length();
        while seen.len() < MOST_DIRECTORIES && seen.insert(offset) {
            let is_sound = |ifd: &Ifd<InputFile>| ifd.has(tag::WIDTH) && ifd.table_length <= room;
            let Some(ifd) = structure.directory(offset).ok().filter(is_sound) else {
                let text = format!("the file is cut short or damaged after page {}", contents.pages.len());
                contents.warnings.push(Warning::new(Topic::Damage, text));
                break;
            };
            room -= ifd.table_length;
            let next_page = contents.pages.len();
            match writer.role(&ifd, false) {
                Role::Aside => has_asides = true,
                Role::InPlane(plane) => contents.add(*planes.entry(plane).or_insert(next_page), offset),
                Role::AsMarked if kind(&ifd) & (REDUCED | MASK) == 0 => {
                    if std::mem::take(&mut starts_with_thumbnail) {
                        contents.pages.clear();
                    }
                    contents.pages.push(vec![offset]);
                }
                Role::AsMarked | Role::Level => contents.add(next_page - 1, offset),
            }
            offset = ifd.next;
        }
        if has_asides {
            let text = "the slide's thumbnail and any pictures of its label are left out";
            contents.warnings.push(Warning::new(Topic::PartLeftOut, text));
        }
        Ok(contents)
    }

    fn add(&mut self, page: usize, offset: usize) {
        match self.pages.get_mut(page) {
            Some(offsets) => offsets.extend((offsets.len() <= MOST_COMPANIONS).then_some(offset)),
            None => self.pages.push(vec![offset]),
        }
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// That of the wanted page, or of the first if there is no such page.
    pub fn family<'a>(&self, structure: TiffStructure<'a, InputFile>, wanted: usize) -> Result<Family<'a>> {
        let offsets = self.pages.get(wanted).unwrap_or(&self.pages[0]);
        let mut family = Family::new(structure.directory(offsets[0])?)?;
        for &offset in offsets[1..].iter().take(MOST_COMPANIONS - family.others.len()) {
            family.others.push(structure.directory(offset)?);
        }
        Ok(family)
    }
}

impl<'a> Family<'a> {
    fn new(mut main: Ifd<'a, InputFile>) -> Result<Self> {
        let offsets = main.integers(tag::SUB_IFDS).unwrap_or_default();
        let mut others: Vec<_> = offsets
            .iter()
            .take(MOST_COMPANIONS)
            .filter_map(|&at| main.structure.directory(at).ok())
            .collect();
        let is_sensor_data =
            |ifd: &Ifd<InputFile>| matches!(ifd.integer(tag::PHOTOMETRIC, 0), Ok(32803 | 34892));
        if main.has(tag::DNG_VERSION) || is_sensor_data(&main) || others.iter().any(is_sensor_data) {
            return Err(Error::new(Kind::CameraRaw, "it holds the data of a camera's sensor"));
        }
        if kind(&main) & REDUCED != 0
            && let Some(full) = others.iter_mut().find(|ifd| kind(ifd) == 0 && ifd.has(tag::WIDTH))
        {
            std::mem::swap(&mut main, full);
        }
        if main.has(tag::WIDTH) {
            Ok(Self { main, others })
        } else {
            Err(damaged("its directory holds no picture"))
        }
    }
}
