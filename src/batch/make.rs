//! Makes one output of a batch: write it whole, record it, name it, and record it as it then is.

use std::fs::File;
use std::path::PathBuf;

use super::board::{Batch, Item};
use super::journal::Journal;
use super::names::holder;
use super::records::{Record, StoredPath};
use super::seal::{Seal, Stamp};
use crate::base::error::{Error, InFile, Result};
use crate::codec::{self, Finished};
use crate::job::Resources;

/// An output that is whole and on the disk, but has no name yet.
pub(super) struct Written {
    finished: Finished,
    path: PathBuf,
    replaces: Option<Stamp>,
    record: Record,
    pub warnings: Vec<String>,
}

/// An output under its name.
pub(super) struct Named {
    path: PathBuf,
    record: Record,
}

/// Returns the job's warnings.
pub(super) fn make(
    batch: &Batch,
    item: &Item,
    resources: &Resources,
    journal: &Journal,
) -> Result<Vec<String>> {
    let mut written = write(batch, item, resources)?;
    let warnings = std::mem::take(&mut written.warnings);
    written.announce(journal)?;
    written.name()?.confirm(journal);
    Ok(warnings)
}

pub(super) fn write(batch: &Batch, item: &Item, resources: &Resources) -> Result<Written> {
    let (order, path) = (&*batch.order, batch.output(item));
    // Sealed before it is read: if it changes from now on, the next run does it again.
    let source_seal = File::open(&item.input).and_then(|file| Seal::of(&file)).in_file(&item.input)?;
    let picture = codec::open(&item.input, order.recipe.input.page)?;
    let job = order.job(&picture);

    let folder = path.parent().unwrap_or(&order.folder);
    std::fs::create_dir_all(folder).in_file(folder)?;
    check_holder(&path, item.replaces)?;
    let (finished, report) = job.write(&path, item.replaces.is_some(), resources)?;
    let record = Record {
        source: StoredPath::new(&item.real),
        source_seal,
        recipe: order.fingerprint(),
        output: StoredPath::new(&item.name),
        output_seal: Seal::of(&finished.file()).in_file(&path)?,
        wanted: item.wanted.as_deref().map(StoredPath::new),
    };
    Ok(Written {
        finished,
        path,
        replaces: item.replaces,
        record,
        warnings: report.warnings.iter().map(ToString::to_string).collect(),
    })
}

/// Hours may have passed since the plan was made.
fn check_holder(path: &std::path::Path, expected: Option<Stamp>) -> Result<()> {
    match holder(path)? {
        Some(now) if expected != Some(now.stamp) => {
            Err(Error::failed("this file appeared or changed while the batch ran, so it was kept")
                .in_file(path))
        }
        _ => Ok(()),
    }
}

impl Written {
    pub fn announce(&self, journal: &Journal) -> Result<()> {
        journal.add(&[&self.record], true)
    }

    pub fn name(self) -> Result<Named> {
        check_holder(&self.path, self.replaces)?;
        self.finished.commit()?;
        Ok(Named { path: self.path, record: self.record })
    }
}

impl Named {
    /// Naming a file touches it. The first record is enough, but this one spares later runs from
    /// sampling the file, so its loss is no failure.
    pub fn confirm(mut self, journal: &Journal) {
        let sealed = &mut self.record.output_seal.stamp;
        let now = self.path.metadata().map(|facts| Stamp::of(&facts));
        if let Some(now) = now.ok().filter(|now| now.resembles(*sealed) && now != sealed) {
            *sealed = now;
            journal.add(&[&self.record], false).ok();
        }
    }
}
