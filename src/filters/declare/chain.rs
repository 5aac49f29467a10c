//! What filters lower into: the passes so far, and what is known of the picture after them.
//!
//! A chain may be for a shrunk preview. Filters then still think in full-size pixels, and the chain
//! scales for them.

use crate::base::error::Result;
use crate::base::geometry::{Affine, Orientation, Rect, Size};
use crate::colour::{Profile, Transfer};
use crate::graph::{Builder, Curve, Kernel, Neighbourhood, Pipeline, PointOp, Remap, Rotation};
use crate::raster::{Depth, Layout, Shape};

/// Below this sigma, sampling a Gaussian would understate it.
const FAINT_SIGMA: f64 = 0.6;

#[derive(Clone, Debug)]
pub(crate) struct Chain {
    builder: Builder,
    size: Size,
    level: u32,
    /// Whether a resize may change the level.
    approximate: bool,
    to_source: Affine,
    profile: Option<Profile>,
    /// Without a profile, floats are linear light already.
    float_source: bool,
    /// The way back from linear light, put off in case the next step wants it too.
    pending_encode: Option<Vec<Curve>>,
}

impl Chain {
    /// For a source of this full shape that is fed in halved `level` times.
    pub fn new(source: Shape, profile: Option<Profile>, level: u32) -> Self {
        Self {
            builder: Builder::new(Shape { size: source.size.at_level(level), ..source }),
            size: source.size,
            level,
            approximate: level > 0,
            to_source: Affine::IDENTITY,
            profile: profile.map(|profile| profile.for_colours(source.layout.colours)),
            float_source: source.layout.depth == Depth::F32,
            pending_encode: None,
        }
    }

    /// The full size of the picture so far.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many times the picture so far is halved. Only a resize changes it, and from 0 only
    /// after [`Self::approximate`].
    pub fn level(&self) -> u32 {
        self.level
    }

    /// The channels so far. The depth means nothing until the chain is finished.
    pub fn layout(&self) -> Layout {
        self.builder.layout()
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }

    /// From full-size positions in the picture so far to positions in the source as stored.
    pub fn to_source(&self) -> Affine {
        self.to_source
    }

    /// Makes it a preview even at level 0, so that an enlargement adds no pixels.
    pub fn approximate(&mut self) {
        self.approximate = true;
    }

    pub fn orient(&mut self, orientation: Orientation) {
        let (working, full) = (self.builder.size(), self.size);
        self.builder.remap(Remap::orient(orientation, working), orientation.apply(working));
        self.moved(Remap::orient(orientation, full).to_source(), orientation.apply(full));
    }

    /// Converts the colours. A picture without a profile is taken as sRGB.
    pub fn convert_profile(&mut self, target: &Profile) -> Result<()> {
        if self.profile.as_ref() != Some(target) {
            self.require_rgb();
            let ops = self.profile.clone().unwrap_or_else(Profile::srgb).conversion(target)?;
            ops.into_iter().for_each(|op| self.point(op));
            self.profile = Some(target.clone());
        }
        Ok(())
    }

    /// Makes the channels those of `layout`: grey is spread to RGB, and alpha is put on white.
    pub fn fit(&mut self, layout: Layout) {
        if layout.colours == 3 {
            self.require_rgb();
        }
        if self.layout().alpha && !layout.alpha {
            self.point(PointOp::Flatten);
        }
    }

    pub fn finish(mut self, depth: Depth) -> Pipeline {
        self.passes();
        self.builder.finish(depth)
    }

    /// The size of a working pixel's side, as a share of a full-size one's.
    pub fn scale(&self) -> f64 {
        0.5f64.powi(self.level as i32)
    }

    pub fn is_grey(&self) -> bool {
        self.layout().colours == 1
    }

    pub fn transfer(&self) -> Transfer {
        match &self.profile {
            Some(profile) => profile.transfer().clone(),
            None if self.float_source => Transfer::default(),
            None => Profile::srgb().transfer().clone(),
        }
    }

