//! Makes one output of a batch, in four steps: write it whole, record it, name it, and record it as
//! it then is. A run may be killed between any two.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Hint, InFile, Kind, Result};
use crate::base::warning::Warning;
use crate::batch::plan::existing::ExistingOutput;
use crate::batch::plan::items::{Batch, BatchItem};
use crate::batch::records::file_fingerprint::{FileFingerprint, FileStat};
use crate::batch::records::journal::Journal;
use crate::batch::records::record::{Record, StoredPath};
use crate::codec::{self, Finished, Picture};
use crate::job::{Job, Resources, Shared};

/// An output that is whole and on the disk, but has no name yet.
pub(in crate::batch) struct UnnamedOutput {
    finished: Finished,
    path: PathBuf,
    replaces: Option<FileStat>,
    record: Record,
    warnings: Vec<Warning>,
}

/// An output under its name.
pub(in crate::batch) struct NamedOutput {
    path: PathBuf,
    record: Record,
    warnings: Vec<Warning>,
}

/// An input, opened once for all its outputs.
pub(in crate::batch) struct OpenInput {
    fingerprint: FileFingerprint,
    picture: Picture,
    shared: Option<Shared>,
}

impl OpenInput {
    /// `outputs` are to be made from it, of which this item is one.
    pub fn of(item: &BatchItem, outputs: usize) -> Result<Self> {
        // The fingerprint is taken first: if the input changes from now on, the next run does it again.
        let fingerprint = FileFingerprint::at(&item.input).in_file(&item.input)?;
        let picture = codec::open(&item.input, item.recipe.whole.input.page)?;
        Ok(Self {
            fingerprint,
            picture,
            shared: (outputs > 1).then(|| Shared::new(item.recipe.shared_steps)),
        })
    }
}

/// Returns the job's warnings.
pub(super) fn make(
    batch: &Batch,
    item: &BatchItem,
    input: &OpenInput,
    resources: &Resources,
    journal: &Journal,
) -> Result<Vec<Warning>> {
    let unnamed = write(batch, item, input, resources)?;
    unnamed.record(journal)?;
    let mut named = unnamed.name()?;
    named.record_again(journal);
    Ok(named.warnings)
}

pub(in crate::batch) fn write(
    batch: &Batch,
    item: &BatchItem,
    input: &OpenInput,
    resources: &Resources,
) -> Result<UnnamedOutput> {
    let options = &batch.options;
    let path = batch.output(item);
    let picture = &input.picture;
    let folder = path.parent().unwrap_or(&options.folder);
    std::fs::create_dir_all(folder).in_file(folder)?;
    check_name(&path, item.replaces)?;
    let written = Job { picture, recipe: &item.recipe.whole }.write(
        &path,
        item.replaces.is_some(),
        resources,
        input.shared.as_ref(),
    );
    let (finished, report) = written.map_err(without_overwrite_hint)?;
    let record = Record {
        source: StoredPath::new(&item.real),
        source_fingerprint: input.fingerprint,
        recipe: item.recipe.fingerprint,
        output: StoredPath::new(&item.name),
        output_fingerprint: FileFingerprint::of(&finished.file()).in_file(&path)?,
        wanted: item.wanted.as_deref().map(StoredPath::new),
        captured: Some(picture.capture_time().unwrap_or_default()),
        source_gone: false,
    };
    Ok(UnnamedOutput { finished, path, replaces: item.replaces, record, warnings: report.warnings })
}

/// Fails unless the name is free, or has the very file that the plan allowed to be replaced. Hours
/// may have passed since the plan was made.
fn check_name(path: &Path, replaces: Option<FileStat>) -> Result<()> {
    match ExistingOutput::at(path)? {
        Some(existing) if replaces != Some(existing.stat) => {
            let cause = "this file appeared or changed while the batch ran, so it was kept";
            Err(Error::new(Kind::Changed, cause).in_file(path))
        }
        _ => Ok(()),
    }
}

/// A file that appears during a batch is kept whatever the user allows, so that advice would be wrong.
fn without_overwrite_hint(error: Error) -> Error {
    Error { hint: error.hint.filter(|&hint| hint != Hint::Overwrite), ..error }
}

impl UnnamedOutput {
    pub fn record(&self, journal: &Journal) -> Result<()> {
        journal.add_durably(&[&self.record])
    }

    pub fn name(self) -> Result<NamedOutput> {
        check_name(&self.path, self.replaces)?;
        self.finished.commit().map_err(without_overwrite_hint)?;
        Ok(NamedOutput { path: codec::main_file(&self.path), record: self.record, warnings: self.warnings })
    }
}

impl NamedOutput {
    /// Naming a file touches it. The first record is enough, but this one spares later runs from
    /// reading the file for its checksum, so its loss is no failure.
    pub fn record_again(&mut self, journal: &Journal) {
        let Ok(now) = FileStat::at(&self.path) else { return };
        let recorded = self.record.output_fingerprint;
        // A file server may date a file by when it was closed.
        if now != recorded.stat && (now.resembles(recorded.stat) || recorded.matches_contents(&self.path)) {
            self.record.output_fingerprint.stat = now;
            journal.add(&[&self.record]).ok();
        }
    }
}
