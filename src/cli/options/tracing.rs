//! `--trace`, which replaces nothing but an earlier trace or other JSON.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, InFile, Result};
use crate::base::trace::Trace;
use crate::system::atomic_file::AtomicFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub(in crate::cli) struct Tracing {
    /// Write a timeline of the stages, in Chrome's trace format
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Tracing {
    pub fn begin(&self) -> Result<Option<Arc<Trace>>> {
        let Some(path) = &self.trace else { return Ok(None) };
        check_replaceable(path)?;
        Ok(Some(Arc::default()))
    }

    pub fn save(&self, trace: Option<&Trace>) -> Result<()> {
        let (Some(path), Some(trace)) = (&self.trace, trace) else { return Ok(()) };
        // By now the job's own output may have this name.
        check_replaceable(path)?;
        write(path, trace.to_json().to_string().as_bytes()).in_file(path)
    }
}

fn check_replaceable(path: &Path) -> Result<()> {
    let mut first = [b'{'];
    if path.is_file() {
        File::open(path).and_then(|mut file| file.read(&mut first)).in_file(path)?;
    }
    match first {
        [b'{' | b'['] => Ok(()),
        _ => Err(Error::usage("this is not a trace, so --trace will not replace it").in_file(path)),
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // A pipe or a terminal cannot be replaced, only written to.
    if path.exists() && !path.is_file() {
        return Ok(std::fs::write(path, bytes)?);
    }
    let file = AtomicFile::new(path, true)?;
    file.file().write_all(bytes)?;
    file.sync()?;
    file.commit()
}
