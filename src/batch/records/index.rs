//! The records of all the journals, by the names of their outputs.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::cleanup::JournalCleanup;
use super::journal;
use super::letter_case::LetterCase;
use super::record::Record;
use crate::base::error::Result;

pub(in crate::batch) struct Records {
    case: LetterCase,
    /// Each name's records, oldest first.
    by_output: HashMap<PathBuf, Vec<Record>>,
    /// The names given in place of a wanted one, by that name and the source's file name.
    renamed: HashMap<(PathBuf, OsString), Vec<PathBuf>>,
    pub cleanup: JournalCleanup,
}

impl Records {
    pub fn load(output_folder: &Path, case: LetterCase) -> Result<Self> {
        let journals = journal::read_all(output_folder)?;
        let cleanup = JournalCleanup::of(&journals);
        let mut records = Self { case, by_output: HashMap::new(), renamed: HashMap::new(), cleanup };
        for record in journals.into_iter().flat_map(|journal| journal.records) {
            records.insert(record);
        }
        Ok(records)
    }

    fn insert(&mut self, record: Record) {
        if let Some(wanted) = &record.wanted {
            let source_name = record.source.path().file_name().unwrap_or_default().to_owned();
            let names = self.renamed.entry((self.case.key(wanted.path()), source_name)).or_default();
            names.push(record.output.path().into());
        }
        self.by_output.entry(self.case.key(record.output.path())).or_default().push(record);
    }

    /// Every record for this name, newest first, whether or not it still counts.
    pub fn of(&self, name: &Path) -> impl Iterator<Item = &Record> + use<'_> {
        self.by_output.get(&self.case.key(name)).into_iter().flatten().rev()
    }

    /// The newest record for each name.
    pub fn newest(&self) -> impl Iterator<Item = &Record> {
        self.by_output.values().filter_map(|records| records.last())
    }

    /// Whether any run has found this record's source gone since the output was made.
    pub fn saw_source_gone(&self, record: &Record) -> bool {
        self.of(record.output.path()).any(|other| {
            other.source_gone
                && other.source == record.source
                && other.source_fingerprint == record.source_fingerprint
                && other.output_fingerprint.stat.modified == record.output_fingerprint.stat.modified
        })
    }

    /// The names that a source of this file name has been given in place of `wanted`, newest first.
    pub fn instead_of(&self, wanted: &Path, source_name: &OsStr) -> impl Iterator<Item = &PathBuf> {
        self.renamed.get(&(self.case.key(wanted), source_name.to_owned())).into_iter().flatten().rev()
    }
}
