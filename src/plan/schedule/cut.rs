//! Cuts a graph into stages.
//!
//! A stage computes each tile with its whole halo, so a graph is one stage unless halos make that
//! wasteful. A later stage reads finished rows of an earlier one, and a fork may cross a cut.

use std::collections::BTreeSet;

use crate::base::geometry::Size;
use crate::graph::{Graph, Node, NodeId, NodeKind, Operation, PointOp};
use crate::plan::pipeline::Pipeline;
use crate::plan::stage::{Origin, Pass, Stage, StageInput};

/// A stage ends once a single output pixel needs more than this many inputs along a side.
const WIDEST_HALO: usize = 160;
/// It also ends ahead of a halo that would cost its passes more than this for a single output pixel,
/// in the units of [`Pass::cost`]. That is a small part of what a tile may cost, so one always fits.
const COSTLIEST_HALO: f64 = 3e7;
const PIXEL: Size = Size::new(1, 1);

/// `graph` holds only sources and operations.
pub(super) fn into_stages(graph: &Graph, output: NodeId) -> Pipeline {
    let source = graph[Graph::SOURCE].shape;
    if output == Graph::SOURCE {
        return Pipeline::copy(source);
    }
    let readers = graph.readers(output);
    let used: Vec<NodeId> = (0..=output.0).filter(|&index| readers[index] > 0).map(NodeId).collect();
    let mut cuts = Cuts { graph, ends: BTreeSet::from([output]) };
    for &id in &used {
        cuts.cut_around(id);
    }
    cuts.cut_shared_work(&used);
    Pipeline { source, stages: cuts.ends.iter().map(|&end| cuts.stage_ending_at(end)).collect() }
}

/// The last node that is ahead of a recipe's `step` and is worth keeping while that step is edited.
pub(super) fn input_of_step(graph: &Graph, output: NodeId, step: usize) -> Option<NodeId> {
    // The search goes back from the output. Where only one node is open, all ways lead through it.
    let mut open = BTreeSet::from([output]);
    while let Some(id) = open.pop_last() {
        let node = &graph[id];
        if open.is_empty() && id != output && node.step < step && is_worth_keeping(node) {
            return Some(id);
        }
        open.extend(&node.inputs);
    }
    None
}

fn is_worth_keeping(node: &Node) -> bool {
    match node.operation() {
        Some(Operation::Point(ops)) => ops.iter().any(|op| matches!(op, PointOp::Masked(_))),
        Some(Operation::Remap(_)) | None => false,
        Some(_) => true,
    }
}

struct Cuts<'a> {
    graph: &'a Graph,
    /// The last node of each stage.
    ends: BTreeSet<NodeId>,
}

impl Cuts<'_> {
    /// Whether a stage that reads this node takes it as an input, and does not compute it.
    fn is_boundary(&self, id: NodeId) -> bool {
        self.ends.contains(&id) || self.graph[id].operation().is_none()
    }

    /// Makes the cuts that this node calls for. Those of all earlier nodes have been made.
    fn cut_around(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let Some(operation) = node.operation() else { return };
        if matches!(operation, Operation::Taps(taps) if taps.ends_reduction) {
            self.ends.insert(id);
        }
        let input = node.inputs[0];
        if matches!(operation, Operation::Shrinkage(shrinkage) if shrinkage.is_reduced) {
            self.ends.insert(id);
        } else if matches!(operation, Operation::Paste(_)) {
            if !self.is_boundary(input) {
                self.ends.insert(input);
            }
            self.ends.insert(id);
        }
        if self.is_boundary(input) || (!operation.has_halo() && operation.keeps_row_order()) {
            return;
        }
        let before = self.stage_ending_at(input);
        let halos = &before.largest_needs(PIXEL)[..before.inputs.len()];
        let is_too_wide = halos.iter().any(|halo| halo.width.max(halo.height) > WIDEST_HALO);
        let is_too_costly = before.cost(operation.largest_need(PIXEL, before.output().size)) > COSTLIEST_HALO;
        // A turn needs a store, which had better hold the smaller picture.
        let has_shrunk = before.inputs.iter().any(|earlier| before.output().bytes() < earlier.shape.bytes());
        if (operation.has_halo() && (is_too_wide || is_too_costly))
            || (!operation.keeps_row_order() && has_shrunk)
        {
            self.ends.insert(input);
        }
    }

    /// Where a fork crosses a cut, each branch would compute all that comes before it. That is
    /// left so for light work, which costs less than a further stage would.
    fn cut_shared_work(&mut self, used: &[NodeId]) {
        let mut stages_of = vec![BTreeSet::new(); self.graph.nodes().len()];
        for &id in used.iter().rev() {
            let node = &self.graph[id];
            let is_light = matches!(
                node.operation(),
                None | Some(Operation::Point(_) | Operation::Remap(_) | Operation::Draw(_))
            );
            if stages_of[id.0].len() > 1 && !is_light {
                self.ends.insert(id);
            }
            let stages = if self.ends.contains(&id) { BTreeSet::from([id]) } else { stages_of[id.0].clone() };
            for input in &node.inputs {
                stages_of[input.0].extend(&stages);
            }
        }
    }

    fn stage_ending_at(&self, end: NodeId) -> Stage {
        let (mut boundaries, mut computed) = (BTreeSet::new(), BTreeSet::from([end]));
        let mut unvisited = self.graph[end].inputs.clone();
        while let Some(id) = unvisited.pop() {
            if self.is_boundary(id) {
                boundaries.insert(id);
            } else if computed.insert(id) {
                unvisited.extend(&self.graph[id].inputs);
            }
        }
        let (boundaries, computed) = (Vec::from_iter(boundaries), Vec::from_iter(computed));
        let value_of = |id: &NodeId| {
            boundaries
                .binary_search(id)
                .unwrap_or_else(|_| boundaries.len() + computed.partition_point(|other| other < id))
        };
        let mut passes = Vec::new();
        for &id in &computed {
            let node = &self.graph[id];
            passes.push(Pass {
                operation: node.operation().expect("any other node is a boundary").clone(),
                operands: node.inputs.iter().map(value_of).collect(),
                input: self.graph[node.inputs[0]].shape,
                output: node.shape,
            });
        }
        Stage { inputs: boundaries.iter().map(|&id| self.input(id)).collect(), passes }
    }

    fn input(&self, id: NodeId) -> StageInput {
        let origin = match &self.graph[id].kind {
            NodeKind::Source => Origin::Source,
            NodeKind::Side(picture) => Origin::Side(picture.clone()),
            _ => Origin::Stage(self.ends.range(..id).count()),
        };
        StageInput { origin, shape: self.graph[id].shape }
    }
}
