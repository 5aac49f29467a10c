//! What earlier runs made.
//!
//! A record says: the file with this seal was made from that source by that recipe. It counts only
//! while such a file is there. So it is written before the output takes its name, a run may be
//! killed at any instant, and it does not matter which shard wrote which record first.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file_fingerprint::{FileFingerprint, FileStat};
use super::journal::{self, Journal, JournalContents};
use super::letter_case::LetterCase;
use crate::base::error::Result;

/// With more journals than this, those of finished runs are merged.
pub(in crate::batch) const MOST_JOURNALS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::batch) struct Record {
    /// Absolute, with links followed.
    pub source: StoredPath,
    #[serde(rename = "source_seal")]
    pub source_fingerprint: FileFingerprint,
    /// The order's fingerprint.
    pub recipe: u32,
    /// Relative to the output folder.
    pub output: StoredPath,
    #[serde(rename = "output_seal")]
    pub output_fingerprint: FileFingerprint,
    /// The name that it would have had, if that was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<StoredPath>,
}

/// JSON has no strings for names that are not Unicode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(in crate::batch) enum StoredPath {
    Text(String),
    Raw(OsString),
}

impl StoredPath {
    pub fn new(path: &Path) -> Self {
        path.to_str().map_or_else(|| Self::Raw(path.into()), |text| Self::Text(text.into()))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Text(text) => text.as_ref(),
            Self::Raw(raw) => raw.as_ref(),
        }
    }
}

pub(in crate::batch) struct Records {
    case: LetterCase,
    /// Oldest first, for each key.
    by_output: HashMap<PathBuf, Vec<Record>>,
    /// The names given in place of a wanted one, by its key and the source's file name.
    renamed: HashMap<(PathBuf, OsString), Vec<PathBuf>>,
    pub cleanup: JournalCleanup,
}

/// What the journals need before a run adds to them.
#[derive(Default)]
pub(in crate::batch) struct JournalCleanup {
    damaged: Vec<PathBuf>,
    sound: Vec<PathBuf>,
}

impl Records {
    pub fn load(folder: &Path, case: LetterCase) -> Result<Self> {
        let mut all = Self {
            case,
            by_output: HashMap::new(),
            renamed: HashMap::new(),
            cleanup: JournalCleanup::default(),
        };
        for JournalContents::<Record> { path, records, is_damaged } in journal::read_all(folder)? {
            if is_damaged { &mut all.cleanup.damaged } else { &mut all.cleanup.sound }.push(path);
            for record in records {
                if let Some(wanted) = &record.wanted {
                    let source = record.source.path().file_name().unwrap_or_default().to_owned();
                    all.renamed
                        .entry((case.key(wanted.path()), source))
                        .or_default()
                        .push(record.output.path().into());
                }
                all.by_output.entry(case.key(record.output.path())).or_default().push(record);
            }
        }
        Ok(all)
    }

    /// Every record for this name, newest first, whether or not it still counts.
    pub fn of(&self, name: &Path) -> impl Iterator<Item = &Record> {
        self.by_output.get(&self.case.key(name)).into_iter().flatten().rev()
    }

    /// The names that a source of this file name has been given in place of `wanted`, newest first.
    pub fn instead_of(&self, wanted: &Path, source: &OsStr) -> impl Iterator<Item = &PathBuf> {
        self.renamed.get(&(self.case.key(wanted), source.to_owned())).into_iter().flatten().rev()
    }
}

impl JournalCleanup {
    pub fn warnings(&self) -> Vec<String> {
        let warn = |path: &PathBuf| {
            let aside = journal::aside(path);
            format!(
                "some batch records are damaged, so the outputs that they were for count as conflicts; a run keeps them as {}",
                aside.display()
            )
        };
        self.damaged.iter().map(warn).collect()
    }

    /// Sets damaged journals aside and, with `merge`, removes old ones. What they hold of worth is
    /// safe in `journal` first.
    pub fn perform(&self, folder: &Path, journal: &Journal, merge: bool) -> Result<()> {
        let merge = merge && self.sound.len() > MOST_JOURNALS;
        let closed: Vec<_> = self.sound.iter().filter(|path| merge && journal::is_closed(path)).collect();
        let readings =
            self.damaged.iter().chain(closed).filter_map(|path| journal::read::<Record>(path).ok());
        let readings: Vec<_> = readings.collect();
        let records = readings.iter().flat_map(|reading| &reading.records);

        // For each output, keep the newest record that fits the file, and the newest that does not:
        // that one still tells a retouched output from a stranger.
        let mut seen = HashSet::new();
        let mut is_kept = |record: &&Record| {
            let now = folder.join(record.output.path()).metadata().map(|facts| FileStat::of(&facts));
            let fits = now.is_ok_and(|now| now.resembles(record.output_fingerprint.stat));
            seen.insert((record.output.path().to_owned(), fits.then_some(record.recipe)))
        };
        let mut kept: Vec<&Record> = records.rev().filter(&mut is_kept).collect();
        kept.reverse();
        if !kept.is_empty() {
            journal.add(&kept, true)?;
        }
        for reading in &readings {
            match reading.is_damaged {
                true => journal::set_aside(&reading.path)?,
                // One that stays only repeats what the new one says.
                false => drop(std::fs::remove_file(&reading.path)),
            }
        }
        Ok(())
    }
}
