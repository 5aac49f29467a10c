//! Moves crops, shrinks and turns to where they handle the fewest bytes.
//!
//! A turn that changes the order of the rows needs all its input in a store, so the smaller that
//! input is, the better.

use super::fuse;
use super::rewrite::Rewriter;
use crate::base::geometry::Size;
use crate::graph::{Kernel, Node, NodeId, NodeKind, Operation, PointOp, Remap};

/// Puts crops and turns ahead of point operations, and shrinks ahead of turns.
pub(super) fn shrinks_first(rewriter: &mut Rewriter, node: Node) -> NodeId {
    match node.kind {
        NodeKind::Operation(Operation::Remap(remap)) => {
            add_remap(rewriter, node.inputs[0], remap, node.shape.size)
        }
        // The nearest pixel may be a tie, which a mirror would break the other way.
        NodeKind::Resize(kernel) if kernel != Kernel::Nearest => {
            shrink_then_turn(rewriter, node.inputs[0], node.shape.size, kernel)
                .unwrap_or_else(|| rewriter.keep(node))
        }
        _ => fuse::points(rewriter, node),
    }
}

/// Puts point operations ahead of a turn if they leave fewer bytes, as the last change of depth does.
pub(super) fn turns_last(rewriter: &mut Rewriter, node: Node) -> NodeId {
    if let Some(Operation::Point(ops)) = node.operation()
        && let Some((&Operation::Remap(turn), unturned)) = rewriter.unshared(node.inputs[0])
        && !turn.keeps_row_order()
        && !ops.iter().any(|op| matches!(op, PointOp::Masked(_)))
        && node.shape.layout.bytes() < rewriter.graph[unturned].shape.layout.bytes()
    {
        let narrow = rewriter.graph.point_to(unturned, ops.clone(), node.shape.layout.depth);
        return rewriter.graph.remap(narrow, turn, node.shape.size);
    }
    rewriter.keep(node)
}

fn add_remap(rewriter: &mut Rewriter, input: NodeId, remap: Remap, size: Size) -> NodeId {
    if let Some((ops, earlier)) = rewriter.unshared_points(input) {
        let moved = add_remap(rewriter, earlier, remap, size);
        return rewriter.graph.point(moved, ops);
    }
    match rewriter.unshared(input) {
        Some((&Operation::Remap(first), earlier)) => add_remap(rewriter, earlier, first.then(remap), size),
        _ if remap.is_crop() && size == rewriter.graph[input].shape.size => input,
        _ => rewriter.graph.remap(input, remap, size),
    }
}

/// The resize of `input` to `size`, if `input` was turned and is better shrunk first.
fn shrink_then_turn(rewriter: &mut Rewriter, input: NodeId, size: Size, kernel: Kernel) -> Option<NodeId> {
    let (ops, turned) = rewriter.unshared_points(input).unwrap_or((Vec::new(), input));
    let (&Operation::Remap(turn), unturned) = rewriter.unshared(turned)? else { return None };
    let turned = rewriter.graph[turned].shape;
    if turn.keeps_row_order() || rewriter.graph.floats(input, size).bytes() > turned.bytes() {
        return None;
    }
    let kept = Operation::Remap(turn).needs(turned.size.rect(), rewriter.graph[unturned].shape.size);
    let cropped = add_remap(rewriter, unturned, Remap::crop(kept), kept.size());
    let toned = if ops.is_empty() { cropped } else { rewriter.graph.point(cropped, ops) };
    let small_size = turn.orientation().apply(size);
    let small = rewriter.graph.resize(toned, small_size, kernel);
    Some(rewriter.graph.remap(small, Remap::orient(turn.orientation(), small_size), size))
}
