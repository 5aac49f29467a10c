//! Keeps patches: in memory as far as the budget goes, and in scratch files beyond it.

use std::borrow::Cow;
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::base::error::Result;
use crate::system::{self, scratch_error, scratch_file};

/// A scratch file goes with the last patch in it, so none is let grow much larger than this.
const FILE_BYTES: u64 = 256 << 20;

pub(crate) struct Shelf {
    budget: usize,
    resident: AtomicUsize,
    scratch: PathBuf,
    /// The file that is being filled, and its length.
    spill: Mutex<(Weak<File>, u64)>,
}

/// Bytes on a shelf. Dropping them makes room.
pub(super) struct Shelved {
    shelf: Arc<Shelf>,
    place: Place,
}

enum Place {
    Memory(Box<[u8]>),
    File { file: Arc<File>, offset: u64, length: usize },
}

impl Shelf {
    pub fn new(budget: usize, scratch: PathBuf) -> Arc<Self> {
        Arc::new(Self { budget, resident: AtomicUsize::new(0), scratch, spill: Mutex::default() })
    }

    pub(super) fn put(self: &Arc<Self>, bytes: Vec<u8>) -> Result<Shelved> {
        let length = bytes.len();
        let place = if self.resident.fetch_add(length, Relaxed) + length <= self.budget {
            Place::Memory(bytes.into())
        } else {
            self.resident.fetch_sub(length, Relaxed);
            self.spill(&bytes).map_err(|error| scratch_error(error, &self.scratch))?
        };
        Ok(Shelved { shelf: self.clone(), place })
    }

    fn spill(&self, bytes: &[u8]) -> std::io::Result<Place> {
        let mut spill = self.spill.lock();
        let (file, offset) = match spill.0.upgrade() {
            Some(file) if spill.1 < FILE_BYTES => (file, spill.1),
            _ => (Arc::new(scratch_file(&self.scratch)?), 0),
        };
        *spill = (Arc::downgrade(&file), offset + bytes.len() as u64);
        drop(spill);
        system::write_at(&file, bytes, offset)?;
        Ok(Place::File { file, offset, length: bytes.len() })
    }
}

impl Shelved {
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match &self.place {
            Place::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Place::File { file, offset, length } => {
                let mut bytes = vec![0; *length];
                system::read_at(file, &mut bytes, *offset)
                    .map_err(|error| scratch_error(error, &self.shelf.scratch))?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

impl Drop for Shelved {
    fn drop(&mut self) {
        if let Place::Memory(bytes) = &self.place {
            self.shelf.resident.fetch_sub(bytes.len(), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passes_the_budget_goes_to_a_file_and_dropping_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(10, folder.path().into());
        let mut kept = Vec::from_iter((0..3).map(|value| shelf.put(vec![value; 8]).unwrap()));
        for (value, shelved) in (0..).zip(&kept) {
            assert_eq!(
                (&*shelved.bytes().unwrap(), matches!(shelved.place, Place::Memory(_))),
                (&[value; 8][..], value == 0)
            );
        }
        kept.clear();
        assert!(shelf.spill.lock().0.upgrade().is_none());
        assert!(matches!(shelf.put(vec![0; 10]).unwrap().place, Place::Memory(_)));
    }
}
