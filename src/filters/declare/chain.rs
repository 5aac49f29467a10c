//! What filters lower into: the graph so far, and what is known of the picture at its end.
//!
//! A chain may be for a shrunk preview. Filters then still think in full-size pixels, and the chain
//! scales for them.

use crate::base::error::Result;
use crate::base::geometry::{Affine, Orientation, Size};
use crate::base::mapping::Mapping;
use crate::codec::Rendering;
use crate::colour::FOR_A_MONITOR;
use crate::colour::{ColourSpace, Press, Profile, Transfer, conversion, oklab};
use crate::graph::{
    Blur, Curve, Formula, Graph, Interpolation, LUMA, Neighbourhood, NodeId, Paste, PointOp, Remap,
};
use crate::measure::GAMMA;
use crate::plan::{self, Pipeline};
use crate::raster::{AlphaKind, Depth, Layout, Shape};

/// Below this sigma, sampling a Gaussian would understate it.
const FAINT_SIGMA: f64 = 0.6;

#[derive(Clone, Debug)]
pub(crate) struct Chain {
    /// For a filter that forks. It takes [`Self::node`], adds nodes, and ends with [`Self::go_on_from`].
    pub graph: Graph,
    pub(super) tip: Tip,
    /// Each with the index of its step.
    pub notes: Vec<(usize, Note)>,
    /// Whether a resize may change the level.
    pub(super) approximate: bool,
    alpha: AlphaKind,
    /// Whether the source is a scan that has an infrared channel.
    pub has_infrared: bool,
    /// How many times the source is halved.
    source_level: u32,
    /// The full size of the source once it is upright, and the map to that from the source as stored.
    upright_size: Size,
    to_upright: Affine,
}

/// The picture at the end of a chain.
#[derive(Clone, Debug)]
pub(crate) struct Tip {
    pub(super) node: NodeId,
    pub(super) size: Size,
    pub(super) level: u32,
    pub(super) to_source: Mapping,
    pub(super) last_warp: Option<LastWarp>,
    /// Whether it is a mask that is being shown, to which later steps only give their geometry.
    pub(super) is_mask: bool,
    /// The resolution that a step has set.
    pub(super) dpi: Option<f64>,
    colour: ColourSpace,
    /// The conversion to CMYK that is to follow the last step.
    press: Option<Press>,
    is_reversed: bool,
    /// The way back from linear light, put off in case the next step wants linear light too.
    pending_encode: Option<Vec<Curve>>,
}

/// The last resampling, so that the next can take its place.
#[derive(Clone, Debug)]
pub(super) struct LastWarp {
    pub input: NodeId,
    /// Its result, after any crops and turns since, and the maps from that to `input`, in working pixels.
    pub output: NodeId,
    pub to_input: Vec<Mapping>,
}

/// What a step has to say besides its pixels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Note {
    Warning(&'static str),
    /// The picture has a film's frame within it, which `auto-crop` would find too.
    FrameFound,
}

impl Chain {
    /// Sets upright a source of this full shape, which is fed in halved `level` times.
    pub fn new(source: Shape, orientation: Orientation, colour: ColourSpace, level: u32) -> Self {
        let tip = Tip {
            node: Graph::SOURCE,
            size: source.size,
            level,
            to_source: Affine::IDENTITY.into(),
            last_warp: None,
            is_mask: false,
            dpi: None,
            colour,
            press: None,
            is_reversed: false,
            pending_encode: None,
        };
        let mut chain = Self {
            graph: Graph::new(Shape { size: source.size.at_level(level), ..source }),
            tip,
            notes: Vec::new(),
            approximate: level > 0,
            alpha: AlphaKind::Opacity,
            has_infrared: false,
            source_level: level,
            upright_size: orientation.apply(source.size),
            to_upright: Remap::orient(orientation, source.size).to_source().inverse(),
        };
        chain.orient(orientation);
        chain
    }

    /// At full size, for pixels that are upright and have no profile.
    pub fn plain(source: Shape) -> Self {
        Self::new(source, Orientation::default(), ColourSpace::implied_by(source.layout.depth), 0)
    }

    /// Says what the source's alpha stands for. No step mixes holes into their neighbours, or fills them.
    pub fn with_alpha(self, alpha: AlphaKind) -> Self {
        Self { alpha, ..self }
    }

    pub fn has_holes(&self) -> bool {
        self.layout().alpha && self.alpha != AlphaKind::Opacity
    }

    /// The full size of the picture so far.
    pub fn size(&self) -> Size {
        self.tip.size
    }

    /// How many times the picture so far is halved. Only a resize changes it, and from 0 only
    /// after [`Self::approximate`].
    pub fn level(&self) -> u32 {
        self.tip.level
    }

