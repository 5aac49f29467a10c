//! Rewrites a graph by copying it node by node, through a rule that may add something else instead.

use std::collections::{HashMap, HashSet};

use crate::graph::{Graph, Node, NodeId, Operation, PointOp};

/// The copy so far.
pub(super) struct Rewriter {
    pub graph: Graph,
    /// The nodes that have several readers. Merging one into a reader would compute it twice.
    forks: HashSet<NodeId>,
    /// For each node of integers that has been converted, its floats.
    pub floats: HashMap<NodeId, NodeId>,
}

impl Rewriter {
    pub fn keep(&mut self, node: Node) -> NodeId {
        self.graph.add(node.kind, node.inputs, node.shape)
    }

    /// The operation and the input of a node that has only one reader.
    pub fn unshared(&self, id: NodeId) -> Option<(&Operation, NodeId)> {
        let node = &self.graph[id];
        let operation = node.operation().filter(|_| !self.forks.contains(&id))?;
        Some((operation, node.inputs[0]))
    }

    /// The same, for point operations.
    pub fn unshared_points(&self, id: NodeId) -> Option<(Vec<PointOp>, NodeId)> {
        match self.unshared(id)? {
            (Operation::Point(ops), input) => Some((ops.clone(), input)),
            _ => None,
        }
    }
}

/// Copies what `output` depends on. `rule` gets each node but the source, with its inputs already
/// copied, and returns the node that stands for it in the copy.
pub(super) fn rebuild(
    graph: &Graph,
    output: NodeId,
    rule: fn(&mut Rewriter, Node) -> NodeId,
) -> (Graph, NodeId) {
    copy(graph, Graph::SOURCE, output, bare(graph, Graph::SOURCE), rule)
}

/// The graph from `start` on, with `start` as its source. Every way from the old source to
/// `output` must lead through it.
pub(super) fn starting_at(graph: &Graph, start: NodeId, output: NodeId) -> (Graph, NodeId) {
    with_head(graph, start, output, bare(graph, start))
}

/// The same, but after the nodes of `head`, one of which stands for `start`.
pub(super) fn with_head(
    graph: &Graph,
    start: NodeId,
    output: NodeId,
    head: (Graph, NodeId),
) -> (Graph, NodeId) {
    copy(graph, start, output, head, Rewriter::keep)
}

/// A head that is only a source, of this node's shape.
fn bare(graph: &Graph, start: NodeId) -> (Graph, NodeId) {
    (Graph::new(graph[start].shape), Graph::SOURCE)
}

fn copy(
    graph: &Graph,
    source: NodeId,
    output: NodeId,
    (head, new_source): (Graph, NodeId),
    rule: fn(&mut Rewriter, Node) -> NodeId,
) -> (Graph, NodeId) {
    let mut rewriter = Rewriter { graph: head, forks: HashSet::new(), floats: HashMap::new() };
    let readers = graph.readers(output);
    let mut copies = vec![new_source; output.0 + 1];
    for index in source.0 + 1..=output.0 {
        if readers[index] == 0 {
            continue;
        }
        let mut node = graph[NodeId(index)].clone();
        for input in &mut node.inputs {
            *input = copies[input.0];
        }
        rewriter.graph.step = node.step;
        copies[index] = rule(&mut rewriter, node);
        if readers[index] > 1 {
            rewriter.forks.insert(copies[index]);
        }
    }
    (rewriter.graph, copies[output.0])
}
