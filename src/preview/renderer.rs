//! Turns one request into frames: a draft first where the real thing would keep the user waiting.

use std::sync::Arc;
use std::time::Instant;

use super::analyses::Analyses;
use super::device::Device;
use super::display_histogram::DisplayHistogram;
use super::frame::{Frame, Overlay, Pane, Request, Route, TILE, Textures};
use super::level_pipeline::{LevelPipeline, RenderContext, source_level};
use super::painter::{Layer, Painter};
use super::scene::{Scene, Show};
use super::tile_cache::{Finish, Key, TileCache};
use crate::backend::{Cpu, Tint};
use crate::base::control::{Control, Urgency};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::Depth;

/// The overview's longer side is between this and twice this.
const OVERVIEW_SIDE: f64 = 224.0;
/// From this zoom on, pixels are shown as squares.
const SHARP_ZOOM: f64 = 2.0;
/// What should take longer than this, in seconds, gets a draft first.
const PATIENCE: f64 = 0.035;
/// From 100% on it is longer, as a draft cannot show the fine detail that is being judged.
const CLOSE_PATIENCE: f64 = 0.045;
/// What should take longer than this no longer holds up an export.
const SLOW: f64 = 2.0;
/// A draft is at most this many levels coarser than the zoom calls for.
const COARSEST_DRAFT: u32 = 2;
/// Slow work is shown in bands of about this many seconds.
const BAND_SECONDS: f64 = 0.5;

type SharedHistogram = Arc<DisplayHistogram>;
type ShowSoFar<'a, T> = &'a dyn Fn(&TileCache<T>, Route);
type Counted = (LevelPipeline, SharedHistogram);

/// One picture on the canvas: the result, the original beside it, or an overlay.
struct PanePlan {
    overview: Key,
    draft: Option<Key>,
    sharp: Key,
    /// What the sharp tiles should take.
    seconds: f64,
}

/// A draft may not be cancelled by a newer request: while a slider moves there always is one.
#[derive(Clone)]
pub(super) struct Controls {
    pub draft: Arc<Control>,
    pub sharp: Arc<Control>,
}

pub(super) struct Renderer<T> {
    cache: TileCache<T>,
    pub analyses: Analyses,
    painter: Painter<T>,
    /// The index of the step that was changed last.
    step_in_hand: usize,
    last: Option<Arc<Request>>,
    /// Those of the last frame, each with what it counted.
    histograms: Vec<Counted>,
    /// Seconds for each unit of [`LevelPipeline::cost`], as lately measured.
    pace: f64,
}

impl<T: Send + Sync> Renderer<T> {
    pub fn new(textures: Box<dyn Textures<T>>) -> Self {
        Self {
            cache: TileCache::new(),
            analyses: Analyses::default(),
            painter: Painter::new(textures),
            step_in_hand: 0,
            last: None,
            histograms: Vec::new(),
            pace: 1.0 / Cpu::COST_A_SECOND,
        }
    }

    /// Lets go of the document.
    pub fn forget(&mut self) {
        self.cache.clear();
        self.analyses = Analyses::default();
        self.painter.forget();
        self.last = None;
        self.histograms.clear();
    }

    pub fn render(
        &mut self,
        request: &Arc<Request>,
        controls: &Controls,
        publish: &dyn Fn(Frame<T>),
    ) -> Result<()> {
        let urgency = Urgency::begin();
        self.follow(request);
        self.painter.prepare(&request.device);
        self.analyses.collect()?;
        request.document.check_readable()?;
        let is_loading = request.document.outcome().is_none();
        let (document, device) = (request.document.clone(), request.device.clone());
        let scene =
            Scene::resolve(document, request.look.clone(), device, &mut self.analyses, &controls.draft)?;
        let scene = Arc::new(scene);
        let size = scene.shape.size;
        let (visible, zoom) = (request.viewport.visible(size), request.viewport.place(size).zoom);

        let pictures = std::iter::once(request.look.show).chain(request.compare.then_some(Show::Before));
        let overlays = request.overlays.iter().filter_map(|&overlay| match overlay {
            Overlay::Mask(step) | Overlay::Marks(step) if scene.facts[step].problem.is_some() => None,
            Overlay::Mask(step) => Some((Show::Mask(step), Tint::Mask)),
            Overlay::Marks(step) => Some((Show::Marks(step), Tint::Marks)),
            Overlay::Clipping => Some((request.look.show, Tint::Clipping)),
            Overlay::Gamut => Some((request.look.show, Tint::Gamut)),
        });
        let shown = pictures.map(|show| (show, Tint::None)).chain(overlays);
        let panes = shown.map(|shown| self.plan(&scene, shown, visible, zoom)).collect::<Result<Vec<_>>>()?;
        let (pictures, overlays) = panes.split_at(1 + usize::from(request.compare));
        let is_slow = panes.iter().any(|pane| pane.seconds > SLOW);
        let (histogram, input_histograms) = self.histograms(&scene, &controls.draft)?;
        let show = |cache: &TileCache<T>, route: Route, is_sharp: bool| {
            let mut layers = pictures.iter().map(|pane| {
                let draft = pane.draft.filter(|_| !is_sharp);
                Pane {
                    overview: cache.tiles(pane.overview).collect(),
                    detail: draft.into_iter().chain([pane.sharp]).flat_map(|key| cache.tiles(key)).collect(),
                    covered: visible,
                }
            });
            let (after, before) = (layers.next().expect("the result has a pane"), layers.next());
            // A draft would show through the sharp tiles of an overlay, so it has the one or the other.
            let overlays = overlays
                .iter()
                .flat_map(|pane| cache.tiles(pane.draft.filter(|_| !is_sharp).unwrap_or(pane.sharp)));
            let (request, scene, histogram) = (request.clone(), scene.clone(), histogram.clone());
            publish(Frame {
                request,
                scene,
                after,
                before,
                overlays: overlays.collect(),
                histogram,
                input_histograms: input_histograms.clone(),
                is_sharp,
                is_slow: is_slow && !is_sharp,
                is_loading,
                route,
            });
        };

        for pane in &panes {
            self.fill(&scene, pane.overview, size.rect(), &controls.draft, None)?;
            self.fill(&scene, pane.draft.unwrap_or(pane.sharp), visible, &controls.draft, None)?;
        }
        if is_slow {
            drop(urgency);
        }
        for pane in panes.iter().filter(|pane| pane.draft.is_some()) {
            self.fill(
                &scene,
                pane.sharp,
                visible,
                &controls.sharp,
                Some(&|cache, route| show(cache, route, false)),
            )?;
        }
        scene.make_exact(&mut self.analyses, &controls.draft)?;
        show(&self.cache, self.painter.route(&request.device), true);
        Ok(())
    }

