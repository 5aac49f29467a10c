//! Numbers and bytes at given offsets, in a file or in memory.

use crate::base::error::Result;
use crate::codec::errors::cut_short;

/// A file, or a block of one in memory. Reading past the end is an error, and allocates nothing.
pub trait Bytes {
    fn length(&self) -> usize;

    fn read_at(&self, offset: usize, out: &mut [u8]) -> Result<()>;

    fn holds(&self, offset: usize, count: usize) -> bool {
        offset.checked_add(count).is_some_and(|end| end <= self.length())
    }

    fn bytes_at(&self, offset: usize, count: usize) -> Result<Vec<u8>> {
        if !self.holds(offset, count) {
            return Err(cut_short());
        }
        let mut bytes = vec![0; count];
        self.read_at(offset, &mut bytes).map(|()| bytes)
    }

    fn array_at<const N: usize>(&self, offset: usize) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes).map(|()| bytes)
    }

    /// The unsigned number in `count` bytes, at most 8.
    fn number_at(&self, offset: usize, count: usize, order: ByteOrder) -> Result<usize> {
        let bytes = &mut [0; 8][..count];
        self.read_at(offset, bytes).map(|()| order.number(bytes))
    }
}

impl Bytes for [u8] {
    fn length(&self) -> usize {
        self.len()
    }

    fn read_at(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(self.get(offset..).and_then(|rest| rest.get(..out.len())).ok_or_else(cut_short)?);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    #[default]
    Little,
    Big,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };

    #[inline]
    pub fn number(self, bytes: &[u8]) -> usize {
        let push = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, push),
            Self::Big => bytes.iter().fold(0, push),
        }
    }

    /// Stores the low bytes of `number`.
    #[inline]
    pub fn store(self, number: usize, out: &mut [u8]) {
        match self {
            Self::Little => out.copy_from_slice(&number.to_le_bytes()[..out.len()]),
            Self::Big => out.copy_from_slice(&number.to_be_bytes()[8 - out.len()..]),
        }
    }
}
