//! The picture after some steps, at one level of detail: what to run, and on which level.

use std::ops::Range;
use std::sync::Arc;

use super::device::Device;
use super::device_cache::{DeviceCache, Subject, area_to_keep};
use super::document::Document;
use super::input_cache::{InputCache, Upstream};
use crate::backend::{Cpu, DevicePicture};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Affine, Rect, Size};
use crate::base::mapping::Mapping;
use crate::filters::Chain;
use crate::plan::{Change, Pipeline};
use crate::raster::{Depth, Pixels, Rows, Shape, Source};
use crate::system::Workspace;

/// A level may be enlarged by this share of an octave before the next finer one is used.
const STRETCH: f64 = 0.15;
/// The work of reading a pixel and of making one a texture, in the units of a pass's cost.
const HANDLING_COST: f64 = 10.0;
/// The CPU is through with less than this before a device could have answered.
const LEAST_DEVICE_COST: f64 = Cpu::COST_A_SECOND / 2000.0;

/// The coarsest level of the source that is sharp at this zoom of an output whose pixel spans so many of its own.
pub(super) fn source_level(document: &Document, pixel: f64, zoom: f64) -> u32 {
    let source_pixels = pixel / zoom;
    ((source_pixels.log2() + STRETCH).max(0.0) as u32).min(document.top_level())
}

pub(super) struct LevelPipeline {
    source_level: u32,
    /// How many times the output is halved.
    pub level: u32,
    to_source: Mapping,
    whole: Pipeline,
    /// The same in two parts, if there is work ahead of the step in hand that is worth keeping.
    parts: Option<Parts>,
}

struct Parts {
    upstream: Arc<Upstream>,
    /// Its source is the upstream's output.
    rest: Pipeline,
}

/// Equal ones have equal pixels, whichever step is in hand.
impl PartialEq for LevelPipeline {
    fn eq(&self, other: &Self) -> bool {
        (self.source_level, self.level, &self.to_source)
            == (other.source_level, other.level, &other.to_source)
            && self.whole == other.whole
    }
}

impl LevelPipeline {
    /// `step_in_hand` is the index of the step that is being edited, if its input is to be kept.
    pub fn new(chain: &mut Chain, source_level: u32, depth: Depth, step_in_hand: Option<usize>) -> Self {
        let parts = step_in_hand.and_then(|step| chain.schedule_around(depth, step));
        Self {
            source_level,
            level: chain.level(),
            to_source: chain.to_source(),
            whole: chain.schedule(depth),
            parts: parts.map(|(pipeline, rest)| Parts {
                upstream: Arc::new(Upstream { source_level, pipeline }),
                rest,
            }),
        }
    }

