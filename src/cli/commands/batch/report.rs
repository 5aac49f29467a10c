//! What a batch prints: its plan, its failures and warnings, its summary, and its JSON.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

use crate::base::error::Error;
use crate::base::text::{duration, printable};
use crate::batch::{Batch, BatchItem, Status};
use crate::cli::output::print;

pub(super) const NOTHING: &str = "No pictures were found";

#[derive(Serialize)]
pub(super) struct BatchJson<'a> {
    files: Vec<FileJson<'a>>,
    seconds: f64,
    needed_bytes: usize,
    free_bytes: Option<usize>,
    warnings: &'a [String],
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
    pub fn new(batch: Option<&'a Batch>, seconds: f64) -> Self {
        let entry = |batch: &Batch, item: &'a BatchItem| {
            let state = item.state();
            FileJson {
                input: item.input.to_string_lossy(),
                output: batch.output(item).to_string_lossy().into(),
                status: state.status.word(),
                error: if let Status::Failed(error) = &state.status { Some(error.to_string()) } else { None },
                warnings: state.warnings,
            }
        };
        Self {
            files: batch.iter().flat_map(|batch| batch.items.iter().map(|item| entry(batch, item))).collect(),
            seconds,
            needed_bytes: batch.map_or(0, |batch| batch.needed_bytes),
            free_bytes: batch.and_then(|batch| batch.free_bytes),
            warnings: batch.map_or(&[], |batch| &batch.warnings),
        }
    }
}

/// Warnings, then failures, on standard error.
pub(super) fn troubles<'a>(items: impl Iterator<Item = &'a BatchItem>) {
    let mut failures = Vec::new();
    for item in items {
        let state = item.state();
        match state.status {
            Status::Failed(error) => failures.push(Error::failed(item.explain(&error)).in_file(&item.input)),
            Status::Planned => {}
            _ => print::warnings(&item.input, &state.warnings),
        }
    }
    failures.iter().for_each(print::error);
}

/// The summary, after the plan if `with_plan` is set.
pub(super) fn text(batch: &Batch, with_plan: bool, seconds: f64) -> String {
    if batch.items.is_empty() {
        return match (batch.options.shard, batch.options.recursive) {
            (Some(_), _) => "No pictures fall to this share".into(),
            (None, true) => NOTHING.into(),
            (None, false) => format!("{NOTHING}; --recursive takes subfolders too"),
        };
    } else if !with_plan {
        return format!("{} in {}", batch.totals().phrases().join(", "), duration(seconds));
    }
    let mut text = String::new();
    for item in &batch.items {
        let state = item.state();
        let error = if let Status::Failed(error) = &state.status { Some(item.explain(error)) } else { None };
        text += &format!("{}\n", line(batch, item));
        text.extend(
            error.iter().chain(&state.warnings).map(|note| format!("{:12}{}\n", "", printable(note))),
        );
    }
    format!("{text}\n{}. Needs {}", batch.totals().forecast().join(", "), batch.space())
}

fn line(batch: &Batch, item: &BatchItem) -> String {
    format!("{:<10}{} → {}", item.status().word(), print::path(&item.input), print::path(&batch.output(item)))
}

/// The files of a watch's round whose outcome has not been told yet.
pub(super) fn changed_since<'a>(batch: &'a Batch, last: Option<&Batch>) -> Vec<&'a BatchItem> {
    let told: HashMap<_, _> =
        last.iter().flat_map(|last| &last.items).map(|item| (&item.input, item.status())).collect();
    let is_fresh = |item: &&BatchItem| match (told.get(&item.input), item.status()) {
        (Some(Status::Done { seconds: old }), Status::Done { seconds }) => *old != seconds,
        (Some(Status::Failed(old)), Status::Failed(error)) => *old != error,
        (Some(Status::Skipped), Status::Skipped) | (_, Status::Unchanged) => false,
        _ => true,
    };
    batch.items.iter().filter(is_fresh).collect()
}

pub(super) fn arrivals(batch: &Batch, items: &[&BatchItem]) {
    for item in items.iter().filter(|item| matches!(item.status(), Status::Done { .. })) {
        // A log that cannot be written is no reason to stop the work.
        print::line(&line(batch, item)).ok();
    }
}
