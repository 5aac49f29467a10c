//! Histograms for the steps that measure the whole picture.
//!
//! A small level gives an estimate at once. The exact count, which an export would make, follows
//! from a thread of its own.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::device::Device;
use super::document::Document;
use super::level_pipeline::{LevelPipeline, source_level};
use crate::base::control::Control;
use crate::base::error::{Result, contain_panic};
use crate::filters::{Chain, Step};
use crate::raster::{Depth, Histogram, Input};
use crate::system::Workspace;

/// The most pixels that an estimate counts.
const ESTIMATE_AREA: usize = 500_000;
/// While a slider moves, each exact count would be cancelled before it got anywhere.
const EXACT_DELAY: Duration = Duration::from_millis(200);
const MOST_KEPT: usize = 16;

struct Entry {
    /// The steps that the picture had been through.
    before: Vec<Step>,
    histogram: Arc<Histogram>,
    /// For an estimate, what it was made from.
    estimated_from: Option<Basis>,
}

/// An estimate is made again when this changes.
#[derive(Clone, Copy, PartialEq)]
struct Basis {
    /// Rises each time that the loaded part doubles.
    loaded: u32,
    exact_counts: usize,
}

/// An exact count under way. Dropping it stops it.
struct Count {
    before: Vec<Step>,
    control: Arc<Control>,
    result: Arc<OnceLock<Result<Histogram>>>,
}

impl Drop for Count {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// Of one document.
#[derive(Default)]
pub(super) struct Measurements {
    /// The most recently used last.
    entries: Vec<Entry>,
    exact_counts: usize,
    count: Option<Count>,
}

impl Measurements {
    /// The histogram of the picture after the steps `before`, and whether it is exact. `chain`
    /// lowers those steps for a level.
    pub fn get(
        &mut self,
        document: &Document,
        before: &[Step],
        chain: impl Fn(u32) -> Result<Chain>,
        device: &Arc<Device>,
        control: &Arc<Control>,
    ) -> Result<(Arc<Histogram>, bool)> {
        let loaded = if document.whole().is_some() { u32::MAX } else { (document.rows_ready(1) + 1).ilog2() };
        let basis = Basis { loaded, exact_counts: self.exact_counts };
        let found = self.entries.iter().position(|entry| entry.before == before);
        let entry = match found.map(|index| self.entries.remove(index)) {
            Some(entry) if entry.estimated_from.is_none_or(|earlier| earlier == basis) => entry,
            _ => {
                let histogram = Arc::new(estimate(document, before, chain, device, control)?);
                Entry { before: before.to_vec(), histogram, estimated_from: Some(basis) }
            }
        };
        let answer = (entry.histogram.clone(), entry.estimated_from.is_none());
        self.keep(entry);
        Ok(answer)
    }

    /// Sees to it that the picture after `before`, which `chain` lowers, is being counted exactly.
    pub fn count_exactly(
        &mut self,
        document: &Document,
        before: Vec<Step>,
        chain: Chain,
        device: &Arc<Device>,
    ) {
        let Some(source) = document.whole() else { return };
        if self.count.as_ref().is_some_and(|count| count.before == before) {
            return;
        }
        let count = Count { before, control: Control::new(), result: Arc::default() };
        let workspace = Workspace { control: count.control.clone(), ..document.workspace.clone() };
        let (device, result) = (device.clone(), count.result.clone());
        std::thread::spawn(move || {
            std::thread::sleep(EXACT_DELAY);
            let measure = || {
                workspace.control.check()?;
                device.run(|engine| {
                    engine.measure(&chain.finish(Depth::F32), Input::Random(source), &workspace, 1.0)
                })
            };
            result.get_or_init(|| contain_panic(measure));
        });
        self.count = Some(count);
    }

    pub fn stop_counting(&mut self) {
        self.count = None;
    }

    pub fn is_counting(&self) -> bool {
        self.count.is_some()
    }

    pub fn has_news(&self) -> bool {
        self.count.as_ref().is_some_and(|count| count.result.get().is_some())
    }

    /// Takes in an exact count that has ended.
    pub fn collect(&mut self) -> Result<()> {
        let Some(count) = self.count.take_if(|count| count.result.get().is_some()) else { return Ok(()) };
        let histogram = Arc::new(count.result.wait().clone()?);
        self.entries.retain(|entry| entry.before != count.before);
        self.keep(Entry { before: count.before.clone(), histogram, estimated_from: None });
        self.exact_counts += 1;
        Ok(())
    }

    /// Estimates go first, as exact counts are dear. A stack may need any number at once.
    fn keep(&mut self, entry: Entry) {
        if self.entries.len() >= MOST_KEPT {
            let is_spare = |kept: &Entry| !entry.before.starts_with(&kept.before);
            let estimate =
                self.entries.iter().position(|kept| is_spare(kept) && kept.estimated_from.is_some());
            if let Some(index) = estimate.or_else(|| self.entries.iter().position(is_spare)) {
                self.entries.remove(index);
            }
        }
        self.entries.push(entry);
    }
}

fn estimate(
    document: &Document,
    before: &[Step],
    chain: impl Fn(u32) -> Result<Chain>,
    device: &Arc<Device>,
    control: &Arc<Control>,
) -> Result<Histogram> {
    let size = document.size_after(before);
    let zoom = (ESTIMATE_AREA as f64 / 4.0 / size.area() as f64).sqrt().min(1.0);
    let level = source_level(document, chain(document.top_level())?.to_source(), zoom);
    let sheet = LevelPipeline::new(chain(level)?, level, Depth::F32);
    let mut histogram = Histogram::new(sheet.shape().layout.colours);
    sheet.for_each_loaded_run(document, device, control, |run| histogram.add(sheet.shape().layout, run))?;
    Ok(histogram)
}
