//! Keeps what a map says about its values true of the values that the steps make.

use crate::base::warning::{Topic, Warning};
use crate::codec::Metadata;
use crate::filters::Chain;
use crate::graph::{Formula, Graph, Kernel, Neighbourhood, Node, NodeId, NodeKind, Operation, PointOp};
use crate::raster::{Depth, Layout};

/// What the steps do to the values of the source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ValueChange {
    /// They only move or choose them.
    None,
    /// They make new values of the same quantity, as a blur of heights makes heights.
    Mixed,
    Altered,
}

/// `chain` leads from pixels of the layout `source` to those of `output`.
pub(super) fn follow_values(
    metadata: &mut Metadata,
    chain: &mut Chain,
    source: Layout,
    output: Layout,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let last = chain.node();
    let change = value_change(&chain.graph, last);
    if let Some(holes) = &mut metadata.holes {
        holes.has_new_values = change != ValueChange::None;
    }
    let is_clipped = source.depth == Depth::F32 && output.depth != Depth::F32;
    let is_map = metadata.geo.is_some() || metadata.holes.is_some();
    if is_map && is_clipped {
        let text =
            format!("its values are floats, and the {} output holds only those from 0 to 1", output.depth);
        warnings.push(Warning::new(Topic::Converted, text));
    }
    let Some(geo) = &mut metadata.geo else { return warnings };
    if output.colours != source.colours {
        if geo.gdal.drop_bands_from(0) {
            let text = "its bands change, so their descriptions, scales and offsets are dropped";
            warnings.push(Warning::new(Topic::Metadata, text));
        }
    } else if change == ValueChange::Altered || is_clipped {
        if geo.gdal.drop_scales() {
            let text = "its values change, so the bands' scale, offset and unit are dropped";
            warnings.push(Warning::new(Topic::Metadata, text));
        }
    } else if output.depth != source.depth && geo.gdal.has_scales() {
        geo.gdal.rescale(
            output.colours,
            f64::from(source.depth.white()) / f64::from(output.depth.white()),
            0.0,
        );
    }
    warnings
}

fn value_change(graph: &Graph, output: NodeId) -> ValueChange {
    let mut changes: Vec<ValueChange> = Vec::new();
    for node in &graph.nodes()[..=output.0] {
        // A blend's last input is its mask, whose values are not the picture's.
        let is_blend = matches!(node.operation(), Some(Operation::Combine(Formula::Blend(_))));
        let inputs = if is_blend { &node.inputs[..2] } else { &node.inputs };
        changes.push(inputs.iter().map(|input| changes[input.0]).fold(own_change(node), Ord::max));
    }
    changes[output.0]
}

fn own_change(node: &Node) -> ValueChange {
    let operation = match &node.kind {
        NodeKind::Source | NodeKind::Resize(Kernel::Nearest) => return ValueChange::None,
        NodeKind::Blur(_) | NodeKind::Resize(_) => return ValueChange::Mixed,
        NodeKind::Side(_) => return ValueChange::Altered,
        NodeKind::Operation(operation) => operation,
    };
    let is_weighting = |op: &PointOp| {
        matches!(
            op,
            PointOp::AddAlpha | PointOp::Premultiply | PointOp::Unpremultiply | PointOp::UnpremultiplyHoles
        )
    };
    match operation {
        Operation::Remap(_) => ValueChange::None,
        Operation::Point(ops) if ops.iter().all(is_weighting) => ValueChange::None,
        Operation::Neighbourhood(Neighbourhood::Convolve { weights, .. })
            if (weights.iter().sum::<f32>() - 1.0).abs() < 1e-5 =>
        {
            ValueChange::Mixed
        }
        Operation::Taps(_)
        | Operation::Warp(_)
        | Operation::Pad(_)
        | Operation::Paste(_)
        | Operation::Neighbourhood(Neighbourhood::Median { .. } | Neighbourhood::Bilateral { .. })
        | Operation::Combine(Formula::Unsharp { .. } | Formula::Blend(_) | Formula::TakeColours { .. }) => {
            ValueChange::Mixed
        }
        _ => ValueChange::Altered,
    }
}
