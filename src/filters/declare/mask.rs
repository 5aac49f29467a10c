//! A step's mask, and the one place where masks are applied. No filter knows of them.

use std::sync::Arc;

use super::chain::{Chain, Tip};
use super::picture_file::Levels;
use super::query::Analyst;
use super::shape::{Figure, MaskShape, REFINE};
use crate::base::error::Result;
use crate::base::geometry::{Affine, Size};
use crate::graph::{
    Blur, Drawing, Formula, LUMA, Layer, MaskMode, Mixing, NodeId, Paste, PointOp, SidePicture, Support,
};

/// The blur that finds a refined shape's neighbours, as a share of the distance that its edge may move.
const REFINE_SIGMA: f64 = 0.75;
/// Below this sigma in working pixels, refining would move an edge by less than a pixel.
const LEAST_REFINE_SIGMA: f64 = 0.5;
/// Where a shape overshot an edge, the first round's colours are mixed. The second mends that.
const REFINE_ROUNDS: usize = 2;

/// Shapes, in the order in which they are combined. Without any, the step applies everywhere.
/// Clones share them, and are quick to compare.
#[derive(Clone, Default)]
pub(crate) struct Mask(Arc<Vec<MaskShape>>);

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Mask {
    pub fn shapes(&self) -> &[MaskShape] {
        &self.0
    }

    pub(super) fn shapes_mut(&mut self) -> &mut Vec<MaskShape> {
        Arc::make_mut(&mut self.0)
    }

    pub(super) fn read_files(&mut self) -> Result<()> {
        for shape in self.shapes_mut() {
            shape.read_files()?;
        }
        Ok(())
    }

    /// Makes the picture so far `marks`, or else white, times the mask: one channel of floats.
    pub(super) fn draw_alone(
        &self,
        chain: &mut Chain,
        analyst: &dyn Analyst,
        marks: Option<Paste>,
    ) -> Result<()> {
        let (input, size) = (chain.node(), chain.working_size());
        // A pipeline must lead back to its source, which a mask's file does not.
        let even = Mixing { invert: marks.is_none(), opacity: f32::from(marks.is_none()), ..Mixing::PLAIN };
        let mut node = chain.graph.draw(input, None, Drawing::new(size, vec![Layer::nowhere(even, size)]));
        if let Some(marks) = marks {
            node = chain.graph.paste(node, marks);
        }
        if !self.shapes().is_empty() {
            let (mask, _) = MaskBuilder::new(chain, input).build(self.shapes(), analyst)?;
            node = chain.graph.combine(
                Formula::Merge(Mixing { mode: MaskMode::Intersect, ..Mixing::PLAIN }),
                vec![mask, node],
            );
        }
        chain.go_on_from(node);
        chain.tip.is_mask = true;
        Ok(())
    }

    /// Lets `lower` add a step to the chain, and blends its result with its input.
    pub(super) fn around<T>(
        &self,
        chain: &mut Chain,
        analyst: &dyn Analyst,
        lower: impl FnOnce(&mut Chain) -> Result<T>,
    ) -> Result<T> {
        if self.shapes().is_empty() {
            return lower(chain);
        }
        let (input, before) = (chain.node(), chain.tip());
        let (mask, support) = MaskBuilder::new(chain, input).build(self.shapes(), analyst)?;
        let is_reversed = chain.is_reversed();
        let outcome = lower(chain)?;
        blend(chain, before, mask, support);
        chain.set_reversed(is_reversed);
        Ok(outcome)
    }
}

fn blend(chain: &mut Chain, before: Tip, mask: NodeId, support: Support) {
    let (mut after_node, after, is_after_grey) = (chain.node(), chain.tip(), chain.is_grey());
    chain.return_to(before);
    if is_after_grey && !chain.is_grey() {
        // The picture keeps its colours and their profile, as most of it may be outside the mask.
        after_node = chain.graph.point(after_node, vec![PointOp::ToRgb]);
    } else if !is_after_grey {
        chain.require_rgb();
    }
    let before_node = chain.node();
    if is_after_grey == chain.is_grey() {
        chain.return_to(after);
    }
    let blended = chain.graph.combine(Formula::Blend(Arc::new(support)), vec![before_node, after_node, mask]);
    chain.go_on_from(blended);
}

