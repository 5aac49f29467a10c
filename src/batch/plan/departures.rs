//! Notices the sources that have gone, since a camera will give their names to other pictures.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::existing::ExistingOutput;
use super::scan::{self, SourceFile};
use crate::batch::records::index::Records;
use crate::batch::records::record::Record;
use crate::batch::request::options::BatchOptions;

/// A record to add for each output whose source has gone since the last run.
pub(super) fn departures(listing: &[SourceFile], options: &BatchOptions, records: &Records) -> Vec<Record> {
    let roots: HashSet<PathBuf> = options.sources.iter().map(|source| scan::resolve(source)).collect();
    // Paths hash slowly, part by part, and these are all spelled alike.
    let listed: HashSet<_> =
        listing.iter().filter(|file| file.stat.is_ok()).map(|file| file.real.as_os_str()).collect();
    let has_left = |record: &Record| {
        let source = record.source.path();
        !listed.contains(source.as_os_str())
            && !records.saw_source_gone(record)
            && source.ancestors().any(|folder| roots.contains(folder))
            && is_missing(source)
    };
    let mut departures = Vec::new();
    for newest in records.newest().filter(|record| has_left(record)) {
        let name = newest.output.path();
        let path = options.folder.join(name);
        if let Ok(Some(existing)) = ExistingOutput::at(&path)
            && let Some(record) = existing.record(&path, name, records)
            && has_left(record)
        {
            departures.push(Record { source_gone: true, ..record.clone() });
        }
    }
    departures
}

/// A file that the options leave out of the listing, or that cannot be reached, has not gone.
fn is_missing(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}
