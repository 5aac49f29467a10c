//! A planned batch: what becomes of each file, and how far each has got. Any thread may look.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::status::{Status, Totals};
use crate::base::error::Error;
use crate::base::geometry::Size;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::index::JournalCleanup;
use crate::batch::request::options::BatchOptions;

/// Opening, syncing and recording a file take about as long as this many pixels.
const OVERHEAD: f64 = 200e3;

pub(crate) struct Batch {
    pub options: Arc<BatchOptions>,
    pub items: Vec<BatchItem>,
    /// About the batch as a whole.
    pub warnings: Vec<String>,
    /// Roughly what the files still to be done will take, and what their disk has.
    pub needed_bytes: usize,
    pub free_bytes: Option<usize>,
    pub(in crate::batch) cleanup: JournalCleanup,
}

pub(crate) struct BatchItem {
    pub input: PathBuf,
    /// The input's path below its source.
    pub label: PathBuf,
    /// The output's path below the output folder.
    pub name: PathBuf,
    /// The input's, upright. `None` if its headers cannot be read.
    pub size: Option<Size>,
    /// Whether it fails because its name is taken.
    pub is_conflict: bool,
    pub(in crate::batch) real: PathBuf,
    pub(in crate::batch) stat: Option<FileStat>,
    /// The name that it would have had, if that is taken.
    pub(in crate::batch) wanted: Option<PathBuf>,
    /// The file that the output may replace.
    pub(in crate::batch) replaces: Option<FileStat>,
    pub(in crate::batch) cost: Cost,
    pub(in crate::batch) state: Mutex<ItemState>,
}

/// What a file asks of the machine.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::batch) struct Cost {
    /// Of the input or the output, whichever is larger.
    pub pixels: usize,
    /// The memory that it needs whatever its budget, because its format does not stream.
    pub held_bytes: usize,
    pub output_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct ItemState {
    pub status: Status,
    pub warnings: Vec<String>,
}

impl BatchItem {
    pub fn state(&self) -> ItemState {
        self.state.lock().clone()
    }

    pub fn status(&self) -> Status {
        self.state.lock().status.clone()
    }

    /// The cause of its failure, with the file at fault unless that is the input.
    pub fn explain(&self, error: &Error) -> String {
        if error.file.as_ref() == Some(&self.input) { error.cause.clone() } else { error.to_string() }
    }

    pub(in crate::batch) fn work(&self) -> f64 {
        if self.cost.pixels == 0 { 0.0 } else { self.cost.pixels as f64 + OVERHEAD }
    }
}

impl Batch {
    pub fn output(&self, item: &BatchItem) -> PathBuf {
        self.options.folder.join(&item.name)
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for item in &self.items {
            let (count, done, left) = match &item.state.lock().status {
                Status::Planned => (&mut totals.planned, 0.0, 1.0),
                Status::Running(control) => {
                    (&mut totals.planned, control.progress(), 1.0 - control.progress())
                }
                Status::Done { .. } => (&mut totals.done, 1.0, 0.0),
                Status::Unchanged => (&mut totals.unchanged, 0.0, 0.0),
                Status::Skipped => (&mut totals.skipped, 0.0, 0.0),
                Status::Failed(_) => (&mut totals.failed, 0.0, 0.0),
            };
            *count += 1;
            totals.work_done += done * item.work();
            totals.work_left += left * item.work();
        }
        totals
    }

    pub fn lacks_space(&self) -> bool {
        self.free_bytes.is_some_and(|free| free < self.needed_bytes)
    }

    /// `about 610 MiB; 212 GiB free`.
    pub fn space(&self) -> String {
        let free = self.free_bytes.map(|free| format!("; {} free", crate::base::text::bytes(free)));
        format!("about {}{}", crate::base::text::bytes(self.needed_bytes), free.unwrap_or_default())
    }

    /// Takes over what an earlier round of a watch found out about files that are still the same, so
    /// that a damaged one is not tried again each time that another arrives.
    pub(in crate::batch) fn inherit(&mut self, earlier: &Self) {
        let earlier: HashMap<_, _> = earlier.items.iter().map(|item| (&item.input, item)).collect();
        for item in &mut self.items {
            let same =
                earlier.get(&item.input).filter(|old| (old.stat, &old.name) == (item.stat, &item.name));
            let Some(old) = same.map(|old| old.state()) else { continue };
            let is_its_fault = |error: &Error| error.file.as_ref() == Some(&item.input);
            match (&old.status, item.status()) {
                // It is no part of this round's work.
                (Status::Done { .. }, Status::Unchanged) => {
                    (item.state, item.cost) = (old.into(), Cost::default())
                }
                (Status::Failed(error), Status::Planned) if is_its_fault(error) => *item.state.lock() = old,
                _ => {}
            }
        }
    }
}
