//! The ways in which a chain moves pixels. Each keeps the map back to the source true.

use super::chain::{Chain, LastWarp};
use crate::base::geometry::{Affine, Orientation, Rect, Size};
use crate::base::mapping::Mapping;
use crate::graph::{Interpolation, Kernel, PointOp, Remap};

impl Chain {
    pub fn orient(&mut self, orientation: Orientation) {
        let (working, full) = (self.working_size(), self.size());
        self.remap(Remap::orient(orientation, working), orientation.apply(working));
        self.moved(Remap::orient(orientation, full).to_source(), orientation.apply(full));
    }

    pub fn crop(&mut self, rect: Rect) {
        let (level, size) = (self.level(), rect.size().at_level(self.level()));
        self.remap(Remap::crop(Rect::new(rect.x >> level, rect.y >> level, size.width, size.height)), size);
        self.moved(Remap::crop(rect).to_source(), rect.size());
    }

    /// Lays the picture on a ground of this size, with its corner here. `fill` has a sample for each channel.
    pub fn pad(&mut self, corner: [usize; 2], size: Size, fill: [f32; 4]) {
        let (input, level) = (self.node(), self.level());
        let fill = if self.is_mask() { [0.0; 4] } else { fill };
        self.tip.node = self.graph.pad(input, corner.map(|along| along >> level), fill, size.at_level(level));
        self.moved(Affine::shift(-(corner[0] as f64), -(corner[1] as f64)), size);
    }

    /// Gives it a rim of transparency, which is then what a warp finds beyond its edges. Returns its width.
    pub fn surround_with_transparency(&mut self) -> f64 {
        if !self.layout().alpha && !self.is_mask() {
            self.point(PointOp::AddAlpha);
        }
        let (rim, Size { width, height }) = (2 << self.level(), self.size());
        self.pad([rim; 2], Size::new(width + 2 * rim, height + 2 * rim), [0.0; 4]);
        rim as f64
    }

    pub fn resize(&mut self, size: Size, kernel: Kernel) {
        let old = self.size();
        let (across, down) = (old.width as f64 / size.width as f64, old.height as f64 / size.height as f64);
        // A shrunk preview stays about as large as it was, so it gains no more pixels than it shows.
        if self.approximate {
            self.tip.level = (f64::from(self.level()) - across.log2()).floor().clamp(0.0, 30.0) as u32;
        }
        let working = size.at_level(self.level());
        if working != self.working_size() && kernel == Kernel::Nearest {
            let input = self.node();
            self.tip.node = self.graph.resize(input, working, kernel);
        } else if working != self.working_size() {
            self.alpha_weighted(|graph, input| graph.resize(input, working, kernel));
        }
        self.moved(Affine::scale(across, down), size);
    }

    /// Resamples to `size` through a map of full-size positions that roughly keeps the scale.
    pub fn warp(&mut self, to_input: impl Into<Mapping>, size: Size) {
        self.warp_colours(vec![to_input.into()], size);
    }

    /// The same through one map, or one for each of red, green and blue. After another warp, with no
    /// more than crops and quarter turns between, the picture is resampled only once.
    pub fn warp_colours(&mut self, to_input: Vec<Mapping>, size: Size) {
        let (scale, working_size) = (self.scale(), size.at_level(self.level()));
        let at_level = |map: &Mapping| {
            map.after(Affine::scale(1.0 / scale, 1.0 / scale)).then(Affine::scale(scale, scale))
        };
        let (mut working, mut input) = (Vec::from_iter(to_input.iter().map(at_level)), self.node());
        if let Some(last) = self.tip.last_warp.take().filter(|last| last.output == input) {
            let both = |plane: usize| {
                working[plane % working.len()].then(last.to_input[plane % last.to_input.len()].clone())
            };
            working = (0..working.len().max(last.to_input.len())).map(both).collect();
            (self.tip.node, input) = (last.input, last.input);
        }
        self.alpha_weighted(|graph, input| graph.warp(input, &working, working_size, Interpolation::Cubic));
        self.tip.last_warp = Some(LastWarp { input, output: self.tip.node, to_input: working });
        self.moved(to_input[to_input.len() / 2].clone(), size);
    }

    fn remap(&mut self, remap: Remap, size: Size) {
        let last_warp = self.tip.last_warp.take().filter(|last| last.output == self.tip.node);
        self.tip.node = self.graph.remap(self.tip.node, remap, size);
        self.tip.last_warp = last_warp.map(|last| LastWarp {
            output: self.tip.node,
            to_input: last.to_input.iter().map(|map| map.after(remap.to_source())).collect(),
            ..last
        });
    }

    fn moved(&mut self, to_input: impl Into<Mapping>, size: Size) {
        self.tip.to_source = self.tip.to_source.after(to_input);
        self.tip.size = size;
    }
}
