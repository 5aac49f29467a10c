//! A document and its steps, checked and measured, ready to be lowered for any level.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::analyses::{Analyses, AnalysisKey};
use super::device::Device;
use super::document::Document;
use super::input_cache::InputCache;
use super::level_pipeline::{LevelPipeline, RenderContext, source_level};
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::base::mapping::Mapping;
use crate::filters::{
    Analyst, Answer, Chain, Levels, Needs, Note, PictureFile, Position, Query, Spot, StandIn, Step, heal,
};
use crate::job;
use crate::raster::{Depth, Layout, Pixels, Shape};
use crate::retouch::Retoucher;

/// What a mask's file may keep in memory.
const SIDE_PICTURE_MEMORY: usize = 16 << 20;
/// An eyedropper averages a square of screen pixels that reaches this far, to even out grain.
const PICK_RADIUS: usize = 2;

/// A spot's source is looked for on the coarsest level on which it has this radius.
const SEARCH_RADIUS: f64 = 16.0;

/// Which of the steps take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Show {
    Result,
    /// The original, framed as the result is.
    Before,
    /// The result without the geometry from this step on.
    Uncropped(usize),
    /// The colours as they reach this step, on the whole uncut picture.
    Reaching(usize),
    /// The same, framed as the result is.
    Input(usize),
    /// This step's mask in grey, framed as the result is.
    Mask(usize),
    /// The same of what this step finds.
    Marks(usize),
}

impl Show {
    fn includes(self, index: usize, step: &Step) -> bool {
        let is_geometry = step.filter.effect.moves_pixels();
        match self {
            Self::Result => true,
            Self::Before => is_geometry,
            Self::Uncropped(from) => index < from || !is_geometry,
            Self::Reaching(until) => index < until && !is_geometry,
            Self::Input(until) | Self::Mask(until) | Self::Marks(until) => index < until || is_geometry,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Look {
    pub steps: Vec<Step>,
    pub show: Show,
}

/// What became of one step.
#[derive(Clone, Default)]
pub(crate) struct StepFacts {
    /// Why the preview leaves it out. An export would fail on it.
    pub problem: Option<Error>,
    /// For a step that measures: itself, with what it measured written in where it has room.
    pub measured: Option<Step>,
    /// The measurement will be replaced by an exact one.
    pub is_estimate: bool,
    pub note: Option<Note>,
    answers: Vec<Known>,
}

/// A query that a step asked, and what it was told.
#[derive(Clone)]
struct Known {
    query: Query,
    answer: Answer,
    is_exact: bool,
}

pub(crate) struct Scene {
    pub document: Arc<Document>,
    pub look: Look,
    /// One for each step.
    pub facts: Vec<StepFacts>,
    /// Of the picture as it is shown, at full size and in the source's depth.
    pub shape: Shape,
    /// From the picture as it is shown to the upright source, on which shapes and spots are placed.
    pub to_upright: Mapping,
    pub(super) to_source: Mapping,
    /// How many pixels of the source one of the picture spans.
    pub(super) pixel: f64,
    pub(super) device: Arc<Device>,
}

/// Steps whose queries have been answered, and so can be lowered for any level without waiting.
#[derive(Clone, Copy)]
struct Settled<'a> {
    context: RenderContext<'a>,
    steps: &'a [Step],
    /// It may be shorter than `steps`, whose rest is then left out.
    facts: &'a [StepFacts],
}

impl Settled<'_> {
    /// Unless it is to be `exact`, an enlargement is left to the screen.
    fn chain(self, show: Show, level: u32, exact: bool) -> Result<Chain> {
        let mut chain = self.context.document.chain(level);
        if !exact {
            chain.approximate();
        }
        let lower = |chain: &mut Chain, range: Range<usize>| {
            let steps =
                self.working().filter(|&(index, step)| range.contains(&index) && show.includes(index, step));
            job::lower_each(chain, steps, &self, |_, outcome| outcome.map(|_| ()))
        };
        let mut lowered = 0;
        if let Show::Mask(index) | Show::Marks(index) = show {
            lower(&mut chain, 0..index)?;
            self.steps[index].lower_overlay(index, &mut chain, &self, show == Show::Marks(index))?;
            lowered = index;
        }
        lower(&mut chain, lowered..self.steps.len())?;
        Ok(chain)
    }

    /// The steps that have an effect, with their indices.
    fn working(&self) -> impl Iterator<Item = (usize, &Step)> {
        let steps = self.steps.iter().enumerate().zip(self.facts);
        steps.filter(|((_, step), facts)| step.enabled && facts.problem.is_none()).map(|(step, _)| step)
    }

    /// A query about the picture after all these steps.
    fn question(self, query: &Query) -> AnalysisKey {
        AnalysisKey { before: self.working().map(|(_, step)| step.clone()).collect(), query: query.clone() }
    }
}

impl Analyst for Settled<'_> {
    fn answer(&self, step: usize, query: &Query, _: &Chain) -> Result<Answer> {
        let answers = &self.facts[step].answers;
        let known = answers.iter().find(|known| known.query == *query);
        known
            .map(|known| known.answer.clone())
            .ok_or_else(|| Error::new(Kind::Unsuitable, "this step cannot be shown here"))
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        file.levels(|path| job::read_side_picture(path, SIDE_PICTURE_MEMORY, &self.context.workspace()))
    }