/// Turns shapes into nodes. Neighbouring shapes that are only drawn become a single node.
struct MaskBuilder<'a> {
    chain: &'a mut Chain,
    /// The step's input.
    picture: NodeId,
    /// The mask so far, and the layers that are still to be drawn into it.
    mask: Option<NodeId>,
    undrawn: Vec<Layer>,
    support: Support,
    sheet: Option<Sheet>,
}

/// Shapes are placed by affine maps. After a step that bends the picture, they are drawn on a sheet that
/// lies on the source instead, and that is bent in the same way.
#[derive(Clone, Copy)]
struct Sheet {
    size: Size,
    to_upright: Affine,
}

impl<'a> MaskBuilder<'a> {
    fn new(chain: &'a mut Chain, picture: NodeId) -> Self {
        let pixel = (chain.source_pixel() / chain.scale()).max(1.0);
        let sheet =
            Sheet { size: chain.upright_size().scaled(1.0 / pixel), to_upright: Affine::scale(pixel, pixel) };
        let sheet = chain.to_source().as_affine().is_none().then_some(sheet);
        Self { chain, picture, mask: None, undrawn: Vec::new(), support: Support::default(), sheet }
    }

    fn build(mut self, shapes: &[MaskShape], analyst: &dyn Analyst) -> Result<(NodeId, Support)> {
        let shown: Vec<MaskShape> = shapes.iter().filter(|shape| shape.enabled).cloned().collect();
        for group in shown.chunk_by(are_refined_together) {
            self.add_group(group, analyst)?;
        }
        if shown.is_empty() {
            let size = self.sheet.map_or(self.chain.working_size(), |sheet| sheet.size);
            self.undrawn.push(Layer::nowhere(Mixing::PLAIN, size));
        }
        self.draw_undrawn();
        Ok((self.mask.expect("a mask has a shape"), self.support))
    }

    fn add_group(&mut self, group: &[MaskShape], analyst: &dyn Analyst) -> Result<()> {
        let (source, mixing) = (self.chain.upright_size(), group[0].mixing());
        let sigma = REFINE_SIGMA * group[0].value(&REFINE).in_pixels(source) / self.chain.source_pixel()
            * self.chain.scale();
        let is_refined = sigma >= LEAST_REFINE_SIGMA;
        let (mut layers, mut from_files) = (Vec::new(), None);
        for shape in group {
            match (shape.kind.figure)(shape, source, self.chain.colour()) {
                Figure::Drawn { field, to_field } => {
                    let (to_upright, size) = match self.sheet {
                        Some(sheet) if !field.reads_colour() => (sheet.to_upright, sheet.size),
                        _ => (self.chain.working_to_upright().near([0.0; 2]), self.chain.working_size()),
                    };
                    layers.push(Layer::new(field, to_upright.then(to_field), Mixing::PLAIN, size));
                }
                Figure::File(file) => {
                    let grey = self.stretched(&analyst.read(&file)?);
                    from_files = Some(self.merge(Mixing::PLAIN, grey, from_files));
                }
            }
        }
        let margin = if is_refined { (REFINE_ROUNDS as f64 * 3.0 * sigma) as usize + 2 } else { 0 };
        self.support.push(
            mixing,
            if from_files.is_some() || self.sheet.is_some() { Vec::new() } else { layers.clone() },
            margin,
        );
        if !is_refined && from_files.is_none() {
            self.undrawn.extend(layers.into_iter().map(|layer| Layer { mixing, ..layer }));
            return Ok(());
        }
        let mut shape = self.draw(layers, from_files).expect("a group has a shape");
        if is_refined {
            shape = self.refined(shape, sigma);
        }
        self.draw_undrawn();
        self.mask = Some(self.merge(mixing, shape, self.mask));
        Ok(())
    }

    fn draw_undrawn(&mut self) {
        let layers = std::mem::take(&mut self.undrawn);
        self.mask = self.draw(layers, self.mask);
    }

