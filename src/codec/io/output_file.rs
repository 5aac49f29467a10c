//! Writing an output file by position, from many threads.

use std::fs::File;
use std::sync::Arc;

use crate::base::error::Result;
use crate::system;

#[derive(Clone)]
pub struct OutputFile {
    pub handle: Arc<File>,
}

impl OutputFile {
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        const STEP: usize = 4 << 20;
        system::write_at(&self.handle, bytes, offset as u64)?;
        // The disk works while the job does, which leaves little for the final sync.
        let first = offset / STEP;
        let last = (offset + bytes.len()) / STEP;
        if last > first {
            system::start_write_back(&self.handle, (first * STEP) as u64..(last * STEP) as u64);
        }
        Ok(())
    }
}
