//! The room that a job has, and the means to stop it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::desktop::cache_folder;
use super::files::make_sparse;
use super::process::total_memory;
use crate::base::control::Control;
use crate::base::error::{Error, Hint};

#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    /// The budget for pixels in host memory, in bytes.
    pub memory: usize,
    /// The folder for what does not fit.
    pub scratch: PathBuf,
    pub control: Arc<Control>,
}

impl Workspace {
    /// For reading a few blocks outside any job.
    pub fn unlimited() -> Self {
        Self { memory: usize::MAX, scratch: PathBuf::new(), control: Arc::default() }
    }

    /// The same workspace with one of `parts` equal shares of the memory.
    pub fn share(&self, parts: usize) -> Self {
        Self { memory: self.memory / parts, ..self.clone() }
    }
}

impl Default for Workspace {
    fn default() -> Self {
        Self { memory: total_memory() / 4, scratch: cache_folder(), control: Control::new() }
    }
}

/// A file that has no name, so that nothing is left of it after a kill.
pub(crate) fn scratch_file(folder: &Path) -> std::io::Result<File> {
    std::fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder).inspect(make_sparse)
}

pub(crate) fn scratch_error(error: std::io::Error, folder: &Path) -> Error {
    Error::from(error)
        .at("cannot use this scratch folder")
        .with_hint(Hint::ChooseScratchFolder)
        .in_file(folder)
}
