//! A planned batch: what becomes of each file, and how far each has got. Any thread may read it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::status::{Status, Totals};
use crate::base::error::{Error, Kind};
use crate::base::geometry::Size;
use crate::base::text;
use crate::base::warning::Warning;
use crate::batch::records::cleanup::JournalCleanup;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::record::Record;
use crate::batch::request::options::BatchOptions;
use crate::recipe::Recipe;

/// Opening, syncing and recording a file take about as long as this many pixels.
const OVERHEAD: f64 = 200e3;

pub(crate) struct Batch {
    pub options: Arc<BatchOptions>,
    pub items: Vec<BatchItem>,
    /// These are about the batch as a whole. Each item has its own.
    pub warnings: Vec<Warning>,
    /// Roughly what the files still to be done will take.
    pub needed_bytes: usize,
    pub free_bytes: Option<usize>,
    pub(in crate::batch) cleanup: JournalCleanup,
    /// The records that say which sources have gone since the last run.
    pub(in crate::batch) departures: Vec<Record>,
}

/// All that is done to make one output.
#[derive(Default, PartialEq)]
pub(crate) struct ItemRecipe {
    pub whole: Arc<Recipe>,
    /// How many of its steps the input's other outputs have too.
    pub(in crate::batch) shared_steps: usize,
    pub(in crate::batch) fingerprint: u32,
}

/// One input and one of its outputs. Those of one input follow each other.
pub(crate) struct BatchItem {
    pub input: PathBuf,
    /// The input's path below its source.
    pub label: PathBuf,
    /// The output's path below the output folder.
    pub name: PathBuf,
    /// The input's size, upright. `None` if its headers cannot be read.
    pub size: Option<Size>,
    /// The output's, as far as headers can tell.
    pub output_size: Size,
    pub recipe: Arc<ItemRecipe>,
    /// The input's absolute path, with links followed.
    pub(in crate::batch) real: PathBuf,
    /// The input's state when it was listed.
    pub(in crate::batch) stat: Option<FileStat>,
    /// The name that the output would have had, if that is taken.
    pub(in crate::batch) wanted: Option<PathBuf>,
    /// The file that the output may replace.
    pub(in crate::batch) replaces: Option<FileStat>,
    pub(in crate::batch) cost: Cost,
    pub(in crate::batch) state: Mutex<ItemState>,
}

/// What a file asks of the machine.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::batch) struct Cost {
    /// The area of the input or the output, whichever is larger.
    pub pixels: usize,
    /// The memory that it needs whatever its budget, because its format does not stream.
    pub held_bytes: usize,
    pub output_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct ItemState {
    pub status: Status,
    pub warnings: Vec<Warning>,
}

impl BatchItem {
    pub fn state(&self) -> ItemState {
        self.state.lock().clone()
    }

    pub fn status(&self) -> Status {
        self.state.lock().status.clone()
    }

    /// Whether it fails because its name is taken.
    pub fn is_conflict(&self) -> bool {
        matches!(&self.state.lock().status, Status::Failed(error) if error.kind == Kind::NameTaken)
    }

    /// Whether its output is still to be made, and will take the place of a file.
    pub fn will_replace(&self) -> bool {
        self.replaces.is_some() && self.is_planned()
    }

    /// Whether the error is about the input, and not about the output or another file.
    pub fn is_to_blame(&self, error: &Error) -> bool {
        error.file.as_ref() == Some(&self.input)
    }

    pub(in crate::batch) fn is_planned(&self) -> bool {
        matches!(self.state.lock().status, Status::Planned)
    }

    /// How long it takes, counted in pixels.
    pub(in crate::batch) fn work(&self) -> f64 {
        if self.cost.pixels == 0 { 0.0 } else { self.cost.pixels as f64 + OVERHEAD }
    }

    /// Gives the output a name, and remembers the wanted one if that differs.
    pub(super) fn rename(&mut self, name: PathBuf) {
        if name != self.name {
            self.wanted = Some(std::mem::replace(&mut self.name, name));
        }
    }
}

impl Batch {
    pub fn output(&self, item: &BatchItem) -> PathBuf {
        self.options.folder.join(&item.name)
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for item in &self.items {
            totals.add(&item.state.lock().status, item.work());
        }
        totals
    }

    pub fn lacks_space(&self) -> bool {
        self.free_bytes.is_some_and(|free| free < self.needed_bytes)
    }

    /// `about 610 MiB; 212 GiB free`.
    pub fn space(&self) -> String {
        let needed = text::bytes(self.needed_bytes);
        match self.free_bytes {
            Some(free) => format!("about {needed}; {} free", text::bytes(free)),
            None => format!("about {needed}"),
        }
    }

    /// Takes over what an earlier round of a watch found out about files that are still the same, so
    /// that a damaged one is not tried again each time that another arrives.
    pub(in crate::batch) fn inherit(&mut self, earlier: &Self) {
        let earlier: HashMap<_, _> =
            earlier.items.iter().map(|item| ((&item.input, &item.name), item)).collect();
        for item in &mut self.items {
            let Some(old) = earlier.get(&(&item.input, &item.name)) else { continue };
            if old.stat != item.stat || old.recipe != item.recipe {
                continue;
            }
            let old = old.state();
            match (&old.status, item.status()) {
                (Status::Done { .. }, Status::Unchanged) => {
                    *item.state.get_mut() = old;
                    // The file shows as done, but is no part of this round's progress.
                    item.cost = Cost::default();
                }
                (Status::Failed(error), Status::Planned) if item.is_to_blame(error) => {
                    *item.state.get_mut() = old
                }
                _ => {}
            }
        }
    }
}
