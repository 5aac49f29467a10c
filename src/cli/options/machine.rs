//! The options that say what the work may use.

use std::path::PathBuf;

use clap::Args;

use super::values::{parse_count, parse_size};
use crate::backend::{Backends, Choice};
use crate::base::error::{Error, Kind, Result};
use crate::job::Resources;
use crate::system::Workspace;

/// What the work may use.
#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub(in crate::cli) struct Machine {
    /// auto: whatever finishes first; cpu; gpu; opencl: the best device of any type; or an index from "tilewright devices" [default: auto]
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<Choice>,
    /// The budget for pixels in memory (256MiB, 2G); beyond it they go to a scratch file [default: a quarter of memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Lower the device's limit for one allocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_alloc: Option<usize>,
    /// Lower the total that may be allocated on the device
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    device_memory: Option<usize>,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<usize>,
    /// Where scratch files go [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
}

impl Machine {
    /// Sets the number of threads for the whole process.
    pub fn start(&self) -> Result<Resources> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(1024)).build_global();
            pool.map_err(|error| Error::new(Kind::Io, format!("cannot start {threads} threads: {error}")))?;
        }
        let mut workspace = Workspace::default();
        workspace.memory = self.memory.unwrap_or(workspace.memory);
        workspace.scratch = self.scratch.clone().unwrap_or(workspace.scratch);
        let backends = Backends::for_user(self.max_alloc, self.device_memory);
        Ok(Resources::new(backends.into(), self.device.unwrap_or_default(), workspace))
    }
}
