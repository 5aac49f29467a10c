//! The twin of `point.cl`. A short run of pixels is split into planes, goes through every
//! operation while it is in the nearest cache, and is woven together again.

use crate::graph::math::{cell, clamp};
use crate::graph::{Cube, Curve, Operation, Pass, PointOp};
use crate::raster::{Depth, Layout, Rows, RowsMut, Sample, with_sample};
use crate::system::vectorised;

const RUN: usize = 512;
const ALPHA: usize = 3;

/// Red or grey, green, blue and alpha.
#[repr(align(64))]
struct Planes([[f32; RUN]; 4]);

pub(super) struct Prepared<'a> {
    input: Layout,
    output: Layout,
    /// The leading curves, worked out for every value that integer input can have.
    baked: Option<[Vec<f32>; 3]>,
    ops: &'a [PointOp],
}

impl<'a> Prepared<'a> {
    pub fn new(pass: &'a Pass) -> Option<Self> {
        let Operation::Point(ops) = &pass.operation else { return None };
        let (mut input, mut output) = (pass.input.layout, pass.output.layout);
        let curves: Vec<&Curve> = ops
            .iter()
            .map_while(|op| if let PointOp::Curve(curve) = op { Some(curve) } else { None })
            .collect();
        // Where every sample is treated alike, a row is just a longer row of grey.
        if curves.len() == ops.len()
            && (ops.is_empty() || !input.alpha)
            && curves.iter().all(|curve| curve.is_uniform())
        {
            (input, output) = (Layout::new(input.depth, 1), Layout::new(output.depth, 1));
        }
        let cheap = curves.len() <= 3
            && curves.iter().all(|curve| matches!(curve, Curve::Line { .. } | Curve::Clamp { .. }));
        if cheap || input.depth == Depth::F32 {
            return Some(Self { input, output, baked: None, ops });
        }
        let baked = [0, 1, 2].map(|channel| bake(&curves, channel, input.depth));
        Some(Self { input, output, baked: Some(baked), ops: &ops[curves.len()..] })
    }

    pub fn run(&self, input: &Rows, output: &mut RowsMut) {
        let rows = input.rows.iter().zip(&mut output.rows);
        let unconverted = self.input == self.output && self.baked.is_none();
        if unconverted && self.ops.is_empty() {
            return rows.for_each(|(row, out)| out.copy_from_slice(row));
        }
        if unconverted
            && !self.input.alpha
            && self.input.depth != Depth::F32
            && self.ops == [PointOp::Curve(Curve::line(-1.0, 1.0))]
        {
            return rows.for_each(|(row, out)| complement(row, out));
        }
        if self.baked.is_none() && self.ops.is_empty() {
            return with_sample!(self.input.depth, I => with_sample!(self.output.depth, O => {
                rows.for_each(|(row, out)| convert::<I, O>(bytemuck::cast_slice(row), bytemuck::cast_slice_mut(out)));
            }));
        }
        let mut planes = Planes([[0.0; RUN]; 4]);
        for (row, out) in rows {
            for (run, out) in
                row.chunks(RUN * self.input.bytes()).zip(out.chunks_mut(RUN * self.output.bytes()))
            {
                self.load(run, &mut planes);
                apply(self.ops, self.input.colours, run.len() / self.input.bytes(), &mut planes);
                with_sample!(self.output.depth, S => with_channels!(self.output.channels(), C => {
                    weave::<S, C>(&planes, bytemuck::cast_slice_mut(out));
                }));
            }
        }
    }

    fn load(&self, run: &[u8], planes: &mut Planes) {
        with_channels!(self.input.channels(), C => match (&self.baked, self.input.depth) {
            (Some(tables), Depth::U8) => look_up::<u8, C, 256>(run, tables, planes),
            (Some(tables), _) => look_up::<u16, C, 65536>(bytemuck::cast_slice(run), tables, planes),
            (None, depth) => with_sample!(depth, S => split::<S, C>(bytemuck::cast_slice(run), planes)),
        });
    }
}

/// The plane for a channel of a pixel that has `channels` of them.
const fn plane(channel: usize, channels: usize) -> usize {
    if channels == 2 && channel == 1 { ALPHA } else { channel }
}

vectorised! {
    fn bake(curves: &[&Curve], channel: usize, depth: Depth) -> Vec<f32> {
        let mut table: Vec<f32> = match depth {
            Depth::U8 => (0..=u8::MAX).map(u8::to_unit).collect(),
            _ => (0..=u16::MAX).map(u16::to_unit).collect(),
        };
        for curve in curves {
            curve.apply(channel, &mut table);
        }
        table
    }
}

vectorised! {
    fn complement(row: &[u8], out: &mut [u8]) {
        out.iter_mut().zip(row).for_each(|(out, byte)| *out = !byte);
    }
}

vectorised! {
    fn convert<I: Sample, O: Sample>(row: &[I], out: &mut [O]) {
        for (out, sample) in out.iter_mut().zip(row) {
            *out = O::from_unit(sample.to_unit());
        }
    }
}

