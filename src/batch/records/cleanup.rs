//! What the journals need before a run adds to them: damaged ones are set aside, and many are merged.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::file_fingerprint::FileStat;
use super::journal::{self, Journal, JournalContents};
use super::record::Record;
use crate::base::error::Result;
use crate::base::warning::{Topic, Warning};

/// With more journals than this, those of finished runs are merged.
pub(in crate::batch) const MOST_JOURNALS: usize = 8;

#[derive(Default)]
pub(in crate::batch) struct JournalCleanup {
    damaged: Vec<PathBuf>,
    sound: Vec<PathBuf>,
}

impl JournalCleanup {
    pub(super) fn of(journals: &[JournalContents]) -> Self {
        let mut cleanup = Self::default();
        for journal in journals {
            let list = if journal.is_damaged { &mut cleanup.damaged } else { &mut cleanup.sound };
            list.push(journal.path.clone());
        }
        cleanup
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for path in &self.damaged {
            let text = format!(
                "some batch records are damaged, so the outputs that they were for count as conflicts; \
                 a run keeps them as {}",
                journal::path_when_set_aside(path).display()
            );
            warnings.push(Warning::new(Topic::Damage, text));
        }
        warnings
    }

    /// Sets damaged journals aside and, with `may_merge`, removes old ones. The records worth keeping
    /// are safe in `journal` first.
    pub fn perform(&self, output_folder: &Path, journal: &Journal, may_merge: bool) -> Result<()> {
        let mut paths: Vec<&PathBuf> = self.damaged.iter().collect();
        if may_merge && self.sound.len() > MOST_JOURNALS {
            paths.extend(self.sound.iter().filter(|path| journal::is_closed(path)));
        }
        let retired: Vec<JournalContents> =
            paths.iter().filter_map(|path| journal::read(path).ok()).collect();
        let kept = worth_keeping(&retired, output_folder);
        if !kept.is_empty() {
            journal.add_durably(&kept)?;
        }
        for old in &retired {
            if old.is_damaged {
                journal::set_aside(&old.path)?;
            } else {
                // A journal that cannot be removed only repeats what the new one says.
                std::fs::remove_file(&old.path).ok();
                std::fs::remove_file(journal::lock_path(&old.path)).ok();
            }
        }
        Ok(())
    }
}

/// For each output: the newest record of each recipe that fits the file, and the newest that does
/// not fit, which still tells an edited output from a foreign file. Those that say that a source was
/// gone count apart. They stay oldest first.
fn worth_keeping<'a>(journals: &'a [JournalContents], output_folder: &Path) -> Vec<&'a Record> {
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for record in journals.iter().flat_map(|journal| &journal.records).rev() {
        let name = record.output.path();
        let now = FileStat::at(&output_folder.join(name));
        let fits = now.is_ok_and(|now| now.resembles(record.output_fingerprint.stat));
        if seen.insert((name, fits.then_some(record.recipe), record.source_gone)) {
            kept.push(record);
        }
    }
    kept.reverse();
    kept
}
