//! Answers to the steps' queries, for one document.
//!
//! A small level gives an estimate at once. The exact answer, which an export would get, follows
//! from a thread of its own.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::input_cache::InputCache;
use super::level_pipeline::{LevelPipeline, RenderContext, source_level};
use crate::base::control::Control;
use crate::base::error::{Result, contain_panic};
use crate::filters::{Answer, Chain, Guide, Query, Step, measure_noise};
use crate::job;
use crate::raster::{Depth, Histogram, Input};
use crate::system::Workspace;

/// The most pixels that an estimated histogram counts.
const ESTIMATE_AREA: usize = 500_000;
/// While a slider moves, each exact analysis would be cancelled before it got anywhere.
const EXACT_DELAY: Duration = Duration::from_millis(200);
const MOST_KEPT: usize = 16;

/// All that an answer depends on.
#[derive(Clone, PartialEq)]
pub(super) struct AnalysisKey {
    /// The steps that the picture has been through.
    pub before: Vec<Step>,
    pub query: Query,
}

struct Entry {
    question: AnalysisKey,
    answer: Answer,
    /// For an estimate, what it was made from.
    estimated_from: Option<Basis>,
}

/// An estimate is made again when this changes.
#[derive(Clone, Copy, PartialEq)]
struct Basis {
    /// It rises each time that the loaded part doubles.
    loaded: u32,
    exact_answers: usize,
}

/// An exact analysis under way. Dropping it stops it.
struct Running {
    question: AnalysisKey,
    control: Arc<Control>,
    result: Arc<OnceLock<Result<Answer>>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

#[derive(Default)]
pub(super) struct Analyses {
    /// The most recently used comes last.
    entries: Vec<Entry>,
    exact_answers: usize,
    running: Option<Running>,
}

impl Analyses {
    /// The answer, and whether it is exact. `lower` gives the picture in question at a level,
    /// and is told whether that must be exact.
    pub fn get(
        &mut self,
        question: AnalysisKey,
        lower: impl Fn(u32, bool) -> Result<Chain>,
        context: &RenderContext,
    ) -> Result<(Answer, bool)> {
        let document = context.document;
        let loaded = if document.whole().is_some() { u32::MAX } else { (document.rows_ready(1) + 1).ilog2() };
        let basis = Basis { loaded, exact_answers: self.exact_answers };
        let found = self.entries.iter().position(|entry| entry.question == question);
        let entry = match found.map(|index| self.entries.remove(index)) {
            Some(entry) if entry.estimated_from.is_none_or(|earlier| earlier == basis) => entry,
            _ => Entry {
                answer: estimate(&question.query, lower, context)?,
                question,
                estimated_from: Some(basis),
            },
        };
        let answer = (entry.answer.clone(), entry.estimated_from.is_none());
        self.keep(entry);
        Ok(answer)
    }

    /// Sees to it that the exact answer is being worked out. `input` is the picture at full size.
    pub fn answer_exactly(&mut self, question: AnalysisKey, input: Chain, context: &RenderContext) {
        let Some(source) = context.document.whole() else { return };
        if self.running.as_ref().is_some_and(|running| running.question == question) {
            return;
        }
        let query = question.query.clone();
        let running = Running { question, control: Control::new(), result: Arc::default() };
        let workspace = Workspace { control: running.control.clone(), ..context.workspace() };
        let (device, result) = (context.device.clone(), running.result.clone());
        std::thread::spawn(move || {
            std::thread::sleep(EXACT_DELAY);
            let answer = || {
                workspace.control.check()?;
                device
                    .run(|engine| job::answer(&query, input, Input::Random(source), engine, &workspace, 1.0))
            };
            result.get_or_init(|| contain_panic(answer));
        });
        self.running = Some(running);
    }

    pub fn stop(&mut self) {
        self.running = None;
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.result.get().is_some())
    }

    /// Takes in an exact analysis that has ended.
    pub fn collect(&mut self) -> Result<()> {
        let Some(ended) = self.running.take_if(|running| running.result.get().is_some()) else {
            return Ok(());
        };
        let answer = ended.result.wait().clone()?;
        self.entries.retain(|entry| entry.question != ended.question);
        self.keep(Entry { question: ended.question.clone(), answer, estimated_from: None });
        self.exact_answers += 1;
        Ok(())
    }

    /// Estimates are given up first, as exact answers are dear. Those that `entry` builds on stay,
    /// so a stack may have any number at once.
    fn keep(&mut self, entry: Entry) {
        if self.entries.len() >= MOST_KEPT {
            let is_spare = |kept: &Entry| !entry.question.before.starts_with(&kept.question.before);
            let estimate =
                self.entries.iter().position(|kept| is_spare(kept) && kept.estimated_from.is_some());
            if let Some(index) = estimate.or_else(|| self.entries.iter().position(is_spare)) {
                self.entries.remove(index);
            }
        }
        self.entries.push(entry);
    }
}

/// Answers from the coarsest level that will do, and from as much of it as has loaded.
fn estimate(
    query: &Query,
    lower: impl Fn(u32, bool) -> Result<Chain>,
    context: &RenderContext,
) -> Result<Answer> {
    let coarsest = lower(context.document.top_level(), false)?;
    let size = coarsest.size();
    let level_for = |zoom: f64| source_level(context.document, coarsest.source_pixel(), zoom.min(1.0));
    match *query {
        Query::Histogram => {
            let level = level_for((ESTIMATE_AREA as f64 / 4.0 / size.area() as f64).sqrt());
            let pipeline = LevelPipeline::new(&mut lower(level, false)?, level, Depth::F32, None);
            let layout = pipeline.shape().layout;
            let mut histogram = Histogram::new(layout);
            pipeline
                .for_each_loaded_run(context, &mut InputCache::default(), |run| histogram.add(layout, run))?;
            Ok(Answer::Histogram(Arc::new(histogram)))
        }
        Query::Guide { longest_side } => {
            let level = level_for(longest_side as f64 / size.width.max(size.height) as f64);
            let guide = Guide::of(lower(level, false)?, longest_side, |small| {
                LevelPipeline::new(small, level, Depth::F32, None).render(
                    small.working_size().rect(),
                    context,
                    &mut InputCache::default(),
                )
            });
            Ok(Answer::Guide(Arc::new(guide?)))
        }
        Query::Noise => {
            let mut input = lower(0, true)?;
            let pipeline = LevelPipeline::new(&mut input, 0, Depth::F32, None);
            Ok(Answer::Noise(Arc::new(measure_noise(&input, |rect| {
                pipeline.render(rect, context, &mut InputCache::default())
            })?)))
        }
    }
}
