//! A planned batch: what becomes of each file, and how far each has got. Any thread may look.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::order::Order;
use super::records::Upkeep;
use super::seal::Stamp;
use crate::base::control::Control;
use crate::base::error::Error;
use crate::base::geometry::Size;

/// Opening, syncing and recording a file take about as long as this many pixels.
const OVERHEAD: f64 = 200e3;

pub(crate) struct Batch {
    pub order: Arc<Order>,
    pub items: Vec<Item>,
    /// About the batch as a whole.
    pub warnings: Vec<String>,
    /// Roughly what the files still to be done will take, and what their disk has.
    pub needed_bytes: usize,
    pub free_bytes: Option<usize>,
    pub(super) upkeep: Upkeep,
}

pub(crate) struct Item {
    pub input: PathBuf,
    /// The input's path below its source.
    pub label: PathBuf,
    /// The output's path below the output folder.
    pub name: PathBuf,
    /// The input's, upright. `None` if its headers cannot be read.
    pub size: Option<Size>,
    /// Whether it fails because its name is taken.
    pub is_conflict: bool,
    pub(super) real: PathBuf,
    pub(super) stamp: Option<Stamp>,
    /// The name that it would have had, if that is taken.
    pub(super) wanted: Option<PathBuf>,
    /// The file that the output may replace.
    pub(super) replaces: Option<Stamp>,
    pub(super) load: Load,
    pub(super) state: Mutex<State>,
}

/// What a file asks of the machine.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    /// Of the input or the output, whichever is larger.
    pub pixels: usize,
    /// The memory that it needs whatever its budget, because its format does not stream.
    pub held_bytes: usize,
    pub output_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub status: Status,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Status {
    Planned,
    Running(Arc<Control>),
    Done {
        seconds: f64,
    },
    Unchanged,
    /// For a conflict, which its warning names.
    Skipped,
    Failed(Error),
}

impl Status {
    /// Its word in `--json`.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Planned | Self::Running(_) => "planned",
            Self::Done { .. } => "done",
            Self::Unchanged => "unchanged",
            Self::Skipped => "skipped",
            Self::Failed(_) => "failed",
        }
    }
}

impl Item {
    pub fn state(&self) -> State {
        self.state.lock().clone()
    }

    pub fn status(&self) -> Status {
        self.state.lock().status.clone()
    }

    /// The cause of its failure, with the file at fault unless that is the input.
    pub fn explain(&self, error: &Error) -> String {
        if error.file.as_ref() == Some(&self.input) { error.cause.clone() } else { error.to_string() }
    }

    pub(super) fn work(&self) -> f64 {
        if self.load.pixels == 0 { 0.0 } else { self.load.pixels as f64 + OVERHEAD }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    /// Waiting or running.
    pub planned: usize,
    pub done: usize,
    pub unchanged: usize,
    pub skipped: usize,
    pub failed: usize,
    /// In pixels, more or less: what has been made, and what is still to make.
    pub work_done: f64,
    pub work_left: f64,
}

impl Totals {
    /// How many files need nothing more.
    pub fn settled(&self) -> usize {
        self.done + self.unchanged + self.skipped + self.failed
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.work_left <= 0.0 { 1.0 } else { self.work_done / (self.work_done + self.work_left) }
    }

    /// Once there is enough to go by. `seconds` is how long the work done has taken.
    pub fn seconds_left(&self, seconds: f64) -> Option<f64> {
        (self.work_done > 0.0 && seconds > 0.5).then(|| seconds * self.work_left / self.work_done)
    }

    /// `3 done`, `1 failed` and so on, for each count that is not zero.
    pub fn phrases(&self) -> Vec<String> {
        self.worded(["skipped", "failed"])
    }

    /// The same, before the batch has run.
    pub fn forecast(&self) -> Vec<String> {
        self.worded(["to skip", "will fail"])
    }

    fn worded(&self, [skipped, failed]: [&str; 2]) -> Vec<String> {
        let counts = [
            (self.done, "done"),
            (self.planned, "to do"),
            (self.unchanged, "already done"),
            (self.skipped, skipped),
            (self.failed, failed),
        ];
        let phrase =
            |(count, word)| (count > 0).then(|| format!("{} {word}", crate::base::text::grouped(count)));
        counts.into_iter().filter_map(phrase).collect()
    }
}

impl Batch {
    pub fn output(&self, item: &Item) -> PathBuf {
        self.order.folder.join(&item.name)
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
    pub(super) fn inherit(&mut self, earlier: &Self) {
        let earlier: HashMap<_, _> = earlier.items.iter().map(|item| (&item.input, item)).collect();
        for item in &mut self.items {
            let same =
                earlier.get(&item.input).filter(|old| (old.stamp, &old.name) == (item.stamp, &item.name));
            let Some(old) = same.map(|old| old.state()) else { continue };
            let is_its_fault = |error: &Error| error.file.as_ref() == Some(&item.input);
            match (&old.status, item.status()) {
                // It is no part of this round's work.
                (Status::Done { .. }, Status::Unchanged) => {
                    (item.state, item.load) = (old.into(), Load::default())
                }
                (Status::Failed(error), Status::Planned) if is_its_fault(error) => *item.state.lock() = old,
                _ => {}
            }
        }
    }
}
