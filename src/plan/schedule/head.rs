//! Feeds the shrink that a graph begins with from a reduced copy of the source.

use super::resample::Resampler;
use super::rewrite;
use crate::base::geometry::{Rect, Size};
use crate::graph::{Graph, Kernel, NodeId, NodeKind, Operation, Remap};
use crate::raster::Shape;

/// A copy of a picture that is smaller by a whole number. Its sides may be rounded either way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reduction {
    pub size: Size,
    pub step: usize,
    /// If not, each sample is the mean of its square.
    pub is_wavelet: bool,
}

impl Reduction {
    pub fn new(whole: Size, size: Size) -> Option<Self> {
        let step = (whole.longer_side() as f64 / size.longer_side() as f64).round() as usize;
        let fits = |whole: usize, side: usize| whole.abs_diff(side * step) < step;
        (step > 1 && fits(whole.width, size.width) && fits(whole.height, size.height)).then_some(Self {
            size,
            step,
            is_wavelet: false,
        })
    }
}

/// `None` unless all of the source goes through one resize, after a crop at most, and the copy has
/// `margin` samples to each pixel of that.
pub(super) fn from_reduction(
    graph: &Graph,
    output: NodeId,
    Reduction { size, step, is_wavelet }: Reduction,
    margin: f64,
) -> Option<(Graph, NodeId)> {
    let readers = graph.readers(output);
    let mut used = (1..=output.0).filter(|&index| readers[index] > 0).map(NodeId);
    let (mut rect, mut input, mut id) = (graph[Graph::SOURCE].shape.size.rect(), Graph::SOURCE, used.next()?);
    if let Some(&Operation::Remap(crop)) = graph[id].operation()
        && crop.is_crop()
    {
        let Size { width, height } = graph[id].shape.size;
        rect = Rect::new(crop.origin[0] as usize, crop.origin[1] as usize, width, height);
        (input, id) = (id, used.next()?);
    }
    let (&NodeKind::Resize(kernel), new) = (&graph[id].kind, graph[id].shape.size) else { return None };
    let has_margin = |old: usize, new: usize| old as f64 >= margin * (new * step) as f64;
    if kernel == Kernel::Nearest
        || (readers[Graph::SOURCE.0], readers[input.0]) != (1, 1)
        || !(has_margin(rect.width, new.width) && has_margin(rect.height, new.height))
    {
        return None;
    }

    let mut head = Graph::new(Shape { size, ..graph[Graph::SOURCE].shape });
    head.step = graph[id].step;
    let covering = Rect::spanning(
        rect.x / step..rect.right().div_ceil(step),
        rect.y / step..rect.bottom().div_ceil(step),
    )
    .intersection(size.rect());
    let cropped = head.remap(Graph::SOURCE, Remap::crop(covering), covering.size());
    let floats = head.point(cropped, Vec::new());
    let shrunk = Resampler::new(&mut head, floats).resize_copy((step, is_wavelet), rect, new, kernel);
    Some(rewrite::with_head(graph, id, output, (head, shrunk)))
}
