//! `-` as the input or the output of `run`. Most formats are read and written out of order, so each
//! goes by way of a file in the scratch folder.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::error::{Error, InFile, Result};
use crate::system::Workspace;

const INPUT: &str = "standard input";
const OUTPUT: &str = "standard output";

pub(super) fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Its files go when it is dropped.
pub(super) struct Pipes(TempDir);

impl Pipes {
    pub fn new(workspace: &Workspace) -> Result<Self> {
        let scratch = &workspace.scratch;
        let folder = std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempdir_in(scratch));
        Ok(Self(folder.in_file(scratch)?))
    }

    /// Saves all of standard input, and returns where.
    pub fn receive(&self, workspace: &Workspace) -> Result<PathBuf> {
        if io::stdin().is_terminal() {
            return Err(Error::usage("the input is -, but nothing is piped in"));
        }
        let (path, scratch) = (self.0.path().join(INPUT), &workspace.scratch);
        copy(io::stdin().lock(), File::create(&path).in_file(scratch)?, workspace).in_file(&path)?;
        Ok(path)
    }

    /// Where the output is made.
    pub fn output(&self, extension: &str) -> Result<PathBuf> {
        if io::stdout().is_terminal() {
            return Err(Error::usage(
                "the output is -, but it leads to a terminal; pipe it on, or name a file",
            ));
        }
        Ok(self.0.path().join(OUTPUT).with_extension(extension))
    }

    /// Only a whole file is sent, so a failed job prints nothing.
    pub fn send(mut file: &File, workspace: &Workspace) -> Result<()> {
        file.rewind()
            .map_err(Error::from)
            .and_then(|()| copy(file, io::stdout().lock(), workspace))
            .in_file(Path::new(OUTPUT))
    }

    /// Has an error name the pipe, and not the file that stands for it.
    pub fn renamed(&self, mut error: Error) -> Error {
        if let Some(file) = error.file.as_mut().filter(|file| file.parent() == Some(self.0.path())) {
            *file = file.file_stem().unwrap_or_default().into();
        }
        error
    }
}

fn copy(mut from: impl Read, mut to: impl Write, workspace: &Workspace) -> Result<()> {
    while io::copy(&mut from.by_ref().take(1 << 20), &mut to)? > 0 {
        workspace.control.check()?;
    }
    Ok(to.flush()?)
}
