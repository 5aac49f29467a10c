//! Holds compressed blocks until their turn to be written: in memory up to a limit, and in a scratch
//! file beyond it. In a very wide picture, a whole row of tiles can be ready before the row above it.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use parking_lot::Mutex;

use crate::base::error::{Error, Hint, Result};
use crate::system::{self, Workspace};

pub enum Waiting {
    InMemory(Vec<u8>),
    /// Where it is in the scratch file.
    Spilled(Range<usize>),
}

impl Waiting {
    pub fn length(&self) -> usize {
        match self {
            Self::InMemory(bytes) => bytes.len(),
            Self::Spilled(place) => place.len(),
        }
    }
}

pub struct Backlog {
    memory: usize,
    scratch: PathBuf,
    contents: Mutex<BacklogContents>,
}

#[derive(Default)]
struct BacklogContents {
    bytes_in_memory: usize,
    spill: Option<File>,
    spill_end: usize,
    spilled_blocks: usize,
}

impl Backlog {
    /// For blocks that are parts of the bands in flight, which the engine keeps within the budget.
    pub fn in_memory() -> Self {
        Self { memory: usize::MAX, scratch: PathBuf::new(), contents: Mutex::default() }
    }

    pub fn within(workspace: &Workspace) -> Self {
        Self { memory: workspace.memory, scratch: workspace.scratch.clone(), contents: Mutex::default() }
    }

    /// A block that `is_due` will be taken at once, so it is never spilled.
    pub fn put(&self, bytes: Vec<u8>, is_due: bool) -> Result<Waiting> {
        let mut contents = self.contents.lock();
        if is_due || contents.bytes_in_memory + bytes.capacity() <= self.memory {
            contents.bytes_in_memory += bytes.capacity();
            return Ok(Waiting::InMemory(bytes));
        }
        let place = contents.spill_end..contents.spill_end + bytes.len();
        self.with_spill(&mut contents, |file| system::write_at(file, &bytes, place.start as u64))?;
        contents.spill_end = place.end;
        contents.spilled_blocks += 1;
        Ok(Waiting::Spilled(place))
    }

    pub fn take(&self, block: Waiting) -> Result<Vec<u8>> {
        let mut contents = self.contents.lock();
        match block {
            Waiting::InMemory(bytes) => {
                contents.bytes_in_memory -= bytes.capacity();
                Ok(bytes)
            }
            Waiting::Spilled(place) => {
                let mut bytes = vec![0; place.len()];
                self.with_spill(&mut contents, |file| system::read_at(file, &mut bytes, place.start as u64))?;
                contents.spilled_blocks -= 1;
                if contents.spilled_blocks == 0 {
                    contents.spill_end = 0;
                }
                Ok(bytes)
            }
        }
    }

    /// Calls `transfer` with the scratch file, which is made on first use and has no name.
    fn with_spill(
        &self,
        contents: &mut BacklogContents,
        transfer: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<()> {
        let outcome = match &contents.spill {
            Some(file) => transfer(file),
            None => crate::system::scratch_file(&self.scratch)
                .and_then(|file| transfer(contents.spill.insert(file))),
        };
        outcome.map_err(|error| {
            Error::from(error)
                .at("cannot use this scratch folder")
                .with_hint(Hint::ChooseScratchFolder)
                .in_file(&self.scratch)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_past_the_limit_come_back_from_the_scratch_file() {
        let folder = tempfile::tempdir().unwrap();
        let backlog = Backlog::within(&Workspace {
            memory: 250,
            scratch: folder.path().into(),
            ..Workspace::default()
        });
        for round in 0..2 {
            let blocks =
                [0, 1, 2, 3, 4].map(|number| backlog.put(vec![round + number; 100], number == 4).unwrap());
            let spilled = blocks.each_ref().map(|block| matches!(block, Waiting::Spilled(_)));
            assert_eq!(spilled, [false, false, true, true, false]);
            for (number, block) in (0..).zip(blocks) {
                assert_eq!(backlog.take(block).unwrap(), [round + number; 100]);
            }
        }
    }
}
