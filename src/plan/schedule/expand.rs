//! Leaves only what a device can run: blurs and resizes become taps, and integers become floats
//! ahead of the operations that need them.

use super::resample::Resampler;
use super::rewrite::Rewriter;
use crate::graph::{Blur, Node, NodeId, NodeKind};
use crate::raster::Depth;

pub(super) fn to_operations(rewriter: &mut Rewriter, mut node: Node) -> NodeId {
    if !node.operation().is_some_and(|operation| operation.takes_any_depth()) {
        for input in &mut node.inputs {
            *input = as_floats(rewriter, *input);
        }
    }
    match node.kind {
        NodeKind::Blur(Blur::Gaussian { sigma }) => {
            Resampler::new(&mut rewriter.graph, node.inputs[0]).gaussian(sigma)
        }
        NodeKind::Blur(Blur::Faint { sigma }) => {
            Resampler::new(&mut rewriter.graph, node.inputs[0]).faint_gaussian(sigma)
        }
        NodeKind::Resize(kernel) => {
            Resampler::new(&mut rewriter.graph, node.inputs[0]).resize(node.shape.size, kernel)
        }
        NodeKind::Source | NodeKind::Side(_) | NodeKind::Operation(_) => rewriter.keep(node),
    }
}

/// The branches of a fork share one conversion.
fn as_floats(rewriter: &mut Rewriter, id: NodeId) -> NodeId {
    if rewriter.graph[id].shape.layout.depth == Depth::F32 {
        return id;
    }
    *rewriter.floats.entry(id).or_insert_with(|| rewriter.graph.point(id, Vec::new()))
}
