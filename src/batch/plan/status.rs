//! How far one file of a batch has got, and the totals of all of them.

use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Error;
use crate::base::text::grouped;

#[derive(Clone, Debug)]
pub(crate) enum Status {
    Planned,
    Running(Arc<Control>),
    Done {
        seconds: f64,
    },
    Unchanged,
    /// Its name is taken or its format is not read, as its warning says.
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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    /// The files that are waiting or running.
    pub planned: usize,
    pub done: usize,
    pub unchanged: usize,
    pub skipped: usize,
    pub failed: usize,
    /// What has been made, and what is still to make, both counted in pixels.
    pub work_done: f64,
    pub work_left: f64,
}

impl Totals {
    /// Counts one file, which is this much work.
    pub(super) fn add(&mut self, status: &Status, work: f64) {
        match status {
            Status::Planned => {
                self.planned += 1;
                self.work_left += work;
            }
            Status::Running(control) => {
                let progress = control.progress();
                self.planned += 1;
                self.work_done += progress * work;
                self.work_left += (1.0 - progress) * work;
            }
            Status::Done { .. } => {
                self.done += 1;
                self.work_done += work;
            }
            Status::Unchanged => self.unchanged += 1,
            Status::Skipped => self.skipped += 1,
            Status::Failed(_) => self.failed += 1,
        }
    }

    /// How many files need nothing more.
    pub fn settled(&self) -> usize {
        self.done + self.unchanged + self.skipped + self.failed
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.work_left <= 0.0 { 1.0 } else { self.work_done / (self.work_done + self.work_left) }
    }

    /// `None` until there is enough to go by. `seconds` is how long the work done has taken.
    pub fn seconds_left(&self, seconds: f64) -> Option<f64> {
        (self.work_done > 0.0 && seconds > 0.5).then(|| seconds * self.work_left / self.work_done)
    }

    /// `3 done`, `1 failed` and so on, for each count that is not zero.
    pub fn phrases(&self) -> Vec<String> {
        self.worded("skipped", "failed")
    }

    /// The same, before the batch has run.
    pub fn forecast(&self) -> Vec<String> {
        self.worded("to skip", "will fail")
    }

    fn worded(&self, skipped: &str, failed: &str) -> Vec<String> {
        let counts = [
            (self.done, "done"),
            (self.planned, "to do"),
            (self.unchanged, "already done"),
            (self.skipped, skipped),
            (self.failed, failed),
        ];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        counts.map(|(count, words)| format!("{} {words}", grouped(count))).collect()
    }
}