    fn draw(&mut self, layers: Vec<Layer>, onto: Option<NodeId>) -> Option<NodeId> {
        let (mut mask, sheet) = (onto, self.sheet);
        let sheet_for = |layer: &Layer| sheet.filter(|_| !layer.field.reads_colour());
        for run in layers.chunk_by(|a, b| sheet_for(a).is_some() == sheet_for(b).is_some()) {
            let Some(sheet) = sheet_for(&run[0]) else {
                let drawing = Drawing::new(self.chain.working_size(), run.to_vec());
                mask = Some(self.chain.graph.draw(self.picture, mask, drawing));
                continue;
            };
            // Layers make max(m a, b) of a mask m: b is what they make of 0, and a what those that
            // take away leave of 1.
            let all = Layer::nowhere(Mixing { invert: true, ..Mixing::PLAIN }, sheet.size);
            let takers =
                Vec::from_iter(run.iter().filter(|layer| layer.mixing.mode != MaskMode::Add).cloned());
            if mask.is_some() && !takers.is_empty() {
                let left = self.draw_on(sheet, [vec![all], takers].concat());
                mask = Some(self.merge(Mixing { mode: MaskMode::Intersect, ..Mixing::PLAIN }, left, mask));
            }
            let drawn = self.draw_on(sheet, run.to_vec());
            mask = Some(self.merge(Mixing::PLAIN, drawn, mask));
        }
        mask
    }

    fn draw_on(&mut self, sheet: Sheet, layers: Vec<Layer>) -> NodeId {
        let blank = self.chain.graph.side(SidePicture::blank(sheet.size));
        let drawn = self.chain.graph.draw(blank, None, Drawing::new(sheet.size, layers));
        self.chain.lay_over(drawn, sheet.to_upright)
    }

    fn merge(&mut self, mixing: Mixing, shape: NodeId, into: Option<NodeId>) -> NodeId {
        self.chain.graph.combine(Formula::Merge(mixing), [shape].into_iter().chain(into).collect())
    }

    /// A file's grey, stretched over the source. Where the file is transparent, that is 0.
    fn stretched(&mut self, levels: &Levels) -> NodeId {
        let (source, full) = (self.chain.upright_size(), levels[0].shape.size);
        let to_upright =
            Affine::scale(source.width as f64 / full.width as f64, source.height as f64 / full.height as f64);
        // The coarsest level that still has a pixel for each of the picture's.
        let middle = self.chain.working_size().centre();
        let [across, down] =
            self.chain.working_to_upright().near(middle).then(to_upright.inverse()).stretch();
        let level = ((across.min(down) + 1e-6).log2().max(0.0) as usize).min(levels.len() - 1);
        let side = f64::from(1 << level);
        let file = self.chain.graph.side(levels[level].clone());
        let laid = self.chain.lay_over(file, Affine::scale(side, side).then(to_upright));
        let layout = levels[0].shape.layout;
        let ops = [(layout.alpha, PointOp::Premultiply), (layout.colours == 3, PointOp::ToGrey(LUMA))];
        self.chain
            .graph
            .point(laid, ops.into_iter().filter_map(|(applies, op)| applies.then_some(op)).collect())
    }

    fn refined(&mut self, mut shape: NodeId, sigma: f64) -> NodeId {
        // A wider blur would see no more of the picture.
        let size = self.chain.working_size();
        let blur = Blur::Gaussian { sigma: sigma.min(size.width.max(size.height) as f64) };
        let graph = &mut self.chain.graph;
        let moments = graph.combine(Formula::Moments, vec![self.picture]);
        let moments = graph.blur(moments, blur);
        for _ in 0..REFINE_ROUNDS {
            let weighed = graph.combine(Formula::Weigh, vec![self.picture, shape]);
            let weighed = graph.blur(weighed, blur);
            shape = graph.combine(Formula::Snap, vec![self.picture, shape, moments, weighed]);
        }
        shape
    }
}

/// Shapes that are added alike, such as the strokes of one brush, have one outline between them.
fn are_refined_together(a: &MaskShape, b: &MaskShape) -> bool {
    let mixing = a.mixing();
    a.value(&REFINE).number() > 0.0
        && a.value(&REFINE) == b.value(&REFINE)
        && mixing == b.mixing()
        && mixing.mode == MaskMode::Add
        && !mixing.invert
}
