//! Joins neighbouring point operations into one pass, and folds those that multiply out.

use std::sync::Arc;

use super::rewrite::Rewriter;
use crate::base::geometry::Axis;
use crate::graph::{Curve, Formula, Masked, Node, NodeId, Operation, PointOp, Relight};

/// Merges a node of point operations with the one before it, and drops one that does nothing.
pub(super) fn points(rewriter: &mut Rewriter, node: Node) -> NodeId {
    let Some(Operation::Point(added)) = node.operation() else { return rewriter.keep(node) };
    let (mut ops, input) = rewriter.unshared_points(node.inputs[0]).unwrap_or((Vec::new(), node.inputs[0]));
    for op in added {
        push_folded(&mut ops, op.clone());
    }
    if ops.is_empty() && rewriter.graph[input].shape == node.shape {
        return input;
    }
    rewriter.graph.point_to(input, ops, node.shape.layout.depth)
}

/// Has sums down the columns read integers themselves, in place of a copy that is four times the size.
pub(super) fn conversions(rewriter: &mut Rewriter, mut node: Node) -> NodeId {
    if matches!(node.operation(), Some(Operation::Taps(taps)) if taps.axis == Axis::Y)
        && let Some((ops, integers)) = rewriter.unshared_points(node.inputs[0])
        && ops.is_empty()
    {
        node.inputs[0] = integers;
    }
    rewriter.keep(node)
}

/// Turns point operations under a drawn mask into one point operation, so that the fork costs no
/// buffers and no passes.
pub(super) fn masks(rewriter: &mut Rewriter, node: Node) -> NodeId {
    if let (Some(Operation::Combine(Formula::Blend(_))), &[before, after, mask]) =
        (node.operation(), &node.inputs[..])
    {
        let (after, mask) = (&rewriter.graph[after], &rewriter.graph[mask]);
        if let (Some(Operation::Point(ops)), Some(Operation::Draw(drawing))) =
            (after.operation(), mask.operation())
            && after.inputs == [before]
            && mask.inputs == [before]
        {
            let masked = Masked { ops: ops.clone(), mask: drawing.clone() };
            return rewriter.graph.point(before, vec![PointOp::Masked(Arc::new(masked))]);
        }
    }
    rewriter.keep(node)
}

fn push_folded(ops: &mut Vec<PointOp>, mut op: PointOp) {
    if let Some(both) = ops.last().and_then(|last| folded(last, &op)) {
        ops.pop();
        op = both;
    }
    if let [.., decode, gains] = &ops[..]
        && let Some(relight) = as_relight(decode, gains, &op)
    {
        ops.truncate(ops.len() - 2);
        op = relight;
    }
    if op != PointOp::Curve(Curve::line(1.0, 0.0)) {
        ops.push(op);
    }
}

/// One operation that does `first` and then `second`, if there is one and its numbers stay in range.
fn folded(first: &PointOp, second: &PointOp) -> Option<PointOp> {
    match (first, second) {
        (
            PointOp::Curve(Curve::Line { scale: first_scale, offset: first_offset }),
            PointOp::Curve(Curve::Line { scale: second_scale, offset: second_offset }),
        ) => {
            let scale = [0, 1, 2].map(|c| first_scale[c] * second_scale[c]);
            let offset = [0, 1, 2].map(|c| first_offset[c].mul_add(second_scale[c], second_offset[c]));
            let is_finite = scale.iter().chain(&offset).all(|number| number.is_finite());
            is_finite.then_some(PointOp::Curve(Curve::Line { scale, offset }))
        }
        (PointOp::Matrix(first), PointOp::Matrix(second)) => {
            let rows = second.map(|row| times(row, first));
            rows.as_flattened().iter().all(|number| number.is_finite()).then_some(PointOp::Matrix(rows))
        }
        (PointOp::Matrix(first), PointOp::ToGrey(weights)) => Some(PointOp::ToGrey(times(*weights, first))),
        _ => None,
    }
}

/// One operation for a gain between the way into linear light and the way back.
fn as_relight(first: &PointOp, second: &PointOp, third: &PointOp) -> Option<PointOp> {
    let (
        PointOp::Curve(Curve::Power(decode)),
        PointOp::Curve(Curve::Line { scale: gains, offset: [0.0, 0.0, 0.0] }),
        PointOp::Curve(Curve::Power(encode)),
    ) = (first, second, third)
    else {
        return None;
    };
    let [red, green, blue] = [0, 1, 2].map(|c| Relight::new(decode[c], gains[c], encode[c]));
    Some(PointOp::Curve(Curve::Relight(Arc::new([red?, green?, blue?]))))
}

fn times(row: [f32; 3], matrix: &[[f32; 3]; 3]) -> [f32; 3] {
    [0, 1, 2]
        .map(|column| (0..3).map(|i| f64::from(row[i]) * f64::from(matrix[i][column])).sum::<f64>() as f32)
}
