//! Turns one request into frames: a draft first where the real thing would keep the user waiting.

use std::sync::Arc;
use std::time::Instant;

use super::display_histogram::DisplayHistogram;
use super::frame::{Frame, Layer, Request};
use super::level_pipeline::{LevelPipeline, source_level};
use super::measure::Measurements;
use super::scene::{Scene, Show};
use super::tile_cache::{Key, TILE, TileCache, Upload};
use crate::backend::Cpu;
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
const CLOSE_PATIENCE: f64 = 0.1;
/// What should take longer than this no longer holds up an export.
const SLOW: f64 = 2.0;
/// A draft is at most this many levels coarser than the zoom calls for.
const COARSEST_DRAFT: u32 = 2;
/// Slow work is shown in bands of about this many seconds.
const BAND_SECONDS: f64 = 0.5;

/// One picture on the canvas: the result, or the original beside it.
struct Pane {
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
    pub measurements: Measurements,
    last: Option<Arc<Request>>,
    tones: Option<(LevelPipeline, Arc<DisplayHistogram>)>,
    /// Seconds for each unit of [`LevelPipeline::cost`], as lately measured.
    pace: f64,
}

impl<T: Send + Sync> Renderer<T> {
    pub fn new(upload: Upload<T>) -> Self {
        let cache = TileCache::new(upload);
        Self {
            cache,
            measurements: Measurements::default(),
            last: None,
            tones: None,
            pace: 1.0 / Cpu::COST_A_SECOND,
        }
    }

    /// Lets go of the document.
    pub fn forget(&mut self) {
        self.cache.clear();
        (self.measurements, self.last, self.tones) = Default::default();
    }

    pub fn render(
        &mut self,
        request: &Arc<Request>,
        controls: &Controls,
        publish: &dyn Fn(Frame<T>),
    ) -> Result<()> {
        let mut urgency = Some(Urgency::begin());
        match self.last.take() {
            Some(last) if !Arc::ptr_eq(&last.document, &request.document) => self.forget(),
            Some(last) if !Arc::ptr_eq(&last.device, &request.device) => self.cache.clear(),
            _ => self.cache.trim(),
        }
        self.last = Some(request.clone());
        self.measurements.collect()?;
        request.document.check_readable()?;
        let is_loading = request.document.outcome().is_none();
        let (document, device) = (request.document.clone(), request.device.clone());
        let scene =
            Scene::resolve(document, request.look.clone(), device, &mut self.measurements, &controls.draft)?;
        let scene = Arc::new(scene);
        let size = scene.shape.size;
        let (visible, zoom) = (request.viewport.visible(size), request.viewport.place(size).zoom);

        let shows = std::iter::once(request.look.show).chain(request.compare.then_some(Show::Before));
        let panes = shows.map(|show| self.plan(&scene, show, visible, zoom)).collect::<Result<Vec<_>>>()?;
        let is_slow = panes.iter().any(|pane| pane.seconds > SLOW);
        let tones = self.tones(&scene, &controls.draft)?;
        let show = |cache: &TileCache<T>, is_sharp: bool| {
            let mut layers = panes.iter().map(|pane| {
                let draft = pane.draft.filter(|_| !is_sharp);
                Layer {
                    overview: cache.tiles(pane.overview).collect(),
                    detail: draft.into_iter().chain([pane.sharp]).flat_map(|key| cache.tiles(key)).collect(),
                    covered: visible,
                }
            });
            let (after, before) = (layers.next().expect("the result has a pane"), layers.next());
            let (request, scene, tones) = (request.clone(), scene.clone(), tones.clone());
            publish(Frame {
                request,
                scene,
                after,
                before,
                tones,
                is_sharp,
                is_slow: is_slow && !is_sharp,
                is_loading,
            });
        };

        for pane in &panes {
            self.fill(&scene, pane.overview, size.rect(), &controls.draft, &|_| {})?;
            self.fill(&scene, pane.draft.unwrap_or(pane.sharp), visible, &controls.draft, &|_| {})?;
        }
        urgency.take_if(|_| is_slow);
        for pane in panes.iter().filter(|pane| pane.draft.is_some()) {
            self.fill(&scene, pane.sharp, visible, &controls.sharp, &|cache| show(cache, false))?;
        }
        scene.refine(&mut self.measurements)?;
        show(&self.cache, true);
        Ok(())
    }

