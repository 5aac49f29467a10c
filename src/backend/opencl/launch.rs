//! For each pass: its kernel, its table and its own arguments.
//!
//! Every kernel begins with the same five: input, output, their two rectangles, and the input's
//! channels. A table comes next, or for a mix, its second input and that one's rectangle.

use super::driver::Argument;
use super::kernels::{PATCH_GROUP, Shader};
use super::point_program;
use crate::base::geometry::{Axis, Rect};
use crate::graph::{Neighbourhood, Operation, Pass};

macro_rules! shader {
    ($kernel:literal in $file:literal) => {
        ($kernel, include_str!(concat!("../../../shaders/", $file)))
    };
}

/// What one work-item makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    Sample,
    Pixel,
    /// A pixel, in a work-group of at most [`PATCH_GROUP`].
    PatchPixel,
}

pub(super) struct Launch {
    pub shader: Shader,
    pub grain: Grain,
    pub table: Vec<f32>,
    pub arguments: Vec<Argument<'static>>,
}

impl Launch {
    pub fn of(pass: &Pass) -> Self {
        let (input, output) = (pass.input.layout, pass.output.layout);
        let patch = |radius: usize, planes: usize| {
            Argument::Local(4 * planes * PATCH_GROUP.iter().map(|side| side + 2 * radius).product::<usize>())
        };
        let (shader, grain, table, arguments) = match &pass.operation {
            Operation::Point(ops) => {
                let arguments =
                    [ops.len(), input.depth.bytes(), output.channels(), output.depth.bytes()].map(int);
                (shader!("point" in "point.cl"), Grain::Pixel, point_program::encode(ops), arguments.into())
            }
            Operation::Taps(taps) => {
                let rows = taps.starts.iter().zip(taps.table.chunks_exact(taps.count));
                let table =
                    rows.flat_map(|(&start, weights)| [&[f32::from_bits(start as u32)], weights].concat());
                let arguments =
                    [taps.count, taps.period, taps.advance, usize::from(taps.axis == Axis::Y)].map(int);
                (shader!("taps" in "taps.cl"), Grain::Sample, table.collect(), arguments.into())
            }
            &Operation::Neighbourhood(Neighbourhood::Median { radius }) => {
                let arguments = vec![int(radius), int(input.depth.bytes()), patch(radius, input.channels())];
                (shader!("median" in "median.cl"), Grain::PatchPixel, Vec::new(), arguments)
            }
            Operation::Neighbourhood(Neighbourhood::Bilateral { radius, spatial, range }) => {
                let arguments = vec![int(*radius), value(*range), patch(*radius, 3)];
                (shader!("bilateral" in "bilateral.cl"), Grain::PatchPixel, spatial.clone(), arguments)
            }
            &Operation::Neighbourhood(Neighbourhood::Sobel { gain }) => {
                (shader!("sobel" in "neighbourhood.cl"), Grain::Sample, Vec::new(), vec![value(gain)])
            }
            Operation::Neighbourhood(Neighbourhood::Convolve { radius, weights }) => (
                shader!("convolve" in "neighbourhood.cl"),
                Grain::Sample,
                weights.clone(),
                vec![int(*radius)],
            ),
            Operation::Mix(mix) => (
                shader!("unsharp" in "mix.cl"),
                Grain::Sample,
                Vec::new(),
                vec![value(mix.amount), value(mix.threshold)],
            ),
            Operation::Remap(remap) => {
                let [origin, across, down] =
                    [remap.origin, remap.across, remap.down].map(|pair| pair.map(|v| v as i32));
                let arguments = vec![value(origin), value([across, down]), int(input.bytes())];
                (shader!("remap" in "remap.cl"), Grain::Pixel, Vec::new(), arguments)
            }
            Operation::Rotate(rotation) => {
                let arguments = [rotation.origin, rotation.across, rotation.down].map(value);
                (shader!("bicubic" in "rotate.cl"), Grain::Sample, Vec::new(), arguments.into())
            }
        };
        Self { shader, grain, table, arguments }
    }
}

pub(super) fn int(number: usize) -> Argument<'static> {
    value(number as i32)
}

pub(super) fn rect(rect: Rect) -> Argument<'static> {
    value([rect.x, rect.y, rect.width, rect.height].map(|number| number as i32))
}

fn value(value: impl bytemuck::Pod) -> Argument<'static> {
    Argument::Value(bytemuck::bytes_of(&value).to_vec())
}
