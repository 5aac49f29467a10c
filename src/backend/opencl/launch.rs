//! For each pass: its kernel, its table and its own arguments.
//!
//! Every kernel begins with the same five: input, output, their two rectangles, and the input's
//! channels. Its table comes next, if it has one. Then come a buffer and a rectangle for each further
//! input; the rectangle is empty where a tile has no such input. Its own arguments come last.

use super::driver::Argument;
use super::kernels::{PATCH_GROUP, Shader};
use super::{drawing_table, point_program};
use crate::base::geometry::{Axis, Rect};
use crate::graph::{
    BilateralGrid, Formula, Interpolation, Neighbourhood, Operation, Shrinkage, Slice, Taps, Warp, WarpMap,
    inverse_dct,
};
use crate::plan::Pass;
use crate::raster::Layout;

/// A kernel's name, and its file after those that it builds on.
macro_rules! shader {
    ($kernel:literal in $($file:literal),+) => {
        ($kernel, concat!($(include_str!(concat!("../../../shaders/", $file))),+))
    };
}

/// What one work-item makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WorkItem {
    Sample,
    Pixel,
    /// A pixel, in a work-group of at most [`PATCH_GROUP`].
    PatchPixel,
    /// The four pixels from an even column and row.
    Quad,
}

impl WorkItem {
    /// How many cover an output of this size, wherever it lies.
    pub fn covering(self, output: Rect, channels: usize) -> [usize; 2] {
        match self {
            Self::Sample => [output.width * channels, output.height],
            Self::Pixel | Self::PatchPixel => [output.width, output.height],
            Self::Quad => [output.width / 2 + 1, output.height / 2 + 1],
        }
    }
}

pub(super) struct Launch {
    pub shader: Shader,
    pub work_item: WorkItem,
    pub table: Vec<f32>,
    pub further_inputs: usize,
    pub arguments: Vec<Argument<'static>>,
}

impl Launch {
    pub fn of(pass: &Pass) -> Self {
        let (input, output) = (pass.input.layout, pass.output.layout);
        match &pass.operation {
            Operation::Point(ops) => {
                let program = point_program::encode(ops);
                let arguments =
                    [program.records, input.depth.bytes(), output.channels(), output.depth.bytes()];
                Self::new(shader!("point" in "draw.cl", "point.cl"), WorkItem::Pixel, arguments.map(int))
                    .with_table(program.words)
            }
            Operation::Taps(taps) => Self::of_taps(taps, input),
            Operation::Neighbourhood(square) => Self::of_neighbourhood(square, input),
            Operation::Remap(remap) => {
                let [origin, across, down] =
                    [remap.origin, remap.across, remap.down].map(|pair| pair.map(|v| v as i32));
                let arguments = [value(origin), value([across, down]), int(input.bytes())];
                Self::new(shader!("remap" in "remap.cl"), WorkItem::Pixel, arguments)
            }
            Operation::Shrinkage(shrinkage) => Self::of_shrinkage(shrinkage),
            Operation::Slice(Slice { grid, to_grid }) => {
                let sides =
                    [grid.size.width, grid.size.height, BilateralGrid::LEVELS, 0].map(|side| side as i32);
                let [to_x, to_y] = to_grid.map(|[x, y, one]| value([x, y, one, 0.0]));
                Self::new(shader!("slice" in "slice.cl"), WorkItem::Pixel, [value(sides), to_x, to_y])
                    .with_table(grid.values.clone())
            }
            Operation::Pad(pad) => {
                Self::new(shader!("pad" in "pad.cl"), WorkItem::Sample, [rect(pad.inner), value(pad.fill)])
            }
            Operation::Warp(warp) => Self::of_warp(warp),
            Operation::Draw(drawing) => {
                let mut table = Vec::new();
                drawing_table::append(drawing, &mut table);
                Self::new(shader!("draw" in "draw.cl"), WorkItem::Pixel, [])
                    .with_table(table)
                    .with_further_inputs(1)
            }
            Operation::Combine(formula) => Self::of_formula(formula),
            Operation::Paste(_) => unreachable!("the engine lays patches on by itself"),
        }
    }

    fn of_warp(warp: &Warp) -> Self {
        let is_cubic = int((warp.interpolation == Interpolation::Cubic).into());
        match &warp.map {
            &WarpMap::Affine { origin, across, down } => {
                let arguments = [is_cubic, value(origin), value(across), value(down)];
                Self::new(shader!("warp_affine" in "warp.cl"), WorkItem::Sample, arguments)
            }
            WarpMap::Mesh(mesh) => {
                let sides = [mesh.corners.width, mesh.corners.height, mesh.shift as usize, mesh.planes.len()];
                Self::new(
                    shader!("warp_mesh" in "warp.cl"),
                    WorkItem::Sample,
                    [is_cubic, value(sides.map(|side| side as i32))],
                )
                .with_table(bytemuck::cast_slice(&mesh.planes.concat()).to_vec())
            }
        }
    }

