//! The graph that a recipe lowers to. It says what is computed, and nothing about how: depths,
//! fusing and stages are left to the scheduler.

use std::fmt;
use std::ops::Index;
use std::sync::{Arc, LazyLock};

use super::operation::Operation;
use super::ops::combine::Formula;
use super::ops::curve::Curve;
use super::ops::draw::Drawing;
use super::ops::neighbourhood::Neighbourhood;
use super::ops::pad::Pad;
use super::ops::paste::Paste;
use super::ops::point::PointOp;
use super::ops::remap::Remap;
use super::ops::warp::{Interpolation, Warp};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::mapping::Mapping;
use crate::raster::{Depth, Layout, Pixels, Shape, Source};

/// A node's place in its graph. A node comes after all its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub usize);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub inputs: Vec<NodeId>,
    pub shape: Shape,
    /// The [`Graph::step`] that it was added under.
    pub step: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum NodeKind {
    /// The picture that the job is about.
    Source,
    Side(SidePicture),
    /// A blur or a resize becomes taps only when it is scheduled, as weighing them takes a while.
    Blur(Blur),
    Resize(Kernel),
    Operation(Operation),
}

/// A further picture that can be read in any order, such as a mask's file or a guide.
#[derive(Clone)]
pub(crate) struct SidePicture {
    pub pixels: Arc<dyn Source>,
    pub shape: Shape,
}

impl SidePicture {
    /// One channel of zeros, which takes no memory.
    pub fn blank(size: Size) -> Self {
        struct Zeros;
        impl Source for Zeros {
            fn read(&self, _: Rect, out: &mut [u8]) -> Result<()> {
                out.fill(0);
                Ok(())
            }
        }
        static ZEROS: LazyLock<Arc<dyn Source>> = LazyLock::new(|| Arc::new(Zeros));
        Self { pixels: ZEROS.clone(), shape: Shape { size, layout: Layout::new(Depth::F32, 1) } }
    }

    /// `samples` are interleaved, and there are enough for this size.
    pub fn of_floats(size: Size, samples: &[f32]) -> Self {
        let mut pixels =
            Pixels::zeroed(Shape { size, layout: Layout::new(Depth::F32, samples.len() / size.area()) });
        pixels.bytes.copy_from_slice(bytemuck::cast_slice(samples));
        Self { shape: pixels.shape, pixels: Arc::new(pixels) }
    }
}

impl PartialEq for SidePicture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pixels, &other.pixels)
    }
}

impl fmt::Debug for SidePicture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.shape.fmt(f)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Blur {
    Gaussian {
        sigma: f64,
    },
    /// Three taps with the variance of a Gaussian too narrow to be sampled, for shrunk previews.
    Faint {
        sigma: f64,
    },
}

/// How a resize interpolates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kernel {
    Lanczos3,
    CatmullRom,
    Linear,
    Nearest,
}

/// Nodes are only ever added. Those that the output does not depend on are never computed.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    /// The number of the recipe's step that is being added, from 1. It is 0 ahead of the first.
    pub step: usize,
}

impl Graph {
    pub const SOURCE: NodeId = NodeId(0);