    /// Drops what the last request left that this one cannot use, and notes the step in hand.
    fn follow(&mut self, request: &Arc<Request>) {
        let steps = &request.look.steps;
        match self.last.take().filter(|last| Arc::ptr_eq(&last.document, &request.document)) {
            None => {
                self.forget();
                self.step_in_hand = steps.len().saturating_sub(1);
            }
            Some(last) => {
                if !Arc::ptr_eq(&last.device, &request.device) {
                    self.cache.clear();
                    self.painter.forget();
                }
                self.cache.trim();
                if last.look.steps != *steps {
                    let unchanged =
                        last.look.steps.iter().zip(steps).take_while(|(old, new)| old == new).count();
                    // Of several new steps, as from a recipe, the last is the likeliest to be edited.
                    let is_added_to = unchanged == last.look.steps.len();
                    self.step_in_hand = if is_added_to { steps.len() - 1 } else { unchanged };
                }
            }
        }
        self.last = Some(request.clone());
    }

    /// The tiles of what goes to the screen: 8 bits for the monitor of the request in hand.
    fn display_key(
        &mut self,
        scene: &Scene,
        (show, tint): (Show, Tint),
        level: u32,
        exact: bool,
        sharp: bool,
    ) -> Result<Key> {
        let mut chain = scene.chain(show, level, exact)?;
        if tint == Tint::None {
            chain.convert_for_display(self.last.as_ref().and_then(|request| request.monitor.as_ref()));
        } else if tint == Tint::Gamut {
            chain.mark_out_of_gamut();
        }
        Ok(self.cache.key(
            LevelPipeline::new(&mut chain, level, Depth::U8, Some(self.step_in_hand)),
            Finish { tint, sharp },
        ))
    }

    /// Chooses the levels for one picture.
    fn plan(&mut self, scene: &Scene, shown: (Show, Tint), visible: Rect, zoom: f64) -> Result<PanePlan> {
        let level_for = |zoom| source_level(&scene.document, scene.pixel, zoom);
        let overview_level = level_for(overview_zoom(scene.shape.size));
        let overview = self.display_key(scene, shown, overview_level, false, false)?;
        // From 100% on, the preview is the export, even where a resize would allow a smaller level.
        let exact = zoom >= 1.0;
        let level = if exact { 0 } else { level_for(zoom) };
        let sharp = self.display_key(scene, shown, level, exact, zoom >= SHARP_ZOOM)?;

        let seconds = self.seconds_for(scene, sharp, visible);
        let patience = if exact { CLOSE_PATIENCE } else { PATIENCE };
        if seconds <= patience {
            return Ok(PanePlan { overview, draft: None, sharp, seconds });
        }
        // Each level has a quarter of the pixels of the one before.
        let quick_enough = level + (seconds / PATIENCE).log(4.0).ceil() as u32;
        let coarsest = (level_for(zoom.min(1.0)) + COARSEST_DRAFT).min(scene.document.top_level());
        let draft = match quick_enough.min(coarsest) {
            // Nothing coarser exists, but slow work must still be open to cancelling.
            coarser if coarser <= level => overview,
            coarser => self.display_key(scene, shown, coarser, false, false)?,
        };
        Ok(PanePlan { overview, draft: Some(draft), sharp, seconds })
    }

