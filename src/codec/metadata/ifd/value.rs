//! A directory and its values, held in memory.

use std::collections::BTreeMap;

use crate::codec::io::bytes::ByteOrder;

pub(super) const BYTE: u16 = 1;
const ASCII: u16 = 2;
const SHORT: u16 = 3;
pub(super) const LONG: u16 = 4;
const RATIONAL: u16 = 5;
const UNDEFINED: u16 = 7;
const SIGNED_RATIONAL: u16 = 10;
const FLOAT: u16 = 11;
const DOUBLE: u16 = 12;
const LONG8: u16 = 16;

#[derive(Clone, Copy)]
pub(super) struct Widths {
    /// The bytes of one item.
    pub item: usize,
    /// The bytes of each number that an item is made of. A rational has two.
    pub number: usize,
}

/// Unknown kinds have none.
pub(super) fn widths(kind: u16) -> Option<Widths> {
    let (item, number) = match kind {
        1 | 2 | 6 | 7 | 129 => (1, 1),
        3 | 8 => (2, 2),
        4 | 9 | 11 | 13 => (4, 4),
        5 | 10 => (8, 4),
        12 | 16..=18 => (8, 8),
        _ => return None,
    };
    Some(Widths { item, number })
}

#[derive(Clone, Debug, PartialEq)]
pub struct TagValue {
    /// The kind is one that [`widths`] knows.
    pub(super) kind: u16,
    /// The items, in the machine's byte order.
    pub bytes: Vec<u8>,
    /// Where in the file the bytes must go, for a value that points into itself.
    pub pinned: Option<usize>,
    /// For a value that is in the file already, at `pinned`, and has no bytes here: its items.
    pub(super) count_in_file: Option<usize>,
}

impl TagValue {
    fn new<T: bytemuck::Pod>(kind: u16, items: &[T]) -> Self {
        Self::of_kind(kind, bytemuck::cast_slice(items).to_vec())
    }

    pub(super) fn of_kind(kind: u16, bytes: Vec<u8>) -> Self {
        Self { kind, bytes, pinned: None, count_in_file: None }
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self::new(BYTE, bytes)
    }

    pub fn ascii(text: &[u8]) -> Self {
        Self::of_kind(ASCII, [text, &[0]].concat())
    }

    pub fn opaque(bytes: &[u8]) -> Self {
        Self::new(UNDEFINED, bytes)
    }

    pub fn shorts(numbers: &[u16]) -> Self {
        Self::new(SHORT, numbers)
    }

    pub fn longs(numbers: &[u32]) -> Self {
        Self::new(LONG, numbers)
    }

    pub fn long(number: usize) -> Self {
        Self::longs(&[number as u32])
    }

    /// Offsets or lengths, 64 bits wide if the file is a BigTIFF.
    pub fn offsets(numbers: impl Iterator<Item = usize>, big: bool) -> Self {
        if big {
            Self::new(LONG8, &numbers.collect::<Vec<_>>())
        } else {
            Self::longs(&numbers.map(|number| number as u32).collect::<Vec<_>>())
        }
    }

    /// Stands for `count` items like those of [`Self::offsets`], which the caller has written at `offset`.
    pub fn offsets_in_file(offset: usize, count: usize, big: bool) -> Self {
        let kind = if big { LONG8 } else { LONG };
        Self { kind, bytes: Vec::new(), pinned: Some(offset), count_in_file: Some(count) }
    }

    pub fn doubles(numbers: &[f64]) -> Self {
        Self::new(DOUBLE, numbers)
    }

    pub fn rationals(numbers: &[f64]) -> Self {
        let fraction = |&number: &f64| {
            let below =
                if number.fract() == 0.0 { 1.0 } else { 10f64.powi(8 - number.max(1.0).log10() as i32) };
            [(number * below.max(1.0)).round() as u32, below.max(1.0) as u32]
        };
        Self::new(RATIONAL, &numbers.iter().map(fraction).collect::<Vec<_>>())
    }

    pub(super) fn widths(&self) -> Widths {
        widths(self.kind).expect("values are only made of known kinds")
    }

    pub fn integers(&self) -> Vec<usize> {
        match self.kind {
            RATIONAL | SIGNED_RATIONAL | FLOAT | DOUBLE => {
                self.reals().iter().map(|&real| real as usize).collect()
            }
            _ => self
                .bytes
                .chunks_exact(self.widths().item)
                .map(|item| ByteOrder::NATIVE.number(item))
                .collect(),
        }
    }

    pub fn reals(&self) -> Vec<f64> {
        let number = |bytes: &[u8]| ByteOrder::NATIVE.number(bytes);
        let real = |item: &[u8]| match self.kind {
            RATIONAL => number(&item[..4]) as f64 / number(&item[4..]) as f64,
            SIGNED_RATIONAL => f64::from(number(&item[..4]) as i32) / f64::from(number(&item[4..]) as i32),
            FLOAT => f32::from_bits(number(item) as u32).into(),
            DOUBLE => f64::from_bits(number(item) as u64),
            _ => number(item) as f64,
        };
        self.bytes.chunks_exact(self.widths().item).map(real).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Directory {
    pub values: BTreeMap<u16, TagValue>,
    /// The directories that it points to, by the tag that does.
    pub children: BTreeMap<u16, Directory>,
}

impl Directory {
    pub fn set(&mut self, tag: u16, value: TagValue) {
        self.values.insert(tag, value);
    }

    pub fn set_short(&mut self, tag: u16, number: u16) {
        self.set(tag, TagValue::shorts(&[number]));
    }

    /// Sets a value only if there is one to replace.
    pub fn correct(&mut self, tag: u16, value: TagValue) {
        self.values.entry(tag).and_modify(|old| *old = value);
    }

    pub fn reals(&self, tag: u16) -> Vec<f64> {
        self.values.get(&tag).map(TagValue::reals).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.children.is_empty()
    }
}
