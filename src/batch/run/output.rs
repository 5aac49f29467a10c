//! Makes one output of a batch: write it whole, record it, name it, and record it as it then is.

use std::fs::File;
use std::path::PathBuf;

use crate::base::error::{Error, InFile, Result};
use crate::batch::plan::items::{Batch, BatchItem};
use crate::batch::plan::names::holder;
use crate::batch::records::file_fingerprint::{FileFingerprint, FileStat};
use crate::batch::records::index::{Record, StoredPath};
use crate::batch::records::journal::Journal;
use crate::codec::{self, Finished};
use crate::job::Resources;

/// An output that is whole and on the disk, but has no name yet.
pub(in crate::batch) struct UnnamedOutput {
    finished: Finished,
    path: PathBuf,
    replaces: Option<FileStat>,
    record: Record,
    pub warnings: Vec<String>,
}

/// An output under its name.
pub(in crate::batch) struct NamedOutput {
    path: PathBuf,
    record: Record,
}

/// Returns the job's warnings.
pub(in crate::batch) fn make(
    batch: &Batch,
    item: &BatchItem,
    resources: &Resources,
    journal: &Journal,
) -> Result<Vec<String>> {
    let mut written = write(batch, item, resources)?;
    let warnings = std::mem::take(&mut written.warnings);
    written.announce(journal)?;
    written.name()?.confirm(journal);
    Ok(warnings)
}

pub(in crate::batch) fn write(
    batch: &Batch,
    item: &BatchItem,
    resources: &Resources,
) -> Result<UnnamedOutput> {
    let (options, path) = (&*batch.options, batch.output(item));
    // Sealed before it is read: if it changes from now on, the next run does it again.
    let source_fingerprint =
        File::open(&item.input).and_then(|file| FileFingerprint::of(&file)).in_file(&item.input)?;
    let picture = codec::open(&item.input, options.recipe.input.page)?;
    let job = options.job(&picture);

    let folder = path.parent().unwrap_or(&options.folder);
    std::fs::create_dir_all(folder).in_file(folder)?;
    check_holder(&path, item.replaces)?;
    let (finished, report) = job.write(&path, item.replaces.is_some(), resources)?;
    let record = Record {
        source: StoredPath::new(&item.real),
        source_fingerprint,
        recipe: options.fingerprint(),
        output: StoredPath::new(&item.name),
        output_fingerprint: FileFingerprint::of(&finished.file()).in_file(&path)?,
        wanted: item.wanted.as_deref().map(StoredPath::new),
    };
    Ok(UnnamedOutput {
        finished,
        path,
        replaces: item.replaces,
        record,
        warnings: report.warnings.iter().map(ToString::to_string).collect(),
    })
}

/// Hours may have passed since the plan was made.
fn check_holder(path: &std::path::Path, expected: Option<FileStat>) -> Result<()> {
    match holder(path)? {
        Some(now) if expected != Some(now.stat) => {
            Err(Error::failed("this file appeared or changed while the batch ran, so it was kept")
                .in_file(path))
        }
        _ => Ok(()),
    }
}

impl UnnamedOutput {
    pub fn announce(&self, journal: &Journal) -> Result<()> {
        journal.add(&[&self.record], true)
    }

    pub fn name(self) -> Result<NamedOutput> {
        check_holder(&self.path, self.replaces)?;
        self.finished.commit()?;
        Ok(NamedOutput { path: self.path, record: self.record })
    }
}

impl NamedOutput {
    /// Naming a file touches it. The first record is enough, but this one spares later runs from
    /// sampling the file, so its loss is no failure.
    pub fn confirm(mut self, journal: &Journal) {
        let sealed = &mut self.record.output_fingerprint.stat;
        let now = self.path.metadata().map(|facts| FileStat::of(&facts));
        if let Some(now) = now.ok().filter(|now| now.resembles(*sealed) && now != sealed) {
            *sealed = now;
            journal.add(&[&self.record], false).ok();
        }
    }
}
