//! What a watch prints while it runs: each file's outcome once, as its round ends.

use std::collections::HashMap;
use std::sync::Arc;

use super::bars::Bars;
use super::report;
use crate::base::error::Error;
use crate::base::warning::Warning;
use crate::batch::{Batch, BatchItem, Status, WatchEvent};
use crate::cli::output::print::{self, Json};
use crate::cli::output::progress::Progress;
use crate::cli::output::unused_options;

pub(super) struct WatchLog {
    json: Json,
    progress: Progress,
    bars: Option<Bars>,
    pub last_round: Option<Arc<Batch>>,
    /// The fault that was printed last. It is not printed again while it lasts.
    fault: Option<Error>,
    /// The warnings about options that have been printed.
    unused_options: Vec<Warning>,
}

impl WatchLog {
    pub fn new(json: Json, progress: Progress) -> Self {
        Self { json, progress, bars: None, last_round: None, fault: None, unused_options: Vec::new() }
    }

    pub fn show(&mut self, event: WatchEvent) {
        match event {
            WatchEvent::Starting(batch) => {
                print::warnings(&batch.options.folder, &batch.warnings);
                let mut unused = unused_options::for_batch(batch);
                unused.retain(|warning| !self.unused_options.contains(warning));
                print::warnings(&batch.options.folder, &unused);
                self.unused_options.extend(unused);
                self.bars = Bars::show(batch, self.progress);
            }
            WatchEvent::Finished(batch) => self.finish_round(batch),
            WatchEvent::Unreachable(error) => {
                if self.fault.as_ref() != Some(error) {
                    print::error(error);
                    self.fault = Some(error.clone());
                }
            }
        }
    }

    fn finish_round(&mut self, batch: &Arc<Batch>) {
        self.bars = None;
        let items = self.with_new_outcome(batch);
        report::print_problems(items.iter().copied());
        for item in items {
            if matches!(item.status(), Status::Done { .. }) && !self.progress.quiet {
                // A log that cannot be written is no reason to stop the work.
                self.json.print_if_off(&report::file_line(batch, item)).ok();
            }
        }
        if batch.totals().planned == 0 {
            self.fault = None;
        }
        self.last_round = Some(batch.clone());
    }

    /// The files whose outcome has not been printed yet.
    fn with_new_outcome<'a>(&self, batch: &'a Batch) -> Vec<&'a BatchItem> {
        let earlier_items = self.last_round.iter().flat_map(|round| &round.items);
        let printed: HashMap<_, _> =
            earlier_items.map(|item| ((&item.input, &item.name), item.status())).collect();
        batch
            .items
            .iter()
            .filter(|item| is_new(printed.get(&(&item.input, &item.name)), item.status()))
            .collect()
    }
}

fn is_new(printed: Option<&Status>, status: Status) -> bool {
    match (printed, status) {
        // A file that was made again has a new time.
        (Some(Status::Done { seconds: old }), Status::Done { seconds }) => *old != seconds,
        (Some(Status::Failed(old)), Status::Failed(error)) => *old != error,
        (Some(Status::Skipped), Status::Skipped) | (_, Status::Unchanged) => false,
        _ => true,
    }
}