vectorised! {
    fn split<S: Sample, const C: usize>(run: &[S], planes: &mut Planes) {
        for (x, pixel) in (0..RUN).zip(run.as_chunks::<C>().0) {
            for (channel, sample) in pixel.iter().enumerate() {
                planes.0[plane(channel, C)][x] = sample.to_unit();
            }
        }
    }
}

fn look_up<S: Sample + Into<usize>, const C: usize, const VALUES: usize>(
    run: &[S],
    tables: &[Vec<f32>; 3],
    planes: &mut Planes,
) {
    let tables = tables.each_ref().map(|table| &table[..VALUES]);
    for (x, pixel) in (0..RUN).zip(run.as_chunks::<C>().0) {
        for (channel, &sample) in pixel.iter().enumerate() {
            let plane = plane(channel, C);
            planes.0[plane][x] = if plane == ALPHA { sample.to_unit() } else { tables[plane][sample.into()] };
        }
    }
}

vectorised! {
    fn weave<S: Sample, const C: usize>(planes: &Planes, run: &mut [S]) {
        for (x, pixel) in (0..RUN).zip(run.as_chunks_mut::<C>().0) {
            for (channel, sample) in pixel.iter_mut().enumerate() {
                *sample = S::from_unit(planes.0[plane(channel, C)][x]);
            }
        }
    }
}

vectorised! {
    fn apply(ops: &[PointOp], colours: usize, length: usize, planes: &mut Planes) {
        let mut colours = colours;
        let [red, green, blue, alpha] = &mut planes.0;
        let (mut rgb, alpha) = ([&mut red[..length], &mut green[..length], &mut blue[..length]], &alpha[..length]);
        let dot = |weights: [f32; 3], v: [f32; 3]| weights[0] * v[0] + weights[1] * v[1] + weights[2] * v[2];
        for op in ops {
            match op {
                PointOp::Curve(curve) => {
                    for (channel, values) in rgb[..colours].iter_mut().enumerate() {
                        curve.apply(channel, values);
                    }
                }
                &PointOp::Matrix([r, g, b]) => each_colour(&mut rgb, |v| [dot(r, v), dot(g, v), dot(b, v)]),
                PointOp::Cube(cube) => each_colour(&mut rgb, #[inline(always)] |v| tetrahedral(cube, v)),
                &PointOp::ToGrey(weights) => {
                    each_colour(&mut rgb, |v| [dot(weights, v), v[1], v[2]]);
                    colours = 1;
                }
                PointOp::ToRgb => {
                    each_colour(&mut rgb, |v| [v[0]; 3]);
                    colours = 3;
                }
                PointOp::Premultiply => with_alpha(&mut rgb[..colours], alpha, |v, a| v * a),
                PointOp::Unpremultiply => with_alpha(&mut rgb[..colours], alpha, |v, a| if a > 0.0 { v / a } else { 0.0 }),
                PointOp::Flatten => with_alpha(&mut rgb[..colours], alpha, |v, a| 1.0 + (v - 1.0) * clamp(a, 0.0, 1.0)),
            }
        }
    }
}

#[inline(always)]
fn each_colour([red, green, blue]: &mut [&mut [f32]; 3], function: impl Fn([f32; 3]) -> [f32; 3]) {
    for ((r, g), b) in red.iter_mut().zip(green.iter_mut()).zip(blue.iter_mut()) {
        [*r, *g, *b] = function([*r, *g, *b]);
    }
}

#[inline(always)]
fn with_alpha(planes: &mut [&mut [f32]], alpha: &[f32], function: impl Fn(f32, f32) -> f32) {
    for plane in planes {
        for (value, &alpha) in plane.iter_mut().zip(alpha) {
            *value = function(*value, alpha);
        }
    }
}

/// Walks from a cell's first corner to its last, along the axis with the largest fraction first.
#[inline(always)]
fn tetrahedral(cube: &Cube, colour: [f32; 3]) -> [f32; 3] {
    let (side, last) = (cube.side, cube.side - 1);
    let locate = |value: f32| cell(clamp(value, 0.0, 1.0) * last as f32, last as f32);
    let ((red, r), (green, g), (blue, b)) = (locate(colour[0]), locate(colour[1]), locate(colour[2]));
    let (first, whole) =
        (red as usize + side * (green as usize + side * blue as usize), 1 + side + side * side);
    let (most, least) = (r.max(g).max(b), r.min(g).min(b));
    let middle = r.min(g).max(r.max(g).min(b));
    let longest = if r == most {
        1
    } else if g == most {
        side
    } else {
        side * side
    };
    let shortest = if b == least {
        side * side
    } else if g == least {
        side
    } else {
        1
    };
    let corner = |offset: usize| cube.entries[first + offset];
    let (p, q, s, t) = (corner(0), corner(longest), corner(whole - shortest), corner(whole));
    let mixed = |c: usize| p[c] + most * (q[c] - p[c]) + middle * (s[c] - q[c]) + least * (t[c] - s[c]);
    [mixed(0), mixed(1), mixed(2)]
}
