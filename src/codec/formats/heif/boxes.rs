//! The nested boxes of the ISO base media format.

use crate::base::error::Result;
use crate::codec::errors::damaged;
use crate::codec::io::bytes::{ByteOrder, Bytes};

pub type BoxType = [u8; 4];

/// The name of the box at `offset`, and where its body starts and ends.
pub fn locate<B: Bytes + ?Sized>(source: &B, offset: usize) -> Result<(BoxType, usize, usize)> {
    let (head, length) = match source.number_at(offset, 4, ByteOrder::Big)? {
        0 => (8, source.length() - offset),
        1 => (16, source.number_at(offset + 8, 8, ByteOrder::Big)?),
        length => (8, length),
    };
    if length < head {
        return Err(damaged("a box is shorter than its header"));
    }
    Ok((source.array_at(offset + 4)?, offset + head, offset.saturating_add(length)))
}

/// Big-endian fields, read in turn.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("a box is shorter than its contents"))
    }

    pub fn number(&mut self, width: usize) -> Result<usize> {
        self.take(width).map(|bytes| ByteOrder::Big.number(bytes))
    }

    pub fn name(&mut self) -> Result<BoxType> {
        self.number(4).map(|number| (number as u32).to_be_bytes())
    }

    /// The version and the flags that many boxes start with.
    pub fn version(&mut self) -> Result<(usize, usize)> {
        Ok((self.number(1)?, self.number(3)?))
    }

    /// A number that takes 4 bytes if `wide`, else 2.
    pub fn id(&mut self, wide: bool) -> Result<usize> {
        self.number(if wide { 4 } else { 2 })
    }

    /// The boxes that fill the rest.
    pub fn boxes(mut self) -> Result<Vec<(BoxType, Self)>> {
        let mut boxes = Vec::new();
        while self.0.len() >= 8 {
            let (name, start, end) = locate(self.0, 0)?;
            boxes.push((name, Self(&self.take(end)?[start..])));
        }
        Ok(boxes)
    }
}
