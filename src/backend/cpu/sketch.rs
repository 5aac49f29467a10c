//! What of a drawing bears on one block of pixels.
//!
//! Painted masks have many strokes, which mostly lie solid over each other. The distance of a block's
//! middle from a stroke bounds the stroke all over the block, which rules out most layers, and most
//! segments of the rest. The mask comes out the same, bit for bit.

use std::sync::Arc;

use parking_lot::Mutex;

use super::planes::RUN;
use crate::base::geometry::{Rect, Size};
use crate::graph::math::smoothstep;
use crate::graph::{Drawing, Field, Layer, MaskMode, Segment, square_distance};

/// Bounds are widened by this, against rounding.
const SLACK: f32 = 1e-5;

/// The smallest block that gets a sketch of its own. A row of blocks is as high.
pub(super) const BLOCK: Size = Size::new(64, 32);
/// Enough for every thread to be in a row of blocks of its own.
const MOST_KEPT: usize = 32;

/// Sketches one drawing. The tiles of a wide picture are only a few rows high, so they share its work.
pub(super) struct Sketcher<'a> {
    drawing: &'a Drawing,
    start: Start,
    /// The newest comes last.
    kept: Mutex<Vec<Arc<BlockRow<'a>>>>,
}

pub(super) struct BlockRow<'a> {
    pub area: Rect,
    /// For each run of its columns, that run's parts and their sketches.
    pub runs: Vec<Vec<(Rect, Sketch<'a>)>>,
}

impl<'a> Sketcher<'a> {
    pub fn new(drawing: &'a Drawing, start: Start) -> Self {
        Self { drawing, start, kept: Mutex::default() }
    }

    pub fn reads_colour(&self) -> bool {
        self.drawing.layers.iter().any(|layer| layer.field.reads_colour())
    }

    /// The one that holds row `y` of a tile.
    pub fn block_row(&self, tile: Rect, y: usize) -> Arc<BlockRow<'a>> {
        let area = Rect { y: y - y % BLOCK.height, height: BLOCK.height, ..tile };
        if let Some(known) = self.kept.lock().iter().find(|known| known.area == area) {
            return known.clone();
        }
        let whole = Sketch::new(&self.drawing.layers, self.start, area);
        let runs = area.tiles(Size::new(RUN, BLOCK.height)).map(|run| whole.within(run).in_parts(run));
        let made = Arc::new(BlockRow { area, runs: runs.collect() });
        let mut kept = self.kept.lock();
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push_mut(made).clone()
    }
}

/// The mask is `start`, and then each of `layers` in turn.
pub(super) struct Sketch<'a> {
    pub start: Start,
    pub layers: Vec<Sketched<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// The mask that the drawing is drawn into.
    Given,
    Even(f32),
}

pub(super) struct Sketched<'a> {
    pub layer: &'a Layer,
    /// For a stroke, those that may be the nearest to some pixel.
    pub segments: Vec<Segment>,
}

impl<'a> Sketch<'a> {
    /// For a whole row of blocks.
    fn new(layers: &'a [Layer], start: Start, area: Rect) -> Self {
        let mut sketch = Self { start, layers: Vec::new() };
        for layer in layers {
            let is_zero = sketch.even() == Some(0.0) && layer.mixing.mode != MaskMode::Add;
            if !is_zero && (layer.mixing.acts_everywhere() || layer.touches(area)) {
                let mut segments = Vec::new();
                if let Field::Stroke { line, .. } = &layer.field {
                    segments.extend(line.segments_in(layer.area_of(area).widened(layer.field.reach())));
                }
                sketch.layers.push(Sketched { layer, segments });
            }
        }
        sketch
    }

    /// The mask's value, if it is the same all over.
    pub fn even(&self) -> Option<f32> {
        match self.start {
            Start::Even(value) if self.layers.is_empty() => Some(value),
            _ => None,
        }
    }

    /// Only strokes are worth looking at block by block.
    fn in_parts(self, run: Rect) -> Vec<(Rect, Self)> {
        if self.layers.iter().all(|sketched| sketched.segments.is_empty()) {
            return vec![(run, self)];
        }
        let mut parts: Vec<(Rect, Self)> = Vec::new();
        for block in run.tiles(BLOCK) {
            let own = self.within(block);
            match parts.last_mut() {
                Some((last, sketch)) if own.even().is_some() && own.even() == sketch.even() => {
                    last.width += block.width
                }
                _ => parts.push((block, own)),
            }
        }
        parts
    }

    /// For a part of its area.
    fn within(&self, block: Rect) -> Self {
        let (mut start, mut kept) = (self.start, Vec::new());
        // The least and the most that the mask so far can be.
        let mut mask = if let Start::Even(value) = self.start { [value; 2] } else { [0.0, 1.0] };
        for sketched in &self.layers {
            let (layer, mixing) = (sketched.layer, sketched.layer.mixing);

            if mixing.mode == MaskMode::Add && mask[0] >= mixing.opacity {
                continue;
            }
            let is_outside = layer.bounds.intersection(block).area() == 0;
            let (field, reach) = if is_outside { ([0.0; 2], 0.0) } else { sketched.range_over(block) };
            if field == [0.0; 2] && !mixing.acts_everywhere() {
                continue;
            }
            // Every mode rises with the mask so far, and rises or falls with the field.
            let [first, second] = field.map(|field| mask.map(|mask| mixing.apply(mask, field)));
            let after = [lesser(first[0], second[0]), first[1].max(second[1])];
            let is_idle = first == mask && second == mask;
            if after[0] == after[1] {
                start = Start::Even(after[0]);
                kept.clear();
            } else if !is_idle {
                kept.push((sketched, reach));
            }
            mask = after;
        }
        Self {
            start,
            layers: kept.into_iter().map(|(sketched, reach)| sketched.within(block, reach)).collect(),
        }
    }
}

impl Sketched<'_> {
    /// The least and the most that the field can be in `block`. For a stroke, also the distance
    /// from the block's middle beyond which no segment matters.
    fn range_over(&self, block: Rect) -> ([f32; 2], f32) {
        let Field::Stroke { radius, steepness, .. } = self.layer.field else {
            return ([0.0, f32::from(self.layer.touches(block))], 0.0);
        };
        let area = self.layer.area_of(block);
        let middle = area.middle();
        let rounding = SLACK * (radius + middle[0].abs() + middle[1].abs());
        let half =
            ((area.high[0] - middle[0]).powi(2) + (area.high[1] - middle[1]).powi(2)).sqrt() + rounding;
        let distance = self
            .segments
            .iter()
            .map(|&segment| square_distance(middle, segment))
            .fold(f32::MAX, lesser)
            .sqrt();
        let [least, most] = [distance + half, distance - half]
            .map(|distance| smoothstep((1.0 - distance / radius) * steepness));

        let range = [
            if least < 1.0 { (least - SLACK).max(0.0) } else { 1.0 },
            if most > 0.0 { (most + SLACK).min(1.0) } else { 0.0 },
        ];
        (range, (distance + half).min(self.layer.field.reach()) + half)
    }

    /// With only the segments that lie within `reach` of the block's middle.
    fn within(&self, block: Rect, reach: f32) -> Self {
        let middle = self.layer.area_of(block).middle();
        let near = self
            .segments
            .iter()
            .copied()
            .filter(|&segment| square_distance(middle, segment) <= reach * reach);
        Self { layer: self.layer, segments: near.collect() }
    }
}

/// Quicker than `f32::min`, which must mind NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}
