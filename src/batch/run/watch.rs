//! Keeps a batch going: each file is done once it has stopped growing.
//!
//! Notifications only hasten the next scan of the sources. Network folders send none for what other
//! machines write, so the sources are also scanned every few seconds.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::settle::SettleTracker;
use crate::base::error::{Error, Kind, Result};
use crate::batch::plan::items::Batch;
use crate::batch::plan::preflight::Preflight;
use crate::batch::plan::scan::{self, SourceFile};
use crate::batch::records::journal::Journal;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::request::options::BatchOptions;
use crate::job::Resources;

/// The pause between scans while nothing happens.
const IDLE_PAUSE: Duration = Duration::from_secs(5);
/// The pause between scans while files are arriving.
const BUSY_PAUSE: Duration = Duration::from_millis(500);

/// What a watch tells its front.
pub(crate) enum WatchEvent<'a> {
    /// A round begins, with all the files that have settled. Those of earlier rounds keep their status.
    Starting(&'a Arc<Batch>),
    Finished(&'a Arc<Batch>),
    /// The sources or the output folder are out of reach. The watch goes on trying, and
    /// says so each time.
    Unreachable(&'a Error),
}

/// Runs until it is cancelled, unless it cannot even start.
pub(crate) fn watch(
    options: &Arc<BatchOptions>,
    resources: &Resources,
    mut tell: impl FnMut(WatchEvent),
) -> Result<()> {
    let is_notified = Arc::new(AtomicBool::new(false));
    let _notifier = notifier(options, is_notified.clone());
    let mut watch = FolderWatch {
        options,
        resources,
        is_notified,
        preflight: Preflight::default(),
        tracker: SettleTracker::default(),
        journal: Journal::new(&options.folder),
        handled: Some(Vec::new()),
        last_round: None,
        scan_time: Duration::ZERO,
        has_growing_files: false,
    };
    // A mistake in the options ends the watch now. Later faults are waited out.
    let first_plan = watch.preflight.plan(options, &resources.workspace.control)?;
    resources.check_device()?;
    // No round starts while the folder is empty, and the first file to come may have an old name.
    first_plan.record_departures(&watch.journal)?;
    drop(first_plan);
    loop {
        match watch.scan_and_run(&mut tell) {
            Ok(()) => {}
            Err(error) if error.kind == Kind::Cancelled => return Err(error),
            Err(error) => {
                tell(WatchEvent::Unreachable(&error));
                watch.handled = None;
                watch.has_growing_files = false;
            }
        }
        watch.pause()?;
    }
}

struct FolderWatch<'a> {
    options: &'a Arc<BatchOptions>,
    resources: &'a Resources,
    is_notified: Arc<AtomicBool>,
    preflight: Preflight,
    tracker: SettleTracker,
    journal: Journal,
    /// The settled files of the last round. `None` after a fault, so that the next scan starts a round.
    handled: Option<Vec<SourceFile>>,
    last_round: Option<Arc<Batch>>,
    scan_time: Duration,
    has_growing_files: bool,
}

impl FolderWatch<'_> {
    /// Scans the sources, and runs a round if the settled files are not those of the last one.
    fn scan_and_run(&mut self, tell: &mut impl FnMut(WatchEvent)) -> Result<()> {
        let control = &self.resources.workspace.control;
        let start = Instant::now();
        self.scan_time = Duration::ZERO;
        let listing = scan::scan(self.options, control)?;
        self.scan_time = start.elapsed();
        // A change counts from the scan's end, and stillness until its start, so a slow scan hurries no file.
        self.tracker.observe(&listing, start + self.scan_time);
        let has_settled = |file: &SourceFile| self.tracker.has_settled(file, start);
        let settled: Vec<SourceFile> = listing.iter().filter(|file| has_settled(file)).cloned().collect();
        self.has_growing_files = settled.len() < listing.len();
        if self.handled.as_ref() == Some(&settled) {
            return Ok(());
        }

        let case = LetterCase::of_disk(&scan::resolve(&self.options.folder));
        let mut batch = self.preflight.plan_listed(self.options, &listing, &has_settled, case, control)?;
        if let Some(last_round) = &self.last_round {
            batch.inherit(last_round);
        }
        let batch = Arc::new(batch);
        tell(WatchEvent::Starting(&batch));
        let outcome = batch.run_into(&self.journal, self.resources);
        tell(WatchEvent::Finished(&batch));
        outcome?;
        self.handled = Some(settled);
        self.last_round = Some(batch);
        Ok(())
    }

    /// Waits until the next scan is due.
    fn pause(&self) -> Result<()> {
        let start = Instant::now();
        // Scanning a vast or slow folder takes no more than a tenth of the time.
        let shortest = BUSY_PAUSE.max(self.scan_time * 9);
        while start.elapsed() < shortest {
            self.sleep_briefly()?;
        }
        while !self.has_growing_files
            && start.elapsed() < IDLE_PAUSE
            && !self.is_notified.swap(false, Relaxed)
        {
            self.sleep_briefly()?;
        }
        Ok(())
    }

    fn sleep_briefly(&self) -> Result<()> {
        std::thread::sleep(Duration::from_millis(50));
        self.resources.workspace.control.wait_while_paused()
    }
}

/// `None` if the system has no notifications to give. The regular scans then do it all.
fn notifier(options: &BatchOptions, is_notified: Arc<AtomicBool>) -> Option<RecommendedWatcher> {
    // Reading the sources must not count as a change to them.
    let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| is_notified.store(true, Relaxed), config).ok()?;
    let mode = if options.recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
    for source in &options.sources {
        watcher.watch(&scan::resolve(source), mode).ok();
    }
    Some(watcher)
}
