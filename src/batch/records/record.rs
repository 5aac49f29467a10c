//! A record says: the file with this fingerprint was made from that source by that recipe.
//!
//! It counts only while such a file is there. So it is written before the output takes its name, a
//! run may be killed at any instant, and it does not matter which shard wrote which record first.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file_fingerprint::FileFingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::batch) struct Record {
    /// Absolute, with links followed.
    pub source: StoredPath,
    #[serde(rename = "source_seal")]
    pub source_fingerprint: FileFingerprint,
    /// The recipe's fingerprint.
    pub recipe: u32,
    /// Relative to the output folder.
    pub output: StoredPath,
    #[serde(rename = "output_seal")]
    pub output_fingerprint: FileFingerprint,
    /// The name that the output would have had, if that was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<StoredPath>,
    /// When the source was taken, or empty if it does not say. Version 1 did not keep this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub captured: Option<String>,
    /// Set in a copy of the record, by a run that found no file at the source's path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub source_gone: bool,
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
        match path.to_str() {
            Some(text) => Self::Text(text.into()),
            None => Self::Raw(path.into()),
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Text(text) => text.as_ref(),
            Self::Raw(raw) => raw.as_ref(),
        }
    }
}
