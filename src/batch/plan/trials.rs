//! Corrects the outputs' estimated sizes, by trials of a few of them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::inspection::Inspection;
use super::items::BatchItem;
use crate::base::control::Control;
use crate::base::error::{Result, contain_panic};
use crate::codec;
use crate::job::Job;
use crate::system::Workspace;

/// For each output format.
const MOST_TRIALS: usize = 12;

pub(crate) struct Trials {
    pub workspace: Workspace,
    /// Those that have not ended by then are given up.
    pub patience: Duration,
}

impl Trials {
    /// `inspections` has one for each of the first items.
    pub(super) fn correct(
        &self,
        items: &mut [BatchItem],
        inspections: &[Arc<Inspection>],
        control: &Arc<Control>,
    ) -> Result<()> {
        let mut by_format: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, inspection) in
            inspections.iter().enumerate().filter(|(index, _)| items[*index].is_planned())
        {
            by_format.entry(inspection.output_extension.to_ascii_lowercase()).or_default().push(index);
        }
        let mut untried = Vec::new();
        for indices in by_format.values() {
            let spread = indices.iter().copied().step_by(indices.len().div_ceil(MOST_TRIALS));
            untried.extend(spread.filter(|&index| inspections[index].trial.get().is_none()));
        }
        let outcomes = self.within_patience(control, |workspace| {
            let try_one = |&index: &usize| {
                workspace.control.check()?;
                let recipe = &items[index].recipe.whole;
                let picture = codec::open(&items[index].input, recipe.input.page)?;
                let format = codec::writable_format(&inspections[index].output_extension)?;
                Job { picture: &picture, recipe }.bytes_by_trial(format, workspace)
            };
            // A file that fails here will say why in the run.
            Vec::from_iter(untried.iter().map(|index| contain_panic(|| try_one(index)).ok().flatten()))
        });
        control.check()?;
        for (index, outcome) in untried.into_iter().zip(outcomes) {
            inspections[index].trial.get_or_init(|| outcome);
        }

        let trial = |index: usize| inspections[index].trial.get().copied().flatten();
        for indices in by_format.values() {
            let (mut found, mut guessed) = (1.0, 1.0);
            for &index in indices {
                if let Some(bytes) = trial(index) {
                    found += bytes as f64;
                    guessed += items[index].cost.output_bytes as f64;
                }
            }
            for &index in indices {
                let bytes = &mut items[index].cost.output_bytes;
                *bytes = trial(index).unwrap_or((*bytes as f64 * found / guessed) as usize);
            }
        }
        Ok(())
    }

    /// The workspace that `work` gets is cancelled when the time is up, or when `control` is.
    fn within_patience<T>(&self, control: &Arc<Control>, work: impl FnOnce(&Workspace) -> T) -> T {
        let workspace = Workspace { control: control.child(), ..self.workspace.share(2) };
        let theirs = &workspace.control;
        std::thread::scope(|scope| {
            // Dropping the sender ends the wait.
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                if ended.recv_timeout(self.patience) == Err(RecvTimeoutError::Timeout) {
                    theirs.cancel();
                }
            });
            work(&workspace)
        })
    }
}