    fn retoucher(&self, input: &Chain, needs: Needs) -> Result<Option<Arc<Retoucher>>> {
        self.context.document.retoucher(input, matches!(needs, Needs::PictureAndInfrared))
    }
}

/// Answers queries while the steps are lowered for the first time, and notes what becomes of each.
struct Resolver<'a> {
    context: RenderContext<'a>,
    steps: &'a [Step],
    analyses: RefCell<&'a mut Analyses>,
    /// For the steps so far, and for the one that is being lowered.
    facts: RefCell<Vec<StepFacts>>,
    answers: RefCell<Vec<Known>>,
}

impl Resolver<'_> {
    fn note(&self, outcome: Result<Option<Step>>) {
        let answers = self.answers.take();
        let is_estimate = outcome.is_ok() && answers.iter().any(|known| !known.is_exact);
        let (measured, problem) = match outcome {
            Ok(measured) => (measured, None),
            Err(error) => (None, Some(error)),
        };
        self.facts.borrow_mut().push(StepFacts { problem, measured, is_estimate, note: None, answers });
    }
}

impl Analyst for Resolver<'_> {
    fn answer(&self, _: usize, query: &Query, _: &Chain) -> Result<Answer> {
        let before = Settled { context: self.context, steps: self.steps, facts: &self.facts.borrow() };
        let lower = |level, exact| before.chain(Show::Result, level, exact);
        let (answer, is_exact) =
            self.analyses.borrow_mut().get(before.question(query), lower, &self.context)?;
        self.answers.borrow_mut().push(Known { query: query.clone(), answer: answer.clone(), is_exact });
        Ok(answer)
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        Settled { context: self.context, steps: &[], facts: &[] }.read(file)
    }

    fn retoucher(&self, input: &Chain, needs: Needs) -> Result<Option<Arc<Retoucher>>> {
        self.context.document.retoucher(input, matches!(needs, Needs::PictureAndInfrared))
    }
}

/// Gives the answers that it has, and blank ones for the rest.
impl Analyst for Scene {
    fn answer(&self, step: usize, query: &Query, input: &Chain) -> Result<Answer> {
        let known =
            self.facts.get(step).and_then(|facts| facts.answers.iter().find(|known| known.query == *query));
        known.map_or_else(|| StandIn.answer(step, query, input), |known| Ok(known.answer.clone()))
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        StandIn.read(file)
    }

    fn retoucher(&self, _: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        Ok(None)
    }
}

impl Scene {
    pub(super) fn resolve(
        document: Arc<Document>,
        look: Look,
        device: Arc<Device>,
        analyses: &mut Analyses,
        control: &Arc<Control>,
    ) -> Result<Self> {
        let context = RenderContext { document: &document, device: &device, control };
        let resolver = Resolver {
            context,
            steps: &look.steps,
            analyses: RefCell::new(analyses),
            facts: RefCell::default(),
            answers: RefCell::default(),
        };
        let coarsest = document.top_level();
        let mut chain = document.chain(coarsest);
        job::lower_each(&mut chain, look.steps.iter().enumerate(), &resolver, |_, outcome| {
            resolver.note(outcome);
            Ok(())
        })?;
        let mut facts = resolver.facts.into_inner();
        for (step, note) in chain.notes.drain(..) {
            facts[step].note = Some(note);
        }
        if look.show != Show::Result {
            chain =
                Settled { context, steps: &look.steps, facts: &facts }.chain(look.show, coarsest, false)?;
        }
        let shape = Shape {
            size: chain.size(),
            layout: chain.layout().with_depth(document.picture.shape.layout.depth),
        };
        Ok(Self {
            document,
            look,
            facts,
            shape,
            to_upright: chain.to_upright(),
            to_source: chain.to_source(),
            pixel: chain.source_pixel(),
            device,
        })
    }

