//! What a batch prints: its plan, its failures and warnings, its summary, and its JSON.

use std::borrow::Cow;

use serde::Serialize;

use crate::base::error::Error;
use crate::base::text::{duration, grouped, printable};
use crate::batch::{Batch, BatchItem, Status};
use crate::cli::output::{advice, print, unused_options};

pub(super) const NO_PICTURES: &str = "No pictures were found";

#[derive(Default, Serialize)]
pub(super) struct BatchJson<'a> {
    files: Vec<FileJson<'a>>,
    seconds: f64,
    needed_bytes: usize,
    free_bytes: Option<usize>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    input: Cow<'a, str>,
    output: String,
    status: &'static str,
    error: Option<String>,
    warnings: Vec<String>,
}

impl<'a> BatchJson<'a> {
    pub fn new(batch: &'a Batch, seconds: f64) -> Self {
        Self {
            files: batch.items.iter().map(|item| FileJson::new(batch, item)).collect(),
            seconds,
            needed_bytes: batch.needed_bytes,
            free_bytes: batch.free_bytes,
            warnings: advice::warning_texts(&batch.warnings),
        }
    }

    /// For a watch that never saw a picture.
    pub fn empty(seconds: f64) -> Self {
        Self { seconds, ..Self::default() }
    }
}

impl<'a> FileJson<'a> {
    fn new(batch: &Batch, item: &'a BatchItem) -> Self {
        let mut state = item.state();
        state.warnings.extend(unused_options::for_item(item));
        Self {
            input: item.input.to_string_lossy(),
            output: batch.output(item).to_string_lossy().into(),
            status: state.status.word(),
            error: match &state.status {
                Status::Failed(error) => Some(advice::error_text(error)),
                _ => None,
            },
            warnings: advice::warning_texts(&state.warnings),
        }
    }
}

/// Prints the files' warnings, and then their failures, on standard error.
pub(super) fn print_problems<'a>(items: impl IntoIterator<Item = &'a BatchItem>) {
    let mut failures = Vec::new();
    for item in items {
        let state = item.state();
        match state.status {
            Status::Failed(error) => {
                failures.push(format!("{}: {}", print::path(&item.input), cause(item, &error)))
            }
            Status::Planned => {}
            _ => print::warnings(&item.input, &state.warnings),
        }
    }
    for failure in failures {
        print::failure(&failure);
    }
}

/// The cause of an item's failure, with the file at fault unless that is the input.
fn cause(item: &BatchItem, error: &Error) -> String {
    if item.is_to_blame(error) {
        advice::error_text(&Error { file: None, ..error.clone() })
    } else {
        advice::error_text(error)
    }
}

/// `3 done, 1 failed in 2 s`.
pub(super) fn summary(batch: &Batch, seconds: f64) -> String {
    if batch.items.is_empty() {
        return why_empty(batch);
    }
    format!("{} in {}", batch.totals().phrases().join(", "), duration(seconds))
}

/// What a dry run prints: each file with its notes, and then the totals.
pub(super) fn plan(batch: &Batch) -> String {
    if batch.items.is_empty() {
        return why_empty(batch);
    }
    let mut text = String::new();
    for item in &batch.items {
        let state = item.state();
        let mut notes = advice::warning_texts(&state.warnings);
        if let Status::Failed(error) = &state.status {
            notes.insert(0, cause(item, error));
        }
        text += &format!("{}\n", file_line(batch, item));
        for note in notes {
            text += &format!("{:12}{}\n", "", printable(&note));
        }
    }
    format!("{text}\n{}. Needs {}", batch.totals().forecast().join(", "), batch.space())
}

fn why_empty(batch: &Batch) -> String {
    if batch.options.shard.is_some() {
        "No pictures fall to this share".into()
    } else if batch.options.recursive {
        NO_PICTURES.into()
    } else {
        format!("{NO_PICTURES}; --recursive takes subfolders too")
    }
}

pub(super) fn file_line(batch: &Batch, item: &BatchItem) -> String {
    format!("{:<10}{} → {}", item.status().word(), print::path(&item.input), print::path(&batch.output(item)))
}

/// `1 of 3 failed`, or `None` if no file did.
pub(super) fn failure_count(batch: &Batch, is_dry_run: bool) -> Option<String> {
    let failed = batch.totals().failed;
    if failed == 0 {
        return None;
    }
    let verb = if is_dry_run { "would fail" } else { "failed" };
    let mut text = format!("{} of {} {verb}", grouped(failed), grouped(batch.items.len()));
    if batch.items.iter().any(BatchItem::is_conflict) {
        text += "; for names that are taken, choose another folder or --name, or --on-conflict rename";
    }
    Some(text)
}
