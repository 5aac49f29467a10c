//! One export: the settling of its name, and the running of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::timeline::Timeline;
use crate::base::error::{Error, Hint, InFile, Kind, Result};
use crate::base::text::numbered;
use crate::base::trace::Trace;
use crate::codec::Picture;
use crate::job::{Job, Report, Resources};
use crate::preview::check_current;
use crate::recipe::Recipe;

/// What to do if the output's name is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfTaken {
    Ask,
    KeepBoth,
    Replace,
}

#[derive(Clone)]
pub(crate) struct ExportJob {
    /// The picture as it was opened, so that what is exported is what was seen.
    pub picture: Arc<Picture>,
    pub output: PathBuf,
    pub recipe: Recipe,
    pub if_taken: IfTaken,
    /// Whether a missing folder is made. One that was typed is more likely a slip.
    pub makes_folder: bool,
}

pub(crate) struct FinishedExport {
    pub report: Report,
    pub timeline: Timeline,
}

impl ExportJob {
    /// Fails if the name cannot be used, whatever the user allows. It reads the disk.
    pub(super) fn check_name(&self) -> Result<()> {
        let folder = self.output.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
        let refusal = if self
            .output
            .canonicalize()
            .is_ok_and(|real| self.picture.path.canonicalize().ok() == Some(real))
        {
            Error::new(Kind::NameTaken, "this is the original, which the window never changes")
                .with_hint(Hint::Overwrite)
        } else if self.output.is_dir() {
            Error::new(Kind::Io, "a folder has this name")
        } else if !self.makes_folder && !folder.is_dir() {
            Error::new(Kind::Io, "its folder does not exist")
        } else if self
            .output
            .symlink_metadata()
            .is_err_and(|error| error.kind() == std::io::ErrorKind::InvalidFilename)
        {
            Error::new(Kind::Io, "the disk does not allow this name; it may be too long")
        } else {
            return Ok(());
        };
        Err(refusal.in_file(&self.output))
    }

    /// Settles the output's name, or gives none if the user must be asked. It reads the disk.
    pub(super) fn with_free_name(mut self, queued: &[PathBuf]) -> Result<Option<Self>> {
        self.check_name()?;
        let wanted = self.output.clone();
        let mut number = 1;
        while self.output.symlink_metadata().is_ok() || queued.contains(&self.output) {
            number += 1;
            match self.if_taken {
                IfTaken::Replace => break,
                IfTaken::Ask => return Ok(None),
                IfTaken::KeepBoth => self.output = numbered(&wanted, number),
            }
        }
        Ok(Some(self))
    }

    pub(super) fn run(self, resources: Resources) -> Result<FinishedExport> {
        let picture = &*self.picture;
        check_current(picture)?;
        if let Some(folder) = self.output.parent().filter(|_| self.makes_folder) {
            std::fs::create_dir_all(folder).in_file(folder)?;
        }
        let trace = Arc::new(Trace::default());
        let resources = Resources { trace: Some(trace.clone()), ..resources };
        let overwrite = self.if_taken == IfTaken::Replace;
        let saved = Job { picture, recipe: &self.recipe }.save(&self.output, overwrite, &resources);
        resources.backends.rest();
        if saved.is_err() {
            // A file that has changed meanwhile explains whatever else went wrong.
            check_current(picture)?;
        }
        Ok(FinishedExport { report: saved?, timeline: Timeline::new(&trace.spans()) })
    }
}
