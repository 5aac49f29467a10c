//! Bytes that are aligned for any sample type and for the widest vector loads.

use std::ops::{Deref, DerefMut};

const ALIGNMENT: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Buffer {
    storage: Vec<u8>,
    start: usize,
    length: usize,
}

impl Buffer {
    pub fn zeroed(length: usize) -> Self {
        let storage = vec![0; length + ALIGNMENT];
        Self { start: storage.as_ptr().align_offset(ALIGNMENT), storage, length }
    }

    /// Sets the length and leaves the contents unspecified. Reuse spares the page faults that a
    /// fresh allocation costs.
    pub fn reuse(&mut self, length: usize) -> &mut [u8] {
        if self.storage.is_empty() || self.start + length > self.storage.len() {
            self.storage = Vec::new(); // so that the old and the new are never both held
            *self = Self::zeroed(length);
        }
        self.length = length;
        self
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.storage[self.start..][..self.length]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..][..self.length]
    }
}