    /// `None` if the two may differ anywhere.
    pub fn change_from(&self, earlier: &Self) -> Option<Change<'_>> {
        let is_alike = (self.source_level, self.level, &self.to_source)
            == (earlier.source_level, earlier.level, &earlier.to_source);
        is_alike.then(|| Change::between(&earlier.whole, &self.whole))?
    }

    pub fn shape(&self) -> Shape {
        self.whole.output()
    }

    /// Its pixels that cover a rectangle of the full-size output.
    pub fn covering(&self, full: Rect) -> Rect {
        let span = |range: Range<usize>| range.start >> self.level..range.end.div_ceil(1 << self.level);
        Rect::spanning(span(full.columns()), span(full.rows())).intersection(self.shape().size.rect())
    }

    /// The work for `rect`, given what is kept already.
    pub fn cost(&self, rect: Rect, document: &Document, inputs: &InputCache) -> f64 {
        match self.through_cache(rect, document, inputs) {
            Some((parts, missing)) => {
                cost(&parts.rest, rect)
                    + missing.iter().map(|&rect| cost(&parts.upstream.pipeline, rect)).sum::<f64>()
            }
            None => cost(&self.whole, rect),
        }
    }

    /// The two parts and what the first must still render, if `rect` can be made from a kept input.
    fn through_cache(
        &self,
        rect: Rect,
        document: &Document,
        inputs: &InputCache,
    ) -> Option<(&Parts, Vec<Rect>)> {
        // While the picture loads, what is rendered soon goes stale.
        let parts = self.parts.as_ref().filter(|_| self.loaded(document).rows.is_none())?;
        Some((parts, inputs.missing(&parts.upstream, parts.rest.regions(rect).source)?))
    }

    /// How much of the source this pipeline can show so far.
    pub fn loaded(&self, document: &Document) -> Loaded {
        let rows = document.rows_ready(self.source_level);
        let scale = f64::from(1 << self.level);
        let to_source = self.to_source.after(Affine::shift(0.5, 0.5).then(Affine::scale(scale, scale)));
        // A bent picture counts as lying wholly on the last row.
        let source_row =
            to_source.as_affine().map_or([0.0, 0.0, document.picture.shape.size.height as f64], |map| map.y);
        Loaded { rows: (rows < document.picture.shape.size.height).then_some(rows), source_row }
    }

    pub fn render(&self, rect: Rect, context: &RenderContext, inputs: &mut InputCache) -> Result<Pixels> {
        let Some(source) = context.document.source(self.source_level) else {
            return Ok(Pixels::zeroed(Shape { size: rect.size(), ..self.shape() }));
        };
        let Some((parts, missing)) = self.through_cache(rect, context.document, inputs) else {
            return context.render(&self.whole, source, rect);
        };
        let render_upstream = |rect| context.render(&parts.upstream.pipeline, source, rect);
        let input =
            inputs.fill(&parts.upstream, parts.rest.regions(rect).source, &missing, render_upstream)?;
        context.render(&parts.rest, input, rect)
    }

    /// Whether the CPU is through with `rect` before a device could have answered.
    pub fn is_light(&self, rect: Rect) -> bool {
        cost(&self.whole, rect) < LEAST_DEVICE_COST
    }

    /// The work for `rect`, if the device has kept the input of the step in hand.
    pub fn cost_on_device(&self, rect: Rect, cache: &DeviceCache) -> Option<f64> {
        let Parts { upstream, rest } = self.parts.as_ref()?;
        cache.has(&Subject::Upstream(upstream.clone()), rest.regions(rect).source).then(|| cost(rest, rect))
    }

    /// Cuts `rect`, at multiples of `rows`, into as few bands as the device can take whole. `None` if there are
    /// none, or if their halos would repeat most of the work.
    pub fn bands_for_device(&self, rect: Rect, rows: usize, cache: &DeviceCache) -> Option<Vec<Rect>> {
        let pipeline = self.parts.as_ref().map_or(&self.whole, |parts| &parts.rest);
        let mut height = rect.height.next_multiple_of(rows);
        loop {
            let bands: Vec<Rect> = rect.tiles(Size::new(rect.width, height)).collect();
            if bands.iter().all(|&band| cache.fits(pipeline, band)) {
                let work: f64 = bands.iter().map(|&band| cost(pipeline, band)).sum();
                return (work <= 2.0 * cost(pipeline, rect)).then_some(bands);
            } else if height == rows {
                return None;
            }
            height = (height / 2).next_multiple_of(rows);
        }
    }

    /// Makes one of [`Self::bands_for_device`], of a picture that has loaded.
    pub fn render_on_device(
        &self,
        rect: Rect,
        context: &RenderContext,
        cache: &mut DeviceCache,
        inputs: &mut InputCache,
    ) -> Result<DevicePicture> {
        let source = context.document.source(self.source_level).expect("it has loaded");
        let from_source = |cache: &mut DeviceCache, pipeline: &Pipeline, rect: Rect| {
            let needed = pipeline.regions(rect).source;
            let input = cache.get_from(Subject::Level(self.source_level), source, pipeline.source, needed)?;
            cache.render(pipeline, rect, &input)
        };
        let Some(Parts { upstream, rest }) = &self.parts else {
            return from_source(cache, &self.whole, rect);
        };
        let needed = rest.regions(rect).source;
        let input = cache.get(Subject::Upstream(upstream.clone()), needed, |cache| {
            let area = area_to_keep(needed, rest.source.size);
            if cache.fits(&upstream.pipeline, area) {
                return from_source(cache, &upstream.pipeline, area);
            }
            // It has patches or is too much at once, so it is made in tiles.
            let render = |rect| context.render(&upstream.pipeline, source, rect);
            match inputs.missing(upstream, area) {
                Some(missing) => {
                    cache.upload(inputs.fill(upstream, area, &missing, render)?, rest.source, area)
                }
                None => cache.upload(&Rows::over(&render(area)?.bytes, area), rest.source, area),
            }
        })?;
        cache.render(rest, rect, &input)
    }

    /// Renders all of it, which must be small, and hands over what has loaded of each row.
    pub fn for_each_loaded_run(
        &self,
        context: &RenderContext,
        inputs: &mut InputCache,
        mut take: impl FnMut(&[u8]),
    ) -> Result<()> {
        let (loaded, rect, pixel) =
            (self.loaded(context.document), self.shape().size.rect(), self.shape().layout.bytes());
        let pixels = self.render(rect, context, inputs)?;
        for (y, row) in pixels.rows(rect).enumerate() {
            let run = loaded.run(rect.columns(), y);
            take(&row[run.start * pixel..run.end * pixel]);
        }
        Ok(())
    }
}

