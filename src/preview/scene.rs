//! A document and its steps, checked and measured, ready to be lowered for any level.

use std::sync::Arc;

use super::device::Device;
use super::document::Document;
use super::level_pipeline::{LevelPipeline, source_level};
use super::measure::Measurements;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Affine, Rect};
use crate::colour::Profile;
use crate::filters::{Chain, Step};
use crate::raster::{Depth, Histogram, Layout, Pixels, Sample, Shape, with_sample};

/// An eyedropper averages a square of screen pixels that reaches this far, to even out grain.
const PICK_RADIUS: usize = 2;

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
}

impl Show {
    fn includes(self, index: usize, step: &Step) -> bool {
        let is_geometry = step.filter.effect.moves_pixels();
        match self {
            Self::Result => true,
            Self::Before => is_geometry,
            Self::Uncropped(from) => index < from || !is_geometry,
            Self::Reaching(until) => index < until && !is_geometry,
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
    histogram: Option<Arc<Histogram>>,
}

pub(crate) struct Scene {
    pub document: Arc<Document>,
    pub look: Look,
    /// One for each step.
    pub facts: Vec<StepFacts>,
    /// Of the picture as it is shown, at full size and in the source's depth.
    pub shape: Shape,
    pub(super) to_source: Affine,
    pub(super) device: Arc<Device>,
}

impl Scene {
    pub(super) fn resolve(
        document: Arc<Document>,
        look: Look,
        device: Arc<Device>,
        measurements: &mut Measurements,
        control: &Arc<Control>,
    ) -> Result<Self> {
        let shape = document.picture.shape;
        let mut scene =
            Self { document, look, facts: Vec::new(), shape, to_source: Affine::IDENTITY, device };
        let coarsest = scene.document.top_level();
        let mut chain = scene.document.chain(coarsest);
        for step in &scene.look.steps {
            let mut facts = StepFacts::default();
            if step.needs_histogram() {
                let before = scene.working_steps(scene.facts.len());
                let lower = |level| scene.chain(Show::Result, level, false);
                let (histogram, is_exact) =
                    measurements.get(&scene.document, &before, lower, &scene.device, control)?;
                facts.measured = step.measured(&histogram, &chain).ok();
                (facts.histogram, facts.is_estimate) = (Some(histogram), !is_exact);
            }
            let mut next = chain.clone();
            match step.lower(&mut next, facts.histogram.as_deref()) {
                Ok(()) => chain = next,
                Err(error) => facts.problem = Some(error),
            }
            scene.facts.push(facts);
        }
        if scene.look.show != Show::Result {
            chain = scene.chain(scene.look.show, coarsest, false)?;
        }
        scene.shape = Shape { size: chain.size(), layout: chain.layout().with_depth(shape.layout.depth) };
        scene.to_source = chain.to_source();
        Ok(scene)
    }

    /// Starts the exact count for the first step that has only an estimate.
    pub(super) fn refine(&self, measurements: &mut Measurements) -> Result<()> {
        let Some(index) = self.facts.iter().position(|facts| facts.is_estimate) else {
            measurements.stop_counting();
            return Ok(());
        };
        let chain = self.lower(self.document.chain(0), |at, _| at < index)?;
        measurements.count_exactly(&self.document, self.working_steps(index), chain, &self.device);
        Ok(())
    }

    /// The samples of one pixel of the picture as shown, exactly as an export would store them.
    pub fn pixel_at(&self, [x, y]: [usize; 2]) -> Result<Option<Vec<f32>>> {
        let sheet = LevelPipeline::new(self.chain(self.look.show, 0, true)?, 0, self.shape.layout.depth);
        let pixel = self.render_if_loaded(&sheet, Rect::new(x, y, 1, 1))?;
        let white = self.shape.layout.depth.white();
        Ok(pixel.map(|pixel| unit_samples(&pixel).iter().map(|sample| sample * white).collect()))
    }

    /// The colour that reaches a step at a point of the picture as it is shown at `zoom`.
    pub fn colour_reaching(&self, step: usize, point: [f64; 2], zoom: f64) -> Result<[f64; 3]> {
        let level = source_level(&self.document, self.to_source, zoom);
        let as_stored = Chain::new(self.document.picture.shape, self.document.profile.clone(), level);
        let chain = self.lower(as_stored, |index, each| Show::Reaching(step).includes(index, each))?;
        let [x, y] = self.to_source.apply(point).map(|position| position as usize >> level);
        let around = |centre: usize| centre.saturating_sub(PICK_RADIUS)..centre + PICK_RADIUS + 1;
        let sheet = LevelPipeline::new(chain, level, Depth::F32);
        let patch = self.render_if_loaded(&sheet, Rect::spanning(around(x), around(y)))?;
        let patch = patch.ok_or_else(|| Error::failed("that part of the picture has not loaded yet"))?;
        let (samples, Layout { colours, .. }) = (unit_samples(&patch), patch.shape.layout);
        Ok([0, 1, 2].map(|channel| {
            let values = samples.iter().skip(channel % colours).step_by(patch.shape.layout.channels());
            let mean = values.map(|&value| f64::from(value)).sum::<f64>() / patch.shape.size.area() as f64;
            (mean.clamp(0.0, 1.0) * 1e5).round() / 1e5
        }))
    }

    /// What goes to the screen: 8 bits in sRGB.
    pub(super) fn display_sheet(&self, show: Show, level: u32, exact: bool) -> Result<LevelPipeline> {
        let mut chain = self.chain(show, level, exact)?;
        if chain.profile().is_some() {
            // A profile that cannot be converted from is no reason to show nothing.
            chain.convert_profile(&Profile::srgb()).ok();
        }
        Ok(LevelPipeline::new(chain, level, Depth::U8))
    }

    /// Unless it is to be `exact`, an enlargement is left to the screen.
    pub(super) fn chain(&self, show: Show, level: u32, exact: bool) -> Result<Chain> {
        let mut chain = self.document.chain(level);
        if !exact {
            chain.approximate();
        }
        self.lower(chain, |index, step| show.includes(index, step))
    }

    fn lower(&self, mut chain: Chain, includes: impl Fn(usize, &Step) -> bool) -> Result<Chain> {
        for (index, (step, facts)) in self.look.steps.iter().zip(&self.facts).enumerate() {
            if facts.problem.is_none() && includes(index, step) {
                step.lower(&mut chain, facts.histogram.as_deref())?;
            }
        }
        Ok(chain)
    }

    /// Those of the first `count` steps that have an effect.
    fn working_steps(&self, count: usize) -> Vec<Step> {
        let steps = self.look.steps.iter().zip(&self.facts).take(count);
        steps
            .filter(|(step, facts)| step.enabled && facts.problem.is_none())
            .map(|(step, _)| step.clone())
            .collect()
    }

    fn render_if_loaded(&self, sheet: &LevelPipeline, rect: Rect) -> Result<Option<Pixels>> {
        let rect = rect.intersection(sheet.shape().size.rect());
        if rect.area() == 0 || !sheet.loaded(&self.document).has_all(rect) {
            return Ok(None);
        }
        sheet.render(rect, &self.document, &self.device, &Control::urgent()).map(Some)
    }
}

fn unit_samples(pixels: &Pixels) -> Vec<f32> {
    with_sample!(pixels.shape.layout.depth, S => {
        bytemuck::cast_slice::<u8, S>(&pixels.bytes).iter().map(|sample| sample.to_unit()).collect()
    })
}