    fn missing(&mut self, scene: &Scene, key: Key, full: Rect) -> Vec<Rect> {
        let pipeline = self.cache.pipeline(key);
        self.cache.missing(key, pipeline.covering(full), pipeline.loaded(&scene.document))
    }

    fn seconds_for(&mut self, scene: &Scene, key: Key, full: Rect) -> f64 {
        let pipeline = self.cache.pipeline(key);
        self.missing(scene, key, full)
            .iter()
            .map(|rect| self.painter.cost(&pipeline, *rect, &scene.document))
            .sum::<f64>()
            * self.pace
    }

    /// Renders what is missing of `full`, and calls `before_band` each time that it sets to work.
    fn fill(
        &mut self,
        scene: &Scene,
        key: Key,
        full: Rect,
        control: &Arc<Control>,
        before_band: Option<ShowSoFar<T>>,
    ) -> Result<()> {
        let pipeline = self.cache.pipeline(key);
        for rect in self.missing(scene, key, full) {
            for band in self.bands(scene, &pipeline, rect) {
                if let Some(show) = before_band {
                    show(&self.cache, self.painter.route(&scene.device));
                }
                control.check()?;
                let (started, loaded) = (Instant::now(), pipeline.loaded(&scene.document));
                let cost = self.painter.cost(&pipeline, band, &scene.document);
                let layer = Layer {
                    pipeline: &pipeline,
                    finish: self.cache.finish(key),
                    loaded,
                    context: scene.context(control),
                };
                self.cache.insert(key, self.painter.paint(layer, band)?, loaded);
                // Small jobs are mostly overhead, and say little about large ones.
                let weight = (band.area() as f64 / 2e6).min(0.5);
                self.pace += weight * (started.elapsed().as_secs_f64() / cost - self.pace);
            }
        }
        Ok(())
    }

    /// Splits slow work into bands that can be shown one by one, unless their halos would repeat
    /// most of it.
    fn bands(&self, scene: &Scene, pipeline: &LevelPipeline, rect: Rect) -> Vec<Rect> {
        let cost = |rect: Rect| self.painter.cost(pipeline, rect, &scene.document);
        let count = (cost(rect) * self.pace / BAND_SECONDS).ceil().max(1.0) as usize;
        let height = rect.height.div_ceil(count).next_multiple_of(TILE.height);
        let bands: Vec<Rect> = rect.tiles(Size::new(rect.width, height)).collect();
        if bands.len() > 1 && bands.iter().map(|&band| cost(band)).sum::<f64>() > 2.0 * cost(rect) {
            vec![rect]
        } else {
            bands
        }
    }

    /// The histogram of the picture, and those of [`Frame::input_histograms`].
    fn histograms(
        &mut self,
        scene: &Scene,
        control: &Arc<Control>,
    ) -> Result<(SharedHistogram, Vec<Option<SharedHistogram>>)> {
        let earlier = std::mem::take(&mut self.histograms);
        let mut count = |show| self.histogram(scene, show, &earlier, control);
        let of_picture = count(scene.look.show)?;
        let steps = scene.look.steps.iter().enumerate();
        let of_inputs = steps.map(|(index, step)| {
            step.filter
                .presentation
                .graph
                .filter(|graph| graph.has_histogram())
                .map(|_| count(Show::Input(index)))
                .transpose()
        });
        Ok((of_picture, of_inputs.collect::<Result<_>>()?))
    }

    /// That of the overview, in the picture's own colour space.
    fn histogram(
        &mut self,
        scene: &Scene,
        show: Show,
        earlier: &[Counted],
        control: &Arc<Control>,
    ) -> Result<SharedHistogram> {
        let level = source_level(&scene.document, scene.pixel, overview_zoom(scene.shape.size));
        let pipeline = LevelPipeline::new(
            &mut scene.chain(show, level, false)?,
            level,
            Depth::U8,
            Some(self.step_in_hand),
        );
        let is_whole = pipeline.loaded(&scene.document).rows.is_none();
        let histogram = match earlier.iter().find(|(counted, _)| *counted == pipeline) {
            Some((_, histogram)) => histogram.clone(),
            None => {
                let layout = pipeline.shape().layout;
                let mut histogram = DisplayHistogram::new(layout.colours);
                // The host must have these pixels, and no others need to come back from such a device.
                let device = if self.painter.reaches_the_screen() { &Device::cpu() } else { &scene.device };
                let context = RenderContext { device, ..scene.context(control) };
                pipeline.for_each_loaded_run(&context, &mut self.painter.inputs, |run| {
                    histogram.add(layout, run)
                })?;
                Arc::new(histogram)
            }
        };
        self.histograms.extend(is_whole.then(|| (pipeline, histogram.clone())));
        Ok(histogram)
    }
}

fn overview_zoom(size: Size) -> f64 {
    (OVERVIEW_SIDE / size.width.max(size.height) as f64).min(1.0)
}
