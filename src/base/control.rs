//! How a running job is watched and steered from other threads: progress, pause and cancel.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use super::error::{Error, Result};

/// How many [`Urgency`] guards are alive in this process.
static URGENT: AtomicUsize = AtomicUsize::new(0);
/// Progress is kept in fixed point, so that threads can add to it.
const WHOLE: f64 = (1u64 << 52) as f64;

#[derive(Debug, Default)]
pub(crate) struct Control {
    parent: Option<Arc<Control>>,
    urgent: bool,
    cancelled: AtomicBool,
    paused: AtomicBool,
    progress: Arc<AtomicU64>,
}

impl Control {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    /// For work that a user is waiting to see: it does not give way to an [`Urgency`].
    pub fn urgent() -> Arc<Self> {
        Arc::new(Self { urgent: true, ..Self::default() })
    }

    /// A control with progress of its own, which is also paused and cancelled with this one.
    pub fn child(self: &Arc<Self>) -> Arc<Self> {
        Arc::new(Self { parent: Some(self.clone()), urgent: self.urgent, ..Self::default() })
    }

    /// A control that can be cancelled by itself, but whose progress is this one's.
    pub fn branch(self: &Arc<Self>) -> Self {
        Self {
            parent: Some(self.clone()),
            urgent: self.urgent,
            progress: self.progress.clone(),
            ..Self::default()
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed) || self.parent.as_ref().is_some_and(|parent| parent.is_cancelled())
    }

    pub fn set_paused(&self, paused: bool) {
        self.paused.store(paused, Relaxed);
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(Relaxed) || self.parent.as_ref().is_some_and(|parent| parent.is_paused())
    }

    /// Fails once cancelled. Long loops call it at least ten times a second.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Like [`Self::check`], but first lets urgent work go ahead for a while. The wait is bounded,
    /// because urgent work may need something that the caller holds.
    pub fn give_way(&self) -> Result<()> {
        for _ in 0..250 {
            if self.urgent || URGENT.load(Relaxed) == 0 || self.is_cancelled() {
                break;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        self.check()
    }

    /// Like [`Self::check`], but first waits out a pause. Not for rayon's threads, which jobs share.
    pub fn wait_while_paused(&self) -> Result<()> {
        while self.is_paused() && !self.is_cancelled() {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.check()
    }

    /// Records that a further `share` of the whole job is done.
    pub fn advance(&self, share: f64) {
        self.progress.fetch_add((share * WHOLE) as u64, Relaxed);
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.progress.load(Relaxed) as f64 / WHOLE).min(1.0)
    }
}

/// While one is alive, other jobs hold back their next tile, which leaves the cores to the preview.
pub(crate) struct Urgency(());

impl Urgency {
    pub fn begin() -> Self {
        URGENT.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Urgency {
    fn drop(&mut self) {
        URGENT.fetch_sub(1, Relaxed);
    }
}
