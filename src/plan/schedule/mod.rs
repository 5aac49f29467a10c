//! The scheduler: from a graph, which says what is computed, to a pipeline, which says how.

mod rewrite;

mod fuse;
mod resample;

mod cut;
mod expand;
mod head;
mod reorder;

pub(crate) use head::Reduction;

use super::pipeline::Pipeline;
use crate::graph::{Graph, NodeId};
use crate::raster::Depth;

/// The pipeline that makes `output` at this depth.
pub(crate) fn schedule(graph: &Graph, output: NodeId, depth: Depth) -> Pipeline {
    let (graph, output) = optimise(graph, output, depth);
    cut::into_stages(&graph, output)
}

/// The same pixels, bit for bit, from two pipelines: one for the work ahead of a recipe's `step`,
/// and one whose source is the output of that. `None` if there is no such work worth keeping.
pub(crate) fn schedule_around(
    graph: &Graph,
    output: NodeId,
    depth: Depth,
    step: usize,
) -> Option<(Pipeline, Pipeline)> {
    let (graph, output) = optimise(graph, output, depth);
    let middle = cut::input_of_step(&graph, output, step)?;
    let (rest, rest_output) = rewrite::starting_at(&graph, middle, output);
    Some((cut::into_stages(&graph, middle), cut::into_stages(&rest, rest_output)))
}

/// Nearly the same pixels, from a reduced copy of the source. `None` unless the graph begins with a
/// shrink, after crops and turns at most, and the copy has `margin` samples to each pixel of that.
pub(crate) fn schedule_reduced(
    graph: &Graph,
    output: NodeId,
    depth: Depth,
    reduction: Reduction,
    margin: f64,
) -> Option<Pipeline> {
    let (graph, output) = rewrite::rebuild(graph, output, reorder::shrinks_first);
    let (graph, output) = head::from_reduction(&graph, output, reduction, margin)?;
    let (graph, output) = optimise_ordered(&graph, output, depth);
    Some(cut::into_stages(&graph, output))
}

fn optimise(graph: &Graph, output: NodeId, depth: Depth) -> (Graph, NodeId) {
    let (graph, output) = rewrite::rebuild(graph, output, reorder::shrinks_first);
    optimise_ordered(&graph, output, depth)
}

/// Crops and shrinks have been put first.
fn optimise_ordered(graph: &Graph, output: NodeId, depth: Depth) -> (Graph, NodeId) {
    let (graph, output) = rewrite::rebuild(graph, output, fuse::masks);
    let (mut graph, output) = rewrite::rebuild(&graph, output, expand::to_operations);
    let output = graph.point_to(output, Vec::new(), depth);
    let (graph, output) = rewrite::rebuild(&graph, output, fuse::points);
    let (graph, output) = rewrite::rebuild(&graph, output, fuse::conversions);
    rewrite::rebuild(&graph, output, reorder::turns_last)
}