    /// The size of a working pixel's side, as a share of a full-size one's. Multiply lengths by it.
    pub fn scale(&self) -> f64 {
        0.5f64.powi(self.level() as i32)
    }

    /// The size in working pixels.
    pub fn working_size(&self) -> Size {
        self.graph[self.tip.node].shape.size
    }

    /// The channels so far. The depth is the least that holds them exactly.
    pub fn layout(&self) -> Layout {
        self.graph[self.tip.node].shape.layout
    }

    pub fn is_grey(&self) -> bool {
        self.layout().colours == 1
    }

    pub fn colour(&self) -> &ColourSpace {
        &self.tip.colour
    }

    /// Whether light and dark have changed places since the source, as in a print from a negative.
    pub fn is_reversed(&self) -> bool {
        self.tip.is_reversed
    }

    pub fn set_reversed(&mut self, is_reversed: bool) {
        self.tip.is_reversed = is_reversed;
    }

    pub fn is_mask(&self) -> bool {
        self.tip.is_mask
    }

    pub fn dpi(&self) -> Option<f64> {
        self.tip.dpi
    }

    pub fn set_dpi(&mut self, dpi: f64) {
        self.tip.dpi = Some(dpi);
    }

    pub fn source_level(&self) -> u32 {
        self.source_level
    }

    /// From full-size positions in the picture so far to positions in the upright source.
    pub fn to_upright(&self) -> Mapping {
        self.to_source().then(self.to_upright)
    }

    /// From full-size positions in the picture so far to positions in the source as stored.
    pub fn to_source(&self) -> Mapping {
        self.tip.to_source.clone()
    }

    /// From working positions in the picture so far to positions in the upright source, which is
    /// what masks are placed on.
    pub fn working_to_upright(&self) -> Mapping {
        self.to_source().after(Affine::scale(1.0 / self.scale(), 1.0 / self.scale())).then(self.to_upright)
    }

    pub fn upright_size(&self) -> Size {
        self.upright_size
    }

    /// Makes it a preview even at level 0, so that an enlargement adds no pixels.
    pub fn approximate(&mut self) {
        self.approximate = true;
    }

    pub fn tip(&self) -> Tip {
        self.tip.clone()
    }

    /// Goes back to an earlier picture. The nodes added since stay in the graph, unused.
    pub fn return_to(&mut self, tip: Tip) {
        self.tip = tip;
    }

    /// The node of the picture so far, in its own encoding.
    pub fn node(&mut self) -> NodeId {
        if let Some(curves) = self.tip.pending_encode.take() {
            self.add_curves(curves);
        }
        self.tip.node
    }

    /// Makes a node of the same size the picture so far.
    pub fn go_on_from(&mut self, node: NodeId) {
        self.tip.node = node;
        self.tip.colour = self.tip.colour.for_colours(self.layout().colours);
    }

    pub fn point(&mut self, op: PointOp) {
        let input = self.node();
        let output = self.graph.point(input, vec![op]);
        self.go_on_from(output);
    }

    pub fn curve(&mut self, curve: Curve) {
        self.point(PointOp::Curve(curve));
    }

    pub fn in_linear_light(&mut self, curves: Vec<Curve>) {
        self.light();
        self.add_curves(curves);
    }

    /// The node of the picture so far in linear light. The next [`Self::go_on_from`] must be given
    /// linear light too.
    pub fn light(&mut self) -> NodeId {
        if self.tip.pending_encode.is_none() {
            let Transfer { decode, encode } = self.colour().transfer().clone();
            self.add_curves(decode);
            self.tip.pending_encode = Some(encode);
        }
        self.tip.node
    }

    /// A node with the lightness of the picture so far, and its alpha. The chain is left in [`Self::light`].
    pub fn lightness(&mut self) -> NodeId {
        let light = self.light();
        let to_grey = (!self.is_grey()).then(|| PointOp::ToGrey(self.colour().luminance()));
        let curves = [Curve::Clamp { low: [0.0; 3], high: [1e6; 3] }, Curve::gamma(f64::from(GAMMA).recip())];
        self.graph.point(light, to_grey.into_iter().chain(curves.map(PointOp::Curve)).collect())
    }

    /// Multiplies the light by a node of gains.
    pub fn amplify(&mut self, gains: NodeId) {
        let light = self.light();
        self.tip.node = self.graph.product(light, gains);
    }

    /// Applies an operation of Oklab, if the picture has colours.
    pub fn in_oklab(&mut self, change: PointOp) {
        if !self.is_grey() {
            let (light, ops) = (self.light(), oklab::around(change, self.colour()));
            self.tip.node = self.graph.point(light, ops);
        }
    }