fn cost(pipeline: &Pipeline, rect: Rect) -> f64 {
    pipeline.cost_of(rect) + HANDLING_COST * (pipeline.regions(rect).source.area() + rect.area()) as f64
}

/// What is rendered, on which device, and the means to stop it.
#[derive(Clone, Copy)]
pub(super) struct RenderContext<'a> {
    pub document: &'a Document,
    pub device: &'a Arc<Device>,
    pub control: &'a Arc<Control>,
}

impl RenderContext<'_> {
    pub fn workspace(&self) -> Workspace {
        Workspace { control: self.control.clone(), ..self.document.workspace.clone() }
    }

    fn render(&self, pipeline: &Pipeline, source: &dyn Source, rect: Rect) -> Result<Pixels> {
        let device = if cost(pipeline, rect) < LEAST_DEVICE_COST { &Device::cpu() } else { self.device };
        if device.backend.device().is_some() {
            let read = pipeline.regions(rect).source.area() * pipeline.source.layout.bytes();
            device.count_copy(read + rect.area() * pipeline.output().layout.bytes());
        }
        device.run(|engine| engine.render(pipeline, source, rect, &self.workspace()))
    }
}

/// Which pixels of a pipeline come from rows of the source that have been read.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    /// None once all have been.
    pub rows: Option<usize>,
    source_row: [f64; 3],
}

impl Loaded {
    /// Those of `columns` in row `y`. They are one run, as the map to the source is affine.
    pub fn run(self, columns: Range<usize>, y: usize) -> Range<usize> {
        let Some(rows) = self.rows else { return columns };
        let [across, down, offset] = self.source_row;
        let room = rows as f64 - down * y as f64 - offset;
        let edge = ((room / across).ceil().max(0.0) as usize).clamp(columns.start, columns.end);
        match across {
            _ if rows == 0 => columns.start..columns.start,
            0.0 if room > 0.0 => columns,
            0.0 => columns.start..columns.start,
            0.0.. => columns.start..edge,
            _ => edge..columns.end,
        }
    }

    pub fn has_any(self, rect: Rect) -> bool {
        [rect.y, rect.bottom() - 1].iter().any(|&y| !self.run(rect.columns(), y).is_empty())
    }

    pub fn has_all(self, rect: Rect) -> bool {
        [rect.y, rect.bottom() - 1].iter().all(|&y| self.run(rect.columns(), y) == rect.columns())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loaded_part_follows_a_turn() {
        let run = |source_row, y| Loaded { rows: Some(4), source_row }.run(0..10, y);
        assert_eq!([3, 4].map(|y| run([0.0, 1.0, 0.5], y)), [0..10, 0..0]);
        assert_eq!(run([1.0, 0.0, 0.5], 7), 0..4);
        assert_eq!(run([-1.0, 0.0, 9.5], 7), 6..10);
    }
}
