//! Writing an output file by position, from many threads.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use crate::base::error::Result;
use crate::system::{self, Workspace};

#[derive(Clone)]
pub struct OutputFile {
    pub handle: Arc<File>,
    /// Set for a draft, which lies in this folder and need never reach the disk.
    scratch: Option<PathBuf>,
}

impl OutputFile {
    pub fn new(handle: Arc<File>) -> Self {
        Self { handle, scratch: None }
    }

    /// For data whose place in the output is known only at the end.
    pub fn draft(workspace: &Workspace) -> Result<Self> {
        let folder = workspace.scratch.clone();
        let file = system::scratch_file(&folder).map_err(|error| system::scratch_error(error, &folder))?;
        Ok(Self { handle: Arc::new(file), scratch: Some(folder) })
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        const STEP: usize = 4 << 20;
        let outcome = system::write_at(&self.handle, bytes, offset as u64);
        if let Some(folder) = &self.scratch {
            return outcome.map_err(|error| system::scratch_error(error, folder));
        }
        outcome?;
        // The disk works while the job does, which leaves little for the final sync.
        let first = offset / STEP;
        let last = (offset + bytes.len()) / STEP;
        if last > first {
            system::start_write_back(&self.handle, (first * STEP) as u64..(last * STEP) as u64);
        }
        Ok(())
    }
}