    /// Adds what `add` makes of the picture so far, in an encoding whose steps look about equal.
    pub fn as_seen(&mut self, add: impl FnOnce(&mut Graph, NodeId) -> NodeId) {
        let gamma = self.colour().is_linear().then_some(f64::from(GAMMA));
        let node = self.node();
        let input = self.graph.curves(node, gamma.map(|gamma| Curve::gamma(gamma.recip())));
        let output = add(&mut self.graph, input);
        self.tip.node = self.graph.curves(output, gamma.map(Curve::gamma));
    }

    pub fn require_rgb(&mut self) {
        if self.is_grey() {
            self.point(PointOp::ToRgb);
        }
    }

    /// The picture's numbers for a colour of sRGB. A grey picture becomes RGB if it must.
    pub fn paint(&mut self, colour: [f64; 3]) -> [f32; 3] {
        if colour != [colour[0]; 3] && !self.is_mask() {
            self.require_rgb();
        }
        self.colour().colour_from_srgb(colour).map(|value| value as f32)
    }

    /// Converts the colours, and states the new profile.
    pub fn convert_profile(&mut self, target: &Profile, rendering: Rendering) -> Result<()> {
        self.tip.press = target.is_for_a_press().then(|| Press { profile: target.clone(), rendering });
        if self.tip.press.is_none() && self.colour().stated_profile() != Some(target) {
            self.convert(|source| conversion(source, target, rendering))?;
            self.tip.colour = ColourSpace::stated(target.clone());
        }
        Ok(())
    }

    /// Makes the picture RGB, and adds the operations that `from` gives for its profile.
    pub fn convert(&mut self, from: impl FnOnce(&Profile) -> Result<Vec<PointOp>>) -> Result<()> {
        self.require_rgb();
        for op in from(self.colour().profile())? {
            self.point(op);
        }
        Ok(())
    }

    pub fn press(&self) -> Option<Press> {
        self.tip.press.clone()
    }

    /// Makes it linear light, in its own primaries if it has any.
    pub fn decode_to_light(&mut self) -> Result<()> {
        match self.colour().profile().without_curve() {
            None => self.convert_profile(&Profile::linear(), Rendering::default())?,
            Some(_) if self.colour().is_linear() => {}
            Some(linear) => {
                self.light();
                self.tip.pending_encode = None;
                self.tip.colour = ColourSpace::stated(linear.for_colours(self.layout().colours));
            }
        }
        Ok(())
    }

    /// Gives linear light with no stated profile the curve of sRGB, which has the same primaries.
    pub fn encode_as_srgb(&mut self) {
        let srgb = ColourSpace::implied_by(Depth::U8);
        self.node();
        self.add_curves(srgb.transfer().encode.clone());
        self.tip.colour = srgb;
    }

    /// Converts for a monitor, which is sRGB unless it has a profile. With a profile that cannot be converted
    /// from, the numbers are shown as they are, which is better than nothing.
    pub fn convert_for_display(&mut self, monitor: Option<&Profile>) {
        let target = monitor.cloned().unwrap_or_else(Profile::srgb);
        if self.press().is_some_and(|press| self.convert(|source| press.proof(source, &target)).is_ok()) {
            self.tip.colour = ColourSpace::stated(target);
        } else if monitor.is_some() {
            self.convert_profile(&target, FOR_A_MONITOR).ok();
        } else if self.colour().stated_profile().is_some() {
            self.convert_profile(&Profile::srgb(), Rendering::default()).ok();
        } else if self.colour().is_linear() {
            self.encode_as_srgb();
        }
    }

    /// Makes it grey, with white where its press cannot print the colour. Without a press it is black.
    pub fn mark_out_of_gamut(&mut self) {
        self.fit(Layout::RGB8);
        if self.press().is_none_or(|press| self.convert(|source| press.gamut_warning(source)).is_err()) {
            self.point(PointOp::ToGrey([0.0; 3]));
        }
    }

    /// Makes the channels those of `layout`: grey is spread to RGB or RGB becomes its luma, and alpha is
    /// put on white.
    pub fn fit(&mut self, layout: Layout) {
        if layout.colours == 3 {
            self.require_rgb();
        } else if !self.is_grey() {
            self.point(PointOp::ToGrey(LUMA));
        }
        if self.layout().alpha && !layout.alpha {
            self.point(PointOp::Flatten);
        }
    }

    /// The square is in working pixels.
    pub fn neighbourhood(&mut self, square: Neighbourhood) {
        // A sum needs every term, so the holes within its reach get the colours of the nearest pixels.
        if self.has_holes() && !matches!(square, Neighbourhood::Median { .. }) {
            let sigma = (square.radius() as f64 / 3.0).max(0.5);
            let spread = self.soft_copy(Blur::Gaussian { sigma });
            self.take_colours(spread, true);
        }
        let input = self.node();
        self.tip.node = self.graph.neighbourhood(input, square);
    }

