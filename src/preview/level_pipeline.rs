//! The picture after some steps, at one level of detail: what to run, and on which level.

use std::ops::Range;
use std::sync::Arc;

use super::device::Device;
use super::document::Document;
use crate::backend::Cpu;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Affine, Rect};
use crate::filters::Chain;
use crate::graph::Pipeline;
use crate::raster::{Depth, Pixels, Shape};

/// A level may be enlarged by this share of an octave before the next finer one is used.
const STRETCH: f64 = 0.15;
/// The work of reading a pixel and of making one a texture, in the units of a pass's cost.
const HANDLING_COST: f64 = 10.0;
/// The CPU is through with less than this before a device could have answered.
const LEAST_DEVICE_COST: f64 = Cpu::COST_A_SECOND / 2000.0;

/// The coarsest level of the source that is sharp at this zoom of the output.
pub(super) fn source_level(document: &Document, to_source: Affine, zoom: f64) -> u32 {
    let source_pixels = to_source.x[0].hypot(to_source.y[0]) / zoom;
    ((source_pixels.log2() + STRETCH).max(0.0) as u32).min(document.top_level())
}

/// Equal sheets have equal pixels.
#[derive(PartialEq)]
pub(super) struct LevelPipeline {
    source_level: u32,
    /// How many times the output is halved.
    pub level: u32,
    to_source: Affine,
    pipeline: Pipeline,
}

impl LevelPipeline {
    pub fn new(chain: Chain, source_level: u32, depth: Depth) -> Self {
        Self {
            source_level,
            level: chain.level(),
            to_source: chain.to_source(),
            pipeline: chain.finish(depth),
        }
    }

    pub fn shape(&self) -> Shape {
        self.pipeline.output()
    }

    /// The sheet's pixels that cover a rectangle of the full-size output.
    pub fn covering(&self, full: Rect) -> Rect {
        let span = |range: Range<usize>| range.start >> self.level..range.end.div_ceil(1 << self.level);
        Rect::spanning(span(full.columns()), span(full.rows())).intersection(self.shape().size.rect())
    }

    pub fn cost(&self, rect: Rect) -> f64 {
        let regions = self.pipeline.regions(rect);
        let stages = self.pipeline.stages.iter().zip(&regions[1..]);
        let passes: f64 = stages.map(|(stage, region)| stage.cost(region.size())).sum();
        passes + HANDLING_COST * (regions[0].area() + rect.area()) as f64
    }

    /// How much of the source this sheet can show so far.
    pub fn loaded(&self, document: &Document) -> Loaded {
        let rows = document.rows_ready(self.source_level);
        let scale = f64::from(1 << self.level);
        let source_row = Affine::shift(0.5, 0.5).then(Affine::scale(scale, scale)).then(self.to_source).y;
        Loaded { rows: (rows < document.picture.shape.size.height).then_some(rows), source_row }
    }

    pub fn render(
        &self,
        rect: Rect,
        document: &Document,
        device: &Arc<Device>,
        control: &Arc<Control>,
    ) -> Result<Pixels> {
        match document.source(self.source_level) {
            Some(source) => {
                let device = if self.cost(rect) < LEAST_DEVICE_COST { &Device::cpu() } else { device };
                device.run(|engine| engine.render(&self.pipeline, source, rect, control))
            }
            None => Ok(Pixels::zeroed(Shape { size: rect.size(), ..self.shape() })),
        }
    }

    /// Renders the whole sheet, which must be small, and hands over what has loaded of each row.
    pub fn for_each_loaded_run(
        &self,
        document: &Document,
        device: &Arc<Device>,
        control: &Arc<Control>,
        mut take: impl FnMut(&[u8]),
    ) -> Result<()> {
        let (loaded, rect, pixel) =
            (self.loaded(document), self.shape().size.rect(), self.shape().layout.bytes());
        let pixels = self.render(rect, document, device, control)?;
        for (y, row) in pixels.rows(rect).enumerate() {
            let run = loaded.run(rect.columns(), y);
            take(&row[run.start * pixel..run.end * pixel]);
        }
        Ok(())
    }
}

/// Which pixels of a sheet come from rows of the source that have been read.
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