    fn of_shrinkage(shrinkage: &Shrinkage) -> Self {
        let cosine = |frequency: usize| inverse_dct(std::array::from_fn(|each| f32::from(each == frequency)));
        let cosines: [[f32; 8]; 8] = std::array::from_fn(cosine);
        Self::new(shader!("shrinkage" in "shrinkage.cl"), WorkItem::Quad, [value(Shrinkage::SHARED)])
            .with_table(
                [
                    shrinkage.sensitivity.as_flattened(),
                    shrinkage.removal.as_flattened(),
                    cosines.as_flattened(),
                ]
                .concat(),
            )
    }

    fn of_taps(taps: &Taps, input: Layout) -> Self {
        let mut table = Vec::new();
        for (&start, weights) in taps.starts.iter().zip(taps.table.chunks_exact(taps.count)) {
            table.push(f32::from_bits(start as u32));
            table.extend(weights);
        }
        let arguments =
            [taps.count, taps.period, taps.advance, usize::from(taps.axis == Axis::Y), input.depth.bytes()];
        Self::new(shader!("taps" in "taps.cl"), WorkItem::Sample, arguments.map(int)).with_table(table)
    }

    fn of_neighbourhood(square: &Neighbourhood, input: Layout) -> Self {
        let radius = square.radius();
        let patch_area: usize = PATCH_GROUP.iter().map(|side| side + 2 * radius).product();
        let patch = |planes: usize| Argument::Local(4 * planes * patch_area);
        match square {
            &Neighbourhood::Median { skips_holes, .. } => {
                let arguments =
                    [int(radius), int(input.depth.bytes()), int(skips_holes.into()), patch(input.channels())];
                Self::new(shader!("median" in "median.cl"), WorkItem::PatchPixel, arguments)
            }
            Neighbourhood::Bilateral { spatial, range, .. } => {
                let arguments = [int(radius), value(*range), patch(3)];
                Self::new(shader!("bilateral" in "bilateral.cl"), WorkItem::PatchPixel, arguments)
                    .with_table(spatial.clone())
            }
            Neighbourhood::Sobel { gain } => {
                Self::new(shader!("sobel" in "neighbourhood.cl"), WorkItem::Sample, [value(*gain)])
            }
            Neighbourhood::Convolve { weights, .. } => {
                Self::new(shader!("convolve" in "neighbourhood.cl"), WorkItem::Sample, [int(radius)])
                    .with_table(weights.clone())
            }
        }
    }

    fn of_formula(formula: &Formula) -> Self {
        match *formula {
            Formula::Unsharp { amount, threshold } => Self::new(
                shader!("unsharp" in "combine.cl"),
                WorkItem::Sample,
                [value(amount), value(threshold)],
            )
            .with_further_inputs(1),
            Formula::Product { channels } | Formula::Sum { channels, .. } => {
                let weight = if let Formula::Sum { weight, .. } = *formula { Some(weight) } else { None };
                let arguments =
                    [int(channels), int(weight.is_some().into()), value(weight.unwrap_or_default())];
                Self::new(shader!("pairwise" in "combine.cl"), WorkItem::Sample, arguments)
                    .with_further_inputs(1)
            }
            Formula::Over { opacity, .. } => {
                Self::new(shader!("over" in "combine.cl"), WorkItem::Sample, [value(opacity)])
                    .with_further_inputs(1)
            }
            Formula::Blend(_) => {
                Self::new(shader!("blend" in "combine.cl"), WorkItem::Sample, []).with_further_inputs(2)
            }
            Formula::TakeColours { in_holes } => {
                Self::new(shader!("take_colours" in "combine.cl"), WorkItem::Sample, [int(in_holes.into())])
                    .with_further_inputs(1)
            }
            Formula::Merge(mixing) => {
                let arguments = [int(mixing.mode as usize), int(mixing.invert.into()), value(mixing.opacity)];
                Self::new(shader!("merge" in "combine.cl"), WorkItem::Pixel, arguments).with_further_inputs(1)
            }
            Formula::Moments => Self::new(shader!("moments" in "combine.cl"), WorkItem::Pixel, []),
            Formula::Weigh => {
                Self::new(shader!("weigh" in "combine.cl"), WorkItem::Pixel, []).with_further_inputs(1)
            }
            Formula::Snap => {
                Self::new(shader!("snap" in "combine.cl"), WorkItem::Pixel, []).with_further_inputs(3)
            }
        }
    }

    fn new(shader: Shader, work_item: WorkItem, arguments: impl Into<Vec<Argument<'static>>>) -> Self {
        Self { shader, work_item, table: Vec::new(), further_inputs: 0, arguments: arguments.into() }
    }

    fn with_table(self, table: Vec<f32>) -> Self {
        Self { table, ..self }
    }

    fn with_further_inputs(self, further_inputs: usize) -> Self {
        Self { further_inputs, ..self }
    }
}

pub(super) fn int(number: usize) -> Argument<'static> {
    value(number as i32)
}

pub(super) fn rect(rect: Rect) -> Argument<'static> {
    value([rect.x, rect.y, rect.width, rect.height].map(|number| number as i32))
}

pub(super) fn value(value: impl bytemuck::Pod) -> Argument<'static> {
    Argument::Value(bytemuck::bytes_of(&value).to_vec())
}
