//! Keeps a batch going: each file is done once it has stopped growing.
//!
//! Notifications only hasten the next look at the sources. Network folders send none for what other
//! machines write, so the sources are also looked at every few seconds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::error::{Error, Kind, Result};
use crate::batch::plan::items::Batch;
use crate::batch::plan::preflight::Preflight;
use crate::batch::plan::scan::{self, SourceFile};
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::journal::Journal;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::request::options::BatchOptions;
use crate::job::Resources;

/// A file is taken to be whole once it has stayed the same for this long.
pub(in crate::batch) const QUIET: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_secs(5);
/// The pause between looks while files are arriving.
const SOON: Duration = Duration::from_millis(500);

/// Since when each file has been as it is, by this machine's clock: a server's may differ.
#[derive(Default)]
pub(in crate::batch) struct SettleTracker(HashMap<PathBuf, (Option<FileStat>, Instant)>);

impl SettleTracker {
    pub fn observe(&mut self, listing: &[SourceFile], now: Instant) {
        let since = |found: &SourceFile| {
            let stat = found.stat.clone().ok();
            let known = self.0.get(&found.path).filter(|(known, _)| *known == stat);
            (found.path.clone(), known.copied().unwrap_or((stat, now)))
        };
        self.0 = listing.iter().map(since).collect();
    }

    pub fn is_whole(&self, found: &SourceFile, now: Instant) -> bool {
        self.0.get(&found.path).is_some_and(|(_, since)| now - *since >= QUIET)
    }
}

/// What a watch tells its front.
pub(crate) enum WatchEvent<'a> {
    /// All the whole files of the sources, about to be run. Files of earlier rounds keep their status.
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
    let control = &resources.workspace.control;
    let stirred = Arc::new(AtomicBool::new(false));
    let _notifier = notifier(options, stirred.clone());
    let (mut preflight, mut tracker, journal) =
        (Preflight::default(), SettleTracker::default(), Journal::new(&options.folder));
    preflight.plan(options, control)?;
    resources.check_device()?;
    let (mut handled, mut last) = (Some(Vec::new()), None::<Arc<Batch>>);
    loop {
        let mut look_time = Duration::ZERO;
        let mut round = || {
            let start = Instant::now();
            let listing = scan::scan(options, control)?;
            look_time = start.elapsed();
            tracker.observe(&listing, start + look_time);
            let is_whole = |found: &SourceFile| tracker.is_whole(found, start);
            let whole: Vec<SourceFile> = listing.iter().filter(|found| is_whole(found)).cloned().collect();
            let is_growing = whole.len() < listing.len();
            if handled.as_ref() != Some(&whole) {
                let case = LetterCase::of_disk(&scan::resolve(&options.folder));
                let mut batch = preflight.plan_listed(options, &listing, &is_whole, case, control)?;
                last.iter().for_each(|last| batch.inherit(last));
                let batch = Arc::new(batch);
                tell(WatchEvent::Starting(&batch));
                let outcome = batch.run_into(&journal, resources);
                tell(WatchEvent::Finished(&batch));
                outcome?;
                (handled, last) = (Some(whole), Some(batch));
            }
            Ok::<_, Error>(is_growing)
        };
        let is_growing = match round() {
            Ok(is_growing) => is_growing,
            Err(error) if error.kind == Kind::Cancelled => return Err(error),
            Err(error) => {
                tell(WatchEvent::Unreachable(&error));
                handled = None;
                false
            }
        };
        // Looking at a vast or slow folder takes no more than a tenth of the time.
        let (rested, soon) = (Instant::now(), SOON.max(look_time * 9));
        while rested.elapsed() < soon
            || (!is_growing && rested.elapsed() < POLL && !stirred.swap(false, Relaxed))
        {
            std::thread::sleep(Duration::from_millis(50));
            control.wait_while_paused()?;
        }
    }
}

/// Where there is none to be had, polling does it all.
fn notifier(options: &BatchOptions, stirred: Arc<AtomicBool>) -> Option<RecommendedWatcher> {
    // Reading the sources must not count as a change to them.
    let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| stirred.store(true, Relaxed), config).ok()?;
    let mode = if options.recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
    for source in &options.sources {
        watcher.watch(&scan::resolve(source), mode).ok();
    }
    Some(watcher)
}
