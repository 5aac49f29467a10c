//! The queue of exports. One runs at a time, on a worker, while the editing goes on.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;

use super::timeline::Timeline;
use crate::backend::{Backends, Choice};
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::base::text::numbered;
use crate::base::trace::Trace;
use crate::codec::Picture;
use crate::job::{Job, Report, Resources};
use crate::preview::check_current;
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::ui::devices::Devices;
use crate::ui::kit::{Task, file_name};
use crate::ui::messages::notices::{Notices, Severity};

/// With the preview's own share, this keeps the window under a gibibyte.
pub(crate) const EXPORT_MEMORY: usize = 256 << 20;
const MARK_INTERVAL: Duration = Duration::from_millis(750);
const MOST_MARKS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfTaken {
    Ask,
    KeepBoth,
    Replace,
}

pub(crate) struct ExportJob {
    /// As it was opened, so that what is exported is what was seen.
    pub picture: Arc<Picture>,
    pub output: PathBuf,
    pub recipe: Recipe,
    pub overwrite: bool,
    pub scratch: PathBuf,
}

impl ExportJob {
    /// Settles the output's name, or gives none if the user must be asked. It reads the disk.
    fn with_free_name(mut self, if_taken: IfTaken, queued: &[PathBuf]) -> Result<Option<Self>> {
        if self.output.canonicalize().is_ok_and(|real| self.picture.path.canonicalize().ok() == Some(real)) {
            let refusal = "this is the original, which the window never changes; choose another name";
            return Err(Error::failed(refusal).in_file(&self.output));
        }
        let wanted = self.output.clone();
        for number in 2.. {
            match if_taken {
                _ if self.output.symlink_metadata().is_err() && !queued.contains(&self.output) => break,
                IfTaken::Replace => break,
                IfTaken::Ask => return Ok(None),
                IfTaken::KeepBoth => self.output = numbered(&wanted, number),
            }
        }
        Ok(Some(self))
    }

    fn run(
        self,
        backends: &Arc<Backends>,
        choice: Choice,
        control: Arc<Control>,
    ) -> Result<(Report, Timeline)> {
        let picture = &*self.picture;
        check_current(picture)?;
        let trace = Arc::new(Trace::default());
        let workspace = Workspace { memory: EXPORT_MEMORY, scratch: self.scratch, control };
        let resources =
            Resources { trace: Some(trace.clone()), ..Resources::new(backends.clone(), choice, workspace) };
        let report = Job { picture, recipe: &self.recipe }.save(&self.output, self.overwrite, &resources);
        let report = report.or_else(|error| check_current(picture).and(Err(error)))?;
        Ok((report, Timeline::new(&trace.spans())))
    }
}

pub(crate) struct RunningExport {
    pub output: PathBuf,
    pub control: Arc<Control>,
    pixels: usize,
    /// The progress at about each of the last few seconds.
    marks: VecDeque<(Instant, f64)>,
    task: Task<(Report, Timeline)>,
}

impl RunningExport {
    /// Megapixels a second and seconds left, going by the last few seconds, once there is enough.
    pub fn pace(&self) -> Option<(f64, f64)> {
        let ((then, before), (now, done)) = (self.marks.front()?, self.marks.back()?);
        let rate = (done - before) / (*now - *then).as_secs_f64();
        (rate > 0.0).then(|| (rate * self.pixels as f64 / 1e6, (1.0 - done) / rate))
    }

    fn mark_progress(&mut self) {
        if self.marks.back().is_none_or(|(when, _)| when.elapsed() >= MARK_INTERVAL) {
            self.marks.push_back((Instant::now(), self.control.progress()));
            self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
        }
    }
}

/// What needs the user's attention.
pub(crate) enum ExportEvent {
    Failed,
    NameTaken,
}

/// Dropping it stops the export that is running, and waits for that to clear up.
#[derive(Default)]
pub(crate) struct Exports {
    /// Jobs whose names are being settled.
    naming: VecDeque<Task<Option<ExportJob>>>,
    pub running: Option<RunningExport>,
    pub waiting: VecDeque<ExportJob>,
    pub last: Option<(Report, Timeline)>,
}

impl Exports {
    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty() || !self.naming.is_empty()
    }

    pub(crate) fn add(&mut self, ctx: &Context, job: ExportJob, if_taken: IfTaken) {
        let running = self.running.iter().map(|running| &running.output);
        let queued: Vec<_> = running.chain(self.waiting.iter().map(|job| &job.output)).cloned().collect();
        self.naming.push_back(Task::spawn(ctx, move || job.with_free_name(if_taken, &queued)));
    }

    pub(crate) fn cancel_all(&mut self) {
        self.naming.clear();
        self.waiting.clear();
        self.running.iter().for_each(|running| running.control.cancel());
    }

    pub(crate) fn poll(
        &mut self,
        ctx: &Context,
        devices: &Devices,
        notices: &mut Notices,
    ) -> Option<ExportEvent> {
        let mut event = None;
        while let Some(named) = self.naming.front().and_then(Task::poll) {
            self.naming.pop_front();
            match named {
                Ok(Some(job)) => self.waiting.push_back(job),
                Ok(None) => event = Some(ExportEvent::NameTaken),
                Err(error) => {
                    notices.failed("export", &error);
                    event.get_or_insert(ExportEvent::Failed);
                }
            }
        }
        self.running.iter_mut().for_each(RunningExport::mark_progress);
        let outcome = self.running.as_ref().and_then(|running| running.task.poll());
        if let Some(outcome) = outcome
            && let Some(ended) = self.running.take()
        {
            match outcome {
                Ok(last) => announce(&self.last.insert(last).0, notices),
                Err(error) if error.kind != Kind::Cancelled => {
                    notices.failed_on("export", &ended.output, &error);
                    event.get_or_insert(ExportEvent::Failed);
                }
                Err(_) => drop(notices.tell(Severity::Info, "Export cancelled", "no file was written")),
            }
        }
        if self.running.is_none()
            && let Some(job) = self.waiting.pop_front()
        {
            let (output, pixels, control) =
                (job.output.clone(), job.picture.shape.size.area(), Control::new());
            let (backends, choice, theirs) = (devices.backends.clone(), devices.choice, control.clone());
            let task = Task::spawn(ctx, move || job.run(&backends, choice, theirs));
            self.running =
                Some(RunningExport { output, control, pixels, marks: [(Instant::now(), 0.0)].into(), task });
        }
        event
    }
}

impl Drop for Exports {
    fn drop(&mut self) {
        if let Some(running) = &self.running {
            running.task.stop(&running.control);
        }
    }
}

fn announce(report: &Report, notices: &mut Notices) {
    let size = Size::new(report.width, report.height);
    let (severity, detail) = match &report.warnings[..] {
        [] => (Severity::Done, format!("{size} pixels in {:.1} s", report.seconds)),
        warnings => {
            (Severity::Warning, warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
        }
    };
    let notice = notices.tell(severity, format!("Exported {}", file_name(&report.output)), &detail);
    notice.folder = report.output.parent().map(Into::into);
}
