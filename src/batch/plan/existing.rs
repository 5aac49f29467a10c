//! What is already on the disk under an output's name.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::Path;

use crate::base::error::{InFile, Result};
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::index::Records;
use crate::batch::records::record::Record;
use crate::codec;

#[derive(Clone, Copy)]
pub(in crate::batch) struct ExistingOutput {
    pub stat: FileStat,
    pub kind: ExistingKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::batch) enum ExistingKind {
    File,
    /// A folder for tiles, without the file that describes it.
    TilesFolder,
    /// A folder, a device, or a link that leads nowhere.
    NotAFile,
}

impl ExistingOutput {
    /// `None` if the name is free.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        if let Some(metadata) = metadata(&codec::main_file(path))? {
            let kind = if metadata.is_file() { ExistingKind::File } else { ExistingKind::NotAFile };
            return Ok(Some(Self { stat: FileStat::of(&metadata), kind }));
        }
        if let Some(folder) = codec::tiles_folder(path)
            && let Some(metadata) = metadata(&folder)?
        {
            let kind = if metadata.is_dir() { ExistingKind::TilesFolder } else { ExistingKind::NotAFile };
            return Ok(Some(Self { stat: FileStat::of(&metadata), kind }));
        }
        Ok(None)
    }

    /// The record of the making of this, which is at `path` and has `name` in the output folder.
    pub fn record<'a>(self, path: &Path, name: &Path, records: &'a Records) -> Option<&'a Record> {
        // Outputs made a moment apart may both match, as a copy may have rounded the time.
        let has_same_time = |record: &&Record| record.output_fingerprint.stat.modified == self.stat.modified;
        let matches = |record: &&Record| self.matches(record, path);
        records.of(name).filter(has_same_time).find(matches).or_else(|| records.of(name).find(matches))
    }

    fn matches(self, record: &Record, path: &Path) -> bool {
        match self.kind {
            ExistingKind::File => record.output_fingerprint.matches(&codec::main_file(path), self.stat),
            // The run was killed between naming the folder and naming the file.
            ExistingKind::TilesFolder => true,
            ExistingKind::NotAFile => false,
        }
    }
}

/// Follows a link, unless it leads nowhere: such a link still takes up its name.
fn metadata(path: &Path) -> Result<Option<Metadata>> {
    match path.symlink_metadata() {
        Ok(link) if link.is_symlink() => Ok(Some(path.metadata().unwrap_or(link))),
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        // A file has the name of an output that is a folder.
        Err(_)
            if path.parent().is_some_and(|parent| parent.is_file() && codec::main_file(parent) == path) =>
        {
            Ok(None)
        }
        Err(error) => Err(error).in_file(path),
    }
}