    /// Chooses the levels for one picture.
    fn plan(&mut self, scene: &Scene, show: Show, visible: Rect, zoom: f64) -> Result<Pane> {
        let level_for = |zoom| source_level(&scene.document, scene.to_source, zoom);
        let mut key = |level, exact, sharp| {
            scene.display_sheet(show, level, exact).map(|sheet| self.cache.key(sheet, sharp))
        };
        let overview_level = level_for(overview_zoom(scene.shape.size));
        let overview = key(overview_level, false, false)?;
        // From 100% on, the preview is the export, even where a resize would allow a smaller level.
        let exact = zoom >= 1.0;
        let level = if exact { 0 } else { level_for(zoom) };
        let sharp = key(level, exact, zoom >= SHARP_ZOOM)?;

        let seconds = self.seconds_for(scene, sharp, visible);
        let patience = if exact { CLOSE_PATIENCE } else { PATIENCE };
        if seconds <= patience {
            return Ok(Pane { overview, draft: None, sharp, seconds });
        }
        // Each level has a quarter of the pixels of the one before.
        let quick_enough = level + (seconds / PATIENCE).log(4.0).ceil() as u32;
        let coarsest = (level_for(zoom.min(1.0)) + COARSEST_DRAFT).min(scene.document.top_level());
        let draft = match quick_enough.min(coarsest) {
            // Nothing coarser exists, but slow work must still be open to cancelling.
            coarser if coarser <= level => overview,
            coarser => self.cache.key(scene.display_sheet(show, coarser, false)?, false),
        };
        Ok(Pane { overview, draft: Some(draft), sharp, seconds })
    }

    fn missing(&mut self, scene: &Scene, key: Key, full: Rect) -> Vec<Rect> {
        let sheet = self.cache.sheet(key);
        self.cache.missing(key, sheet.covering(full), sheet.loaded(&scene.document))
    }

    fn seconds_for(&mut self, scene: &Scene, key: Key, full: Rect) -> f64 {
        let sheet = self.cache.sheet(key);
        self.missing(scene, key, full).iter().map(|rect| sheet.cost(*rect)).sum::<f64>() * self.pace
    }

    /// Renders what is missing of `full`, and calls `before_band` each time that it sets to work.
    fn fill(
        &mut self,
        scene: &Scene,
        key: Key,
        full: Rect,
        control: &Arc<Control>,
        before_band: &dyn Fn(&TileCache<T>),
    ) -> Result<()> {
        let sheet = self.cache.sheet(key);
        for rect in self.missing(scene, key, full) {
            let bands = (sheet.cost(rect) * self.pace / BAND_SECONDS).ceil().max(1.0) as usize;
            let height = rect.height.div_ceil(bands).next_multiple_of(TILE.height);
            for band in rect.tiles(Size::new(rect.width, height)) {
                before_band(&self.cache);
                control.check()?;
                let (started, loaded) = (Instant::now(), sheet.loaded(&scene.document));
                let pixels = sheet.render(band, &scene.document, &scene.device, control)?;
                self.cache.insert(key, band, &pixels, loaded);
                // Small jobs are mostly overhead, and say little about large ones.
                let weight = (band.area() as f64 / 2e6).min(0.5);
                self.pace += weight * (started.elapsed().as_secs_f64() / sheet.cost(band) - self.pace);
            }
        }
        Ok(())
    }

    /// The histogram of the overview, in the picture's own colour space.
    fn tones(&mut self, scene: &Scene, control: &Arc<Control>) -> Result<Arc<DisplayHistogram>> {
        let level = source_level(&scene.document, scene.to_source, overview_zoom(scene.shape.size));
        let sheet = LevelPipeline::new(scene.chain(scene.look.show, level, false)?, level, Depth::U8);
        if let Some((_, tones)) = self.tones.as_ref().filter(|(counted, _)| *counted == sheet) {
            return Ok(tones.clone());
        }
        let is_whole = sheet.loaded(&scene.document).rows.is_none();
        let layout = sheet.shape().layout;
        let mut tones = DisplayHistogram::new(layout.colours);
        sheet.for_each_loaded_run(&scene.document, &scene.device, control, |run| tones.add(layout, run))?;
        let tones = Arc::new(tones);
        self.tones = is_whole.then(|| (sheet, tones.clone()));
        Ok(tones)
    }
}

fn overview_zoom(size: Size) -> f64 {
    (OVERVIEW_SIDE / size.width.max(size.height) as f64).min(1.0)
}