    pub fn new(source: Shape) -> Self {
        Self {
            nodes: vec![Node { kind: NodeKind::Source, inputs: Vec::new(), shape: source, step: 0 }],
            step: 0,
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn add(&mut self, kind: NodeKind, inputs: Vec<NodeId>, shape: Shape) -> NodeId {
        self.nodes.push(Node { kind, inputs, shape, step: self.step });
        NodeId(self.nodes.len() - 1)
    }

    pub fn side(&mut self, picture: SidePicture) -> NodeId {
        let shape = picture.shape;
        self.add(NodeKind::Side(picture), Vec::new(), shape)
    }

    pub fn point(&mut self, input: NodeId, ops: Vec<PointOp>) -> NodeId {
        self.point_to(input, ops, Depth::F32)
    }

    /// Point operations whose result is stored at this depth.
    pub fn point_to(&mut self, input: NodeId, ops: Vec<PointOp>, depth: Depth) -> NodeId {
        let Shape { size, mut layout } = self[input].shape;
        for op in &ops {
            layout = op.apply_to(layout);
        }
        self.operation(Operation::Point(ops), vec![input], Shape { size, layout: layout.with_depth(depth) })
    }

    pub fn blur(&mut self, input: NodeId, blur: Blur) -> NodeId {
        self.add(NodeKind::Blur(blur), vec![input], self.floats(input, self[input].shape.size))
    }

    pub fn resize(&mut self, input: NodeId, size: Size, kernel: Kernel) -> NodeId {
        self.add(NodeKind::Resize(kernel), vec![input], self.floats(input, size))
    }

    pub fn neighbourhood(&mut self, input: NodeId, square: Neighbourhood) -> NodeId {
        let (operation, shape) = (Operation::Neighbourhood(square), self[input].shape);
        let shape = if operation.takes_any_depth() { shape } else { self.floats(input, shape.size) };
        self.operation(operation, vec![input], shape)
    }

    pub fn remap(&mut self, input: NodeId, remap: Remap, size: Size) -> NodeId {
        self.operation(Operation::Remap(remap), vec![input], Shape { size, ..self[input].shape })
    }

    /// See [`Warp::new`].
    pub fn warp(
        &mut self,
        input: NodeId,
        to_input: &[Mapping],
        size: Size,
        interpolation: Interpolation,
    ) -> NodeId {
        self.operation(
            Operation::Warp(Warp::new(to_input, size, interpolation)),
            vec![input],
            self.floats(input, size),
        )
    }

    pub fn pad(&mut self, input: NodeId, corner: [usize; 2], fill: [f32; 4], size: Size) -> NodeId {
        let own = self[input].shape.size;
        let inner = Rect::new(corner[0], corner[1], own.width, own.height);
        self.operation(Operation::Pad(Pad { inner, fill }), vec![input], self.floats(input, size))
    }

    pub fn curves(&mut self, input: NodeId, curves: impl IntoIterator<Item = Curve>) -> NodeId {
        self.point(input, curves.into_iter().map(PointOp::Curve).collect())
    }

    pub fn product(&mut self, input: NodeId, by: NodeId) -> NodeId {
        self.combine(Formula::Product { channels: self[by].shape.layout.channels() }, vec![input, by])
    }

    /// `input` + `weight` × `other`.
    pub fn sum(&mut self, input: NodeId, weight: f64, other: NodeId) -> NodeId {
        let channels = self[other].shape.layout.channels();
        self.combine(Formula::Sum { channels, weight: weight as f32 }, vec![input, other])
    }

    /// An operation that keeps the size and the channels of its one input.
    pub fn alike(&mut self, input: NodeId, operation: Operation) -> NodeId {
        self.operation(operation, vec![input], self.floats(input, self[input].shape.size))
    }

    /// Draws into `mask`, or into zeros. Some fields look at the colours of `picture`.
    pub fn draw(&mut self, picture: NodeId, mask: Option<NodeId>, drawing: Drawing) -> NodeId {
        let shape = Shape { size: drawing.size, layout: Layout::new(Depth::F32, 1) };
        self.operation(Operation::Draw(Arc::new(drawing)), [picture].into_iter().chain(mask).collect(), shape)
    }

    pub fn paste(&mut self, input: NodeId, paste: Paste) -> NodeId {
        self.operation(Operation::Paste(paste), vec![input], self[input].shape)
    }

    pub fn combine(&mut self, formula: Formula, inputs: Vec<NodeId>) -> NodeId {
        let Shape { size, layout } = self[inputs[0]].shape;
        let shape = Shape { size, layout: formula.output_layout(layout) };
        self.operation(Operation::Combine(formula), inputs, shape)
    }

    pub fn operation(&mut self, operation: Operation, inputs: Vec<NodeId>, shape: Shape) -> NodeId {
        self.add(NodeKind::Operation(operation), inputs, shape)
    }

    /// The channels of `input` as floats, at this size.
    pub fn floats(&self, input: NodeId, size: Size) -> Shape {
        Shape { size, layout: self[input].shape.layout.with_depth(Depth::F32) }
    }

    /// For each node up to `output`, how many of the nodes that lead to `output` read it.
    pub fn readers(&self, output: NodeId) -> Vec<usize> {
        let mut readers = vec![0; output.0 + 1];
        readers[output.0] = 1;
        for index in (0..=output.0).rev() {
            if readers[index] > 0 {
                for input in &self.nodes[index].inputs {
                    readers[input.0] += 1;
                }
            }
        }
        readers
    }
}

impl Node {
    pub fn operation(&self) -> Option<&Operation> {
        if let NodeKind::Operation(operation) = &self.kind { Some(operation) } else { None }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}
