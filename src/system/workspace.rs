//! The room that a job has, and the means to stop it.

use std::path::PathBuf;
use std::sync::Arc;

use super::desktop::cache_folder;
use super::process::total_memory;
use crate::base::control::Control;

#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    /// The budget for pixels in host memory, in bytes.
    pub memory: usize,
    /// The folder for what does not fit.
    pub scratch: PathBuf,
    pub control: Arc<Control>,
}

impl Workspace {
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