    /// A Gaussian of this sigma in full-size pixels, as the graph takes it.
    pub fn gaussian(&self, sigma: f64) -> Blur {
        let sigma = sigma * self.scale();
        if self.level() > 0 && sigma < FAINT_SIGMA { Blur::Faint { sigma } } else { Blur::Gaussian { sigma } }
    }

    /// A node with a blurred copy of the picture so far, in which holes have no weight.
    pub fn soft_copy(&mut self, blur: Blur) -> NodeId {
        let input = self.node();
        self.softened(input, blur)
    }

    /// The same of a node that has the picture's alpha.
    pub fn softened(&mut self, input: NodeId, blur: Blur) -> NodeId {
        if !self.has_holes() {
            return self.graph.blur(input, blur);
        }
        let weighted = self.graph.point(input, vec![PointOp::Premultiply]);
        let blurred = self.graph.blur(weighted, blur);
        self.graph.point(blurred, vec![PointOp::Unpremultiply])
    }

    /// Takes the colours of `copy`, either in the holes or everywhere else. The holes stay holes.
    pub fn take_colours(&mut self, copy: NodeId, in_holes: bool) {
        let input = self.node();
        self.tip.node = self.graph.combine(Formula::TakeColours { in_holes }, vec![input, copy]);
    }

    /// Adds what `add` makes of the picture so far, with colour weighted by alpha meanwhile.
    pub fn alpha_weighted(&mut self, add: impl FnOnce(&mut Graph, NodeId) -> NodeId) {
        let has_alpha = self.layout().alpha;
        if has_alpha {
            self.point(PointOp::Premultiply);
        }
        let input = self.node();
        self.tip.node = add(&mut self.graph, input);
        if has_alpha {
            let is_binary = self.alpha == AlphaKind::Holes;
            self.point(if is_binary { PointOp::UnpremultiplyHoles } else { PointOp::Unpremultiply });
        }
    }

    pub fn paste(&mut self, paste: Paste) {
        let input = self.node();
        self.tip.node = self.graph.paste(input, paste);
    }

    /// A node in which a side picture lies over the picture so far. `to_upright` maps positions in
    /// the side picture to the upright source.
    pub fn lay_over(&mut self, side: NodeId, to_upright: Affine) -> NodeId {
        let (to_side, size) = (self.working_to_upright().then(to_upright.inverse()), self.working_size());
        self.graph.warp(side, &[to_side], size, Interpolation::Linear)
    }

    /// How many pixels of the source one full-size pixel spans, in the middle of the picture so far.
    pub fn source_pixel(&self) -> f64 {
        self.tip.to_source.near(self.size().centre()).stretch()[0]
    }

    /// Leaves a remark on the step that is being added.
    pub fn note(&mut self, note: Note) {
        self.notes.push((self.graph.step - 1, note));
    }

    /// The pipeline that makes the picture so far, at this depth.
    pub fn schedule(&mut self, depth: Depth) -> Pipeline {
        let output = self.node();
        plan::schedule(&self.graph, output, depth)
    }

    /// The same in two parts, which meet ahead of the step of this index. See [`plan::schedule_around`].
    pub fn schedule_around(&mut self, depth: Depth, step: usize) -> Option<(Pipeline, Pipeline)> {
        let output = self.node();
        plan::schedule_around(&self.graph, output, depth, step + 1)
    }

    /// Nearly the same from a reduced copy of the source. See [`plan::schedule_reduced`].
    pub fn schedule_reduced(
        &mut self,
        depth: Depth,
        reduction: plan::Reduction,
        margin: f64,
    ) -> Option<Pipeline> {
        let output = self.node();
        plan::schedule_reduced(&self.graph, output, depth, reduction, margin)
    }

    /// The pipeline that takes a further plane of the source, such as its infrared, through the same
    /// geometry. It makes floats.
    pub fn schedule_plane(&self, layout: Layout) -> Pipeline {
        let mut graph = Graph::new(Shape { layout, ..self.graph[Graph::SOURCE].shape });
        let (from_working, to_level) = (1.0 / self.scale(), 0.5f64.powi(self.source_level as i32));
        let to_plane = self
            .to_source()
            .after(Affine::scale(from_working, from_working))
            .then(Affine::scale(to_level, to_level));
        let mut output = Graph::SOURCE;
        if (to_plane.as_affine(), self.working_size()) != (Some(Affine::IDENTITY), graph[output].shape.size) {
            output = graph.warp(output, &[to_plane], self.working_size(), Interpolation::Linear);
        }
        plan::schedule(&graph, output, Depth::F32)
    }

    fn add_curves(&mut self, curves: Vec<Curve>) {
        self.tip.node = self.graph.curves(self.tip.node, curves);
    }
}