    /// Starts the exact analysis for the first query that has only an estimate.
    pub(super) fn make_exact(&self, analyses: &mut Analyses, control: &Arc<Control>) -> Result<()> {
        for (index, facts) in self.facts.iter().enumerate().filter(|(_, facts)| facts.is_estimate) {
            if let Some(known) = facts.answers.iter().find(|known| !known.is_exact) {
                let before = Settled { facts: &self.facts[..index], ..self.settled(control) };
                analyses.answer_exactly(
                    before.question(&known.query),
                    before.chain(Show::Result, 0, true)?,
                    &before.context,
                );
                return Ok(());
            }
        }
        analyses.stop();
        Ok(())
    }

    /// See [`Document::size_after`]. Steps that measure go by what those in their places found here.
    pub fn size_after<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Size {
        self.document.size_by(steps, self)
    }

    /// The samples of one pixel of the picture as shown, exactly as an export would store them.
    pub fn pixel_at(&self, [x, y]: [usize; 2]) -> Result<Option<Vec<f32>>> {
        let depth = self.shape.layout.depth;
        let pipeline = LevelPipeline::new(&mut self.chain(self.look.show, 0, true)?, 0, depth, None);
        let pixel = self.render_if_loaded(&pipeline, Rect::new(x, y, 1, 1))?;
        Ok(pixel.map(|pixel| pixel.unit_samples().iter().map(|sample| sample * depth.white()).collect()))
    }

    /// The colour that reaches a step at a point of the picture as it is shown at `zoom`.
    pub fn colour_reaching(&self, step: usize, point: [f64; 2], zoom: f64) -> Result<[f64; 3]> {
        let level = source_level(&self.document, self.pixel, zoom);
        let mut chain = self.chain(Show::Reaching(step), level, false)?;
        let uncut = self.to_source.then(chain.to_source().inverse());
        let [x, y] = uncut.apply(point).map(|position| position as usize >> level);
        let pipeline = LevelPipeline::new(&mut chain, level, Depth::F32, None);
        let patch = self.render_if_loaded(&pipeline, Rect::new(x, y, 1, 1).widened(PICK_RADIUS))?;
        let patch = patch
            .ok_or_else(|| Error::new(Kind::Unsuitable, "that part of the picture has not loaded yet"))?;
        let (samples, Layout { colours, .. }) = (patch.unit_samples(), patch.shape.layout);
        Ok([0, 1, 2].map(|channel| {
            let values = samples.iter().skip(channel % colours).step_by(patch.shape.layout.channels());
            let mean = values.map(|&value| f64::from(value)).sum::<f64>() / patch.shape.size.area() as f64;
            (mean.clamp(0.0, 1.0) * 1e5).round() / 1e5
        }))
    }

    /// A source for a spot of the step at this index, or `None` while the picture loads. See
    /// [`heal::find_source`].
    pub fn source_for(&self, step: usize, spot: &Spot) -> Result<Option<Position>> {
        let radius = spot.value(&heal::RADIUS).in_pixels(self.document.picture.shape.size);
        let level = ((radius / SEARCH_RADIUS).log2().max(0.0) as u32).min(self.document.top_level());
        let control = Control::urgent();
        let before = Settled { facts: &self.facts[..step.min(self.facts.len())], ..self.settled(&control) };
        let input = before.chain(Show::Result, level, false)?;
        let retoucher = self.document.retoucher(&input, false)?;
        retoucher.map(|retoucher| heal::find_source(spot, &input, &retoucher, &control)).transpose()
    }

    /// Unless it is to be `exact`, an enlargement is left to the screen.
    pub(super) fn chain(&self, show: Show, level: u32, exact: bool) -> Result<Chain> {
        self.settled(&Control::urgent()).chain(show, level, exact)
    }

    pub(super) fn context<'a>(&'a self, control: &'a Arc<Control>) -> RenderContext<'a> {
        RenderContext { document: &self.document, device: &self.device, control }
    }

    fn settled<'a>(&'a self, control: &'a Arc<Control>) -> Settled<'a> {
        Settled { context: self.context(control), steps: &self.look.steps, facts: &self.facts }
    }

    fn render_if_loaded(&self, pipeline: &LevelPipeline, rect: Rect) -> Result<Option<Pixels>> {
        let rect = rect.intersection(pipeline.shape().size.rect());
        if rect.area() == 0 || !pipeline.loaded(&self.document).has_all(rect) {
            return Ok(None);
        }
        pipeline.render(rect, &self.context(&Control::urgent()), &mut InputCache::default()).map(Some)
    }
}
