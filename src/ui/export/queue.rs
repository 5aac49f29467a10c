//! The queue of exports. One runs at a time, on a worker, while the editing goes on.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;

use super::job::{ExportJob, FinishedExport};
use crate::base::control::Control;
use crate::base::error::Kind;
use crate::base::geometry::Size;
use crate::job::{Report, Resources};
use crate::ui::devices::state::Devices;
use crate::ui::kit::{Task, file_name};
use crate::ui::messages::notices::{Notices, Severity};
use crate::ui::messages::wording;

const MARK_INTERVAL: Duration = Duration::from_millis(750);
const MOST_MARKS: usize = 16;

/// How far an export had got at some moment.
struct Mark {
    time: Instant,
    progress: f64,
}

pub(super) struct Pace {
    pub megapixels_per_second: f64,
    pub seconds_left: f64,
}

pub(super) struct RunningExport {
    pub output: PathBuf,
    pub control: Arc<Control>,
    pixels: usize,
    /// The marks of the last few seconds.
    marks: VecDeque<Mark>,
    task: Task<FinishedExport>,
}

impl RunningExport {
    fn start(ctx: &Context, job: ExportJob, resources: Resources) -> Self {
        Self {
            output: job.output.clone(),
            control: resources.workspace.control.clone(),
            pixels: job.picture.shape.size.area(),
            marks: [Mark { time: Instant::now(), progress: 0.0 }].into(),
            task: Task::spawn(ctx, move || job.run(resources)),
        }
    }

    /// The pace of the last few seconds, once there has been progress in them.
    pub fn pace(&self) -> Option<Pace> {
        let first = self.marks.front()?;
        let last = self.marks.back()?;
        let rate = (last.progress - first.progress) / (last.time - first.time).as_secs_f64();
        (rate > 0.0).then(|| Pace {
            megapixels_per_second: rate * self.pixels as f64 / 1e6,
            seconds_left: (1.0 - last.progress) / rate,
        })
    }

    fn mark_progress(&mut self) {
        if self.marks.back().is_none_or(|mark| mark.time.elapsed() >= MARK_INTERVAL) {
            self.marks.push_back(Mark { time: Instant::now(), progress: self.control.progress() });
            self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
        }
    }
}

/// What needs the user's attention.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExportEvent {
    Failed,
    NameTaken,
}

/// Dropping it stops the export that is running, and waits for that to clear up.
#[derive(Default)]
pub(crate) struct ExportQueue {
    /// Jobs whose names are being settled.
    naming: VecDeque<Task<Option<ExportJob>>>,
    pub(super) waiting: VecDeque<ExportJob>,
    pub(super) running: Option<RunningExport>,
    last: Option<FinishedExport>,
}

impl ExportQueue {
    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty() || !self.naming.is_empty()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn last(&self) -> Option<&FinishedExport> {
        self.last.as_ref()
    }

    pub fn add(&mut self, ctx: &Context, job: ExportJob) {
        let mut queued: Vec<PathBuf> = self.waiting.iter().map(|job| job.output.clone()).collect();
        if let Some(running) = &self.running {
            queued.push(running.output.clone());
        }
        self.naming.push_back(Task::spawn(ctx, move || job.with_free_name(&queued)));
    }

    pub fn cancel_all(&mut self) {
        self.naming.clear();
        self.waiting.clear();
        if let Some(running) = &self.running {
            running.control.cancel();
        }
    }

    pub fn poll(
        &mut self,
        ctx: &Context,
        devices: &Devices,
        scratch: &Path,
        notices: &mut Notices,
    ) -> Option<ExportEvent> {
        let naming_event = self.poll_naming(notices);
        let running_event = self.poll_running(notices);
        if self.running.is_none()
            && let Some(job) = self.waiting.pop_front()
        {
            self.running = Some(RunningExport::start(ctx, job, devices.resources(scratch)));
        }
        naming_event.or(running_event)
    }

    fn poll_naming(&mut self, notices: &mut Notices) -> Option<ExportEvent> {
        let mut event = None;
        while let Some(named) = self.naming.front().and_then(Task::poll) {
            self.naming.pop_front();
            match notices.check("export", named) {
                Some(Some(job)) => self.waiting.push_back(job),
                Some(None) => event = Some(ExportEvent::NameTaken),
                None => event = event.or(Some(ExportEvent::Failed)),
            }
        }
        event
    }

    fn poll_running(&mut self, notices: &mut Notices) -> Option<ExportEvent> {
        let running = self.running.as_mut()?;
        running.mark_progress();
        let outcome = running.task.poll()?;
        let ended = self.running.take()?;
        match outcome {
            Ok(finished) => {
                announce(&finished.report, notices);
                self.last = Some(finished);
                None
            }
            Err(error) if error.kind == Kind::Cancelled => {
                notices.tell(Severity::Info, "Export cancelled", "no file was written");
                None
            }
            Err(error) => {
                notices.failed_on("export", &ended.output, &error);
                Some(ExportEvent::Failed)
            }
        }
    }
}

impl Drop for ExportQueue {
    fn drop(&mut self) {
        if let Some(running) = &self.running {
            running.task.stop(&running.control);
        }
    }
}

fn announce(report: &Report, notices: &mut Notices) {
    let title = format!("Exported {}", file_name(&report.output));
    let notice = if report.warnings.is_empty() {
        let size = Size::new(report.width, report.height);
        notices.tell(Severity::Done, title, &format!("{size} pixels in {:.1} s", report.seconds))
    } else {
        notices.tell(Severity::Warning, title, &wording::warnings(&report.warnings))
    };
    notice.folder = report.output.parent().map(Into::into);
}
