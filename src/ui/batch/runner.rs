//! The dialog's planning and running, which both happen on other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use egui::Context;
use parking_lot::Mutex;

use super::form::BatchForm;
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::batch::{self, Batch, Preflight, Totals, Trials, WatchEvent};
use crate::job::Resources;
use crate::system::Workspace;
use crate::ui::devices::state::Devices;
use crate::ui::kit::Task;

/// Planning waits this long after a change, for the next key.
pub(super) const TYPING: Duration = Duration::from_millis(150);
/// How long the list may wait for trials of the outputs' sizes.
const TRIALS: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct BatchRunner {
    /// The latest plan, which is also the record of its run.
    pub batch: Option<Arc<Batch>>,
    pub totals: Totals,
    /// How many files in the output folder the plan has yet to replace.
    pub replacements: usize,
    /// What stands in the way of the whole batch.
    pub problem: Option<Error>,
    pub has_run: bool,
    /// How long it has worked, without its pauses.
    pub seconds: f64,
    /// For the trials that a plan makes.
    pub scratch: PathBuf,
    planning: Option<Planning>,
    running: Option<RunningBatch>,
    preflight: Arc<Mutex<Preflight>>,
    watches: bool,
    pending_start: Option<PendingStart>,
}

/// A start that has been asked for, and waits for the plan.
#[derive(Clone, Copy)]
struct PendingStart {
    may_replace: bool,
}

struct Planning {
    task: Task<Batch>,
    control: Arc<Control>,
}

impl Drop for Planning {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

struct RunningBatch {
    task: Task<()>,
    control: Arc<Control>,
    /// A watch sends each round's plan, or its trouble.
    rounds: Receiver<Result<Arc<Batch>>>,
    last_poll: Instant,
}

impl Drop for BatchRunner {
    fn drop(&mut self) {
        if let Some(running) = &self.running {
            running.task.stop(&running.control);
        }
    }
}

impl BatchRunner {
    pub fn is_planning(&self) -> bool {
        self.planning.is_some()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a watch has done all that there is for now.
    pub fn is_waiting(&self) -> bool {
        self.is_running() && self.watches && self.totals.planned == 0
    }

    pub fn control(&self) -> Option<&Control> {
        self.running.as_ref().map(|running| &*running.control)
    }

    pub fn can_start(&self) -> bool {
        self.is_planning() || (self.batch.is_some() && (self.totals.planned > 0 || self.watches))
    }

    /// The old plan stays in view until the new one is ready, but is never started.
    pub fn plan(&mut self, ctx: &Context, form: &BatchForm, delay: Duration) {
        self.stop_planning();
        self.watches = form.watch;
        self.has_run = false;
        if form.is_blank() {
            self.batch = None;
            self.problem = None;
            self.count();
            return;
        }
        let form = form.clone();
        let preflight = self.preflight.clone();
        let workspace = Workspace { scratch: self.scratch.clone(), ..Workspace::default() };
        let control = Control::new();
        let theirs = control.clone();
        let task = Task::spawn(ctx, move || {
            std::thread::sleep(delay);
            theirs.check()?;
            let options = Arc::new(form.options()?);
            let mut preflight = preflight.lock();
            preflight.trials = Some(Trials { workspace, patience: TRIALS });
            preflight.plan(&options, &theirs)
        });
        self.planning = Some(Planning { task, control });
    }

    pub fn stop_planning(&mut self) {
        self.planning = None;
        self.pending_start = None;
    }

    /// Goes on with a batch that the user has agreed to before.
    pub fn start_when_planned(&mut self) {
        self.pending_start = Some(PendingStart { may_replace: true });
    }

    /// Starts the plan in view. One that is still being made starts only if it replaces nothing, as
    /// the user has not been told what it would.
    pub fn start_as_shown(&mut self) {
        self.pending_start = Some(PendingStart { may_replace: !self.is_planning() });
    }

    pub fn set_paused(&self, paused: bool) {
        if let Some(control) = self.control() {
            control.set_paused(paused);
        }
    }

    pub fn cancel(&self) {
        if let Some(control) = self.control() {
            control.cancel();
        }
    }

    /// Returns whether a run has just ended.
    pub fn poll(&mut self, ctx: &Context, devices: &Devices, scratch: &Path) -> bool {
        if let Some(plan) = self.planning.as_ref().and_then(|planning| planning.task.poll()) {
            self.planning = None;
            self.batch = None;
            self.receive(plan.map(Arc::new));
        }
        if !self.is_planning()
            && let Some(start) = self.pending_start.take()
            && (start.may_replace || self.replacements == 0)
            && self.can_start()
        {
            self.start(ctx, devices.resources(scratch));
        }
        let Some(running) = &mut self.running else { return false };
        let elapsed = std::mem::replace(&mut running.last_poll, Instant::now()).elapsed();
        if self.totals.planned > 0 && !running.control.is_paused() {
            self.seconds += elapsed.as_secs_f64();
        }
        let outcome = running.task.poll();
        if let Some(round) = running.rounds.try_iter().last() {
            self.receive(round);
        }
        self.count();
        let Some(outcome) = outcome else { return false };
        self.problem = outcome.err().filter(|error| error.kind != Kind::Cancelled);
        self.running = None;
        self.has_run = true;
        true
    }

    fn receive(&mut self, plan: Result<Arc<Batch>>) {
        match plan {
            Ok(batch) => {
                self.batch = Some(batch);
                self.problem = None;
                self.seconds = 0.0;
            }
            Err(error) => self.problem = Some(error),
        }
        self.count();
    }

    fn count(&mut self) {
        self.totals = self.batch.as_ref().map(|batch| batch.totals()).unwrap_or_default();
        let items = self.batch.iter().flat_map(|batch| &batch.items);
        self.replacements = items.filter(|item| item.will_replace()).count();
    }

    fn start(&mut self, ctx: &Context, resources: Resources) {
        let Some(batch) = self.batch.clone() else { return };
        let control = resources.workspace.control.clone();
        let (sender, rounds) = channel();
        let task = if self.watches {
            Task::spawn(ctx, move || watch(&batch, &resources, &sender))
        } else {
            Task::spawn(ctx, move || batch.run(&resources))
        };
        self.running = Some(RunningBatch { task, control, rounds, last_poll: Instant::now() });
    }
}

fn watch(first: &Batch, resources: &Resources, rounds: &Sender<Result<Arc<Batch>>>) -> Result<()> {
    batch::watch(&first.options, resources, |event| {
        let round = match event {
            WatchEvent::Starting(batch) => Ok(batch.clone()),
            WatchEvent::Unreachable(error) => Err(error.clone()),
            WatchEvent::Finished(_) => return,
        };
        rounds.send(round).ok();
    })
}