    pub fn point(&mut self, op: PointOp) {
        self.passes().point(op);
        self.profile = self.profile.take().map(|profile| profile.for_colours(self.layout().colours));
    }

    pub fn curve(&mut self, curve: Curve) {
        self.point(PointOp::Curve(curve));
    }

    pub fn in_linear_light(&mut self, mut curves: Vec<Curve>) {
        if self.pending_encode.is_none() {
            let Transfer { decode, encode } = self.transfer();
            curves.splice(0..0, decode);
            self.pending_encode = Some(encode);
        }
        curves.into_iter().for_each(|curve| self.builder.point(PointOp::Curve(curve)));
    }

    pub fn require_rgb(&mut self) {
        if self.is_grey() {
            self.point(PointOp::ToRgb);
        }
    }

    /// The window is in working pixels.
    pub fn neighbourhood(&mut self, square: Neighbourhood) {
        self.passes().neighbourhood(square);
    }

    pub fn blur(&mut self, sigma: f64) {
        let gaussian = self.gaussian(sigma);
        self.passes().alpha_weighted(gaussian);
    }

    pub fn unsharp(&mut self, sigma: f64, amount: f64, threshold: f64) {
        // Shrinking averages the differences down as well.
        let threshold = threshold * (sigma * self.scale()).min(1.0).powi(2 * self.level.min(1) as i32);
        let gaussian = self.gaussian(sigma);
        self.passes().unsharp(amount as f32, threshold as f32, gaussian);
    }

    pub fn crop(&mut self, rect: Rect) {
        let size = rect.size().at_level(self.level);
        let working = Rect::new(rect.x >> self.level, rect.y >> self.level, size.width, size.height);
        self.builder.remap(Remap::crop(working), size);
        self.moved(Remap::crop(rect).to_source(), rect.size());
    }

    pub fn resize(&mut self, size: Size, kernel: Kernel) {
        let factor = |old: usize, new: usize| old as f64 / new as f64;
        let shrink = [factor(self.size.width, size.width), factor(self.size.height, size.height)];
        // A shrunk preview stays about as large as it was, so it gains no more pixels than it shows.
        if self.approximate {
            self.level = (f64::from(self.level) - shrink[0].log2()).floor().clamp(0.0, 30.0) as u32;
        }
        let working = size.at_level(self.level);
        match kernel {
            _ if working == self.builder.size() => {}
            Kernel::Nearest => self.passes().resize(working, kernel),
            _ => self.passes().alpha_weighted(|passes| passes.resize(working, kernel)),
        }
        self.moved(Affine::scale(shrink[0], shrink[1]), size);
    }

    /// Resamples to `size` through a map of full-size positions that keeps the scale.
    pub fn rotate(&mut self, to_input: Affine, size: Size) {
        let scale = self.scale();
        let working =
            Affine::scale(1.0 / scale, 1.0 / scale).then(to_input).then(Affine::scale(scale, scale));
        let working_size = size.at_level(self.level);
        self.passes().alpha_weighted(|passes| passes.rotate(Rotation::new(working), working_size));
        self.moved(to_input, size);
    }

    fn gaussian(&self, sigma: f64) -> impl FnOnce(&mut Builder) + use<> {
        let sigma = sigma * self.scale();
        let faint = self.level > 0 && sigma < FAINT_SIGMA;
        move |passes| if faint { passes.faint_gaussian(sigma) } else { passes.gaussian(sigma) }
    }

    fn moved(&mut self, to_input: Affine, size: Size) {
        self.to_source = to_input.then(self.to_source);
        self.size = size;
    }

    /// The builder, with the picture back in its own encoding.
    fn passes(&mut self) -> &mut Builder {
        for curve in self.pending_encode.take().into_iter().flatten() {
            self.builder.point(PointOp::Curve(curve));
        }
        &mut self.builder
    }
}
