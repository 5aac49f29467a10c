//! The twin of `point.cl`. A short run of pixels is split into planes, goes through every
//! operation while it is in the nearest cache, and is interleaved again.

use super::direct_tables::DirectTables;
use super::draw::TileMask;
use super::planes::{Planes, RUN, Tables};
use super::sketch::{Sketcher, Start};
use crate::base::geometry::Rect;
use crate::graph::math::{blend, cell, clamp};
use crate::graph::{Cube, Curve, Hues, Operation, PointOp};
use crate::plan::Pass;
use crate::raster::{Depth, LEAST_WHOLE_ALPHA, Layout, Rows, RowsMut, Sample, with_sample};
use crate::system::vectorised;

pub(super) struct PointPass<'a> {
    input: Layout,
    output: Layout,
    /// The leading curves, worked out for every value that integer input can have.
    baked: Option<Tables>,
    /// The same at the output's depth, if they are all that there is to do.
    direct: Option<DirectTables>,
    /// If a masked operation follows those: the same, with its own leading curves as well.
    baked_masked: Option<Tables>,
    /// What is left to do after `baked`.
    ops: &'a [PointOp],
    /// For each of those, its mask if it has one.
    masks: Vec<Option<Sketcher<'a>>>,
}

/// Aligned, so that no vector load straddles two cache lines.
#[repr(align(64))]
struct MaskRun([f32; RUN]);

/// A run of pixels on its way through the operations.
struct PixelRun<'a> {
    rect: Rect,
    bytes: &'a [u8],
    colours: usize,
    planes: &'a mut Planes,
    /// For what a masked operation makes, and for its mask.
    after: &'a mut Planes,
    mask: &'a mut [f32; RUN],
}

impl<'a> PointPass<'a> {
    pub fn new(pass: &'a Pass) -> Option<Self> {
        let Operation::Point(ops) = &pass.operation else { return None };
        let (mut input, mut output) = (pass.input.layout, pass.output.layout);
        let curves = leading_curves(ops);
        // Where every sample is treated alike, a row is just a longer row of grey.
        if curves.len() == ops.len()
            && (ops.is_empty() || !input.alpha)
            && curves.iter().all(|curve| curve.is_uniform())
        {
            input = Layout::new(input.depth, 1);
            output = Layout::new(output.depth, 1);
        }
        let baked = baked_if_worthwhile(&curves, input.depth);
        let rest = &ops[curves.len()..];
        let baked_masked = match rest.first() {
            Some(PointOp::Masked(masked)) if baked.is_some() || curves.is_empty() => {
                let own = leading_curves(&masked.ops);
                if own.is_empty() { None } else { baked_if_worthwhile(&[curves, own].concat(), input.depth) }
            }
            _ => None,
        };
        let ops = if baked.is_some() { rest } else { ops };
        let direct = baked
            .as_ref()
            .filter(|_| ops.is_empty())
            .and_then(|baked| DirectTables::new(baked, input, output));
        Some(Self {
            input,
            output,
            direct,
            ops,
            masks: ops.iter().map(mask_of).collect(),
            baked,
            baked_masked,
        })
    }

    pub fn run(&self, input: &Rows, output: &mut RowsMut) {
        if self.baked.is_none() && self.ops.is_empty() {
            self.convert(input, output);
        } else if let Some(direct) = &self.direct {
            for (row, out) in input.rows.iter().zip(&mut output.rows) {
                direct.apply(row, out);
            }
        } else if self.is_plain_inversion() {
            for (row, out) in input.rows.iter().zip(&mut output.rows) {
                complement(row, out);
            }
        } else {
            self.run_in_planes(input, output);
        }
    }

    fn convert(&self, input: &Rows, output: &mut RowsMut) {
        for (row, out) in input.rows.iter().zip(&mut output.rows) {
            if self.input == self.output {
                out.copy_from_slice(row);
            } else {
                with_sample!(self.input.depth, I => with_sample!(self.output.depth, O => {
                    convert::<I, O>(bytemuck::cast_slice(row), bytemuck::cast_slice_mut(out));
                }));
            }
        }
    }

    fn is_plain_inversion(&self) -> bool {
        self.input == self.output
            && self.baked.is_none()
            && !self.input.alpha
            && self.input.depth != Depth::F32
            && self.ops == [PointOp::Curve(Curve::line(-1.0, 1.0))]
    }

    fn run_in_planes(&self, input: &Rows, output: &mut RowsMut) {
        let (mut planes, mut after, mut mask) = (Planes::ZERO, Planes::ZERO, MaskRun([0.0; RUN]));
        let tile = output.rect;
        let mut masks =
            Vec::from_iter(self.masks.iter().map(|mask| Some(TileMask::new(mask.as_ref()?, tile))));
        for ((row, out), y) in input.rows.iter().zip(&mut output.rows).zip(tile.rows()) {
            let runs = row.chunks(RUN * self.input.bytes()).zip(out.chunks_mut(RUN * self.output.bytes()));
            for ((bytes, out), x) in runs.zip((tile.x..).step_by(RUN)) {
                let rect = Rect::new(x, y, bytes.len() / self.input.bytes(), 1);
                let is_idle = |mask: &mut Option<TileMask>| {
                    mask.as_mut().is_some_and(|mask| mask.even(rect) == Some(0.0))
                };
                if self.baked.is_none() && self.input == self.output && masks.iter_mut().all(is_idle) {
                    out.copy_from_slice(bytes);
                    continue;
                }
                // Where the first mask is solid, what its operations start from need not be loaded.
                let solid = self
                    .baked_masked
                    .as_ref()
                    .filter(|_| masks[0].as_mut().is_some_and(|mask| mask.even(rect) == Some(1.0)));
                planes.load(bytes, self.input, solid.or(self.baked.as_ref()));
                let mut run = PixelRun {
                    rect,
                    bytes,
                    colours: self.input.colours,
                    planes: &mut planes,
                    after: &mut after,
                    mask: &mut mask.0,
                };
                for (index, step) in self.ops.iter().zip(&mut masks).enumerate() {
                    match step {
                        (PointOp::Masked(masked), _) if index == 0 && solid.is_some() => {
                            for op in after_leading_curves(&masked.ops) {
                                run.colours = apply(op, run.colours, rect.width, run.planes);
                            }
                        }
                        (PointOp::Masked(masked), Some(mask)) => {
                            let tables = self.baked_masked.as_ref().filter(|_| index == 0);
                            self.apply_masked(&masked.ops, mask, tables, &mut run);
                        }
                        (op, _) => run.colours = apply(op, run.colours, run.rect.width, run.planes),
                    }
                }
                planes.store(out, self.output);
            }
        }
    }

    /// `tables` give the result of the leading curves of `ops` straight from the input.
    fn apply_masked(
        &self,
        ops: &[PointOp],
        mask: &mut TileMask,
        tables: Option<&Tables>,
        run: &mut PixelRun,
    ) {
        let length = run.rect.width;
        if mask.even(run.rect) == Some(0.0) {
            return;
        }
        mask.draw(run.rect, run.planes.rgb(run.colours), &mut run.mask[..length]);
        if let &[PointOp::Matrix(rows)] = ops {
            return blend_matrix(rows, run.planes, &run.mask[..length]);
        }
        let mut ops = ops;
        if tables.is_some() {
            run.after.load(run.bytes, self.input, tables);
            ops = after_leading_curves(ops);
        } else {
            for (after, before) in run.after.0.iter_mut().zip(&run.planes.0).take(run.colours) {
                after[..length].copy_from_slice(&before[..length]);
            }
        }
        let mut colours = run.colours;
        for op in ops {
            colours = apply(op, colours, length, run.after);
        }
        blend_planes(run.planes, run.after, colours, &run.mask[..length]);
    }
}

fn leading_curves(ops: &[PointOp]) -> Vec<&Curve> {
    ops.iter().map_while(|op| if let PointOp::Curve(curve) = op { Some(curve) } else { None }).collect()
}

fn after_leading_curves(ops: &[PointOp]) -> &[PointOp] {
    &ops[ops.iter().take_while(|op| matches!(op, PointOp::Curve(_))).count()..]
}

fn mask_of(op: &PointOp) -> Option<Sketcher<'_>> {
    if let PointOp::Masked(masked) = op { Some(Sketcher::new(&masked.mask, Start::Even(0.0))) } else { None }
}

/// A few lines are quicker to work out than to look up.
fn baked_if_worthwhile(curves: &[&Curve], depth: Depth) -> Option<Tables> {
    let is_cheap = curves.len() <= 3
        && curves.iter().all(|curve| matches!(curve, Curve::Line { .. } | Curve::Clamp { .. }));
    (!is_cheap && depth != Depth::F32).then(|| [0, 1, 2].map(|channel| bake(curves, channel, depth)))
}

vectorised!(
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
);

vectorised!(
    fn complement(row: &[u8], out: &mut [u8]) {
        for (out, byte) in out.iter_mut().zip(row) {
            *out = !byte;
        }
    }
);

vectorised!(
    fn convert<I: Sample, O: Sample>(row: &[I], out: &mut [O]) {
        for (out, sample) in out.iter_mut().zip(row) {
            *out = O::from_unit(sample.to_unit());
        }
    }
);

vectorised!(
    fn blend_planes(before: &mut Planes, after: &Planes, colours: usize, mask: &[f32]) {
        for (before, after) in before.0[..colours].iter_mut().zip(&after.0) {
            for ((before, &after), &share) in before.iter_mut().zip(after).zip(mask) {
                *before = blend(*before, after, share);
            }
        }
    }
);

vectorised!(
    /// A matrix is so little work that a copy for it to work on would cost as much again.
    fn blend_matrix(rows: [[f32; 3]; 3], planes: &mut Planes, mask: &[f32]) {
        let [red, green, blue, _] = &mut planes.0;
        for (((r, g), b), &share) in red.iter_mut().zip(green).zip(blue).zip(mask) {
            let v = [*r, *g, *b];
            *r = blend(v[0], dot(rows[0], v), share);
            *g = blend(v[1], dot(rows[1], v), share);
            *b = blend(v[2], dot(rows[2], v), share);
        }
    }
);

#[inline(always)]
fn dot(weights: [f32; 3], v: [f32; 3]) -> f32 {
    weights[0] * v[0] + weights[1] * v[1] + weights[2] * v[2]
}

vectorised!(
    /// Applies an operation that has no mask, and returns how many colour channels it leaves.
    fn apply(op: &PointOp, colours: usize, length: usize, planes: &mut Planes) -> usize {
        let [red, green, blue, alpha] = &mut planes.0;
        let (mut rgb, alpha) =
            ([&mut red[..length], &mut green[..length], &mut blue[..length]], &mut alpha[..length]);
        match op {
            PointOp::Curve(curve) => {
                for (channel, values) in rgb[..colours].iter_mut().enumerate() {
                    curve.apply(channel, values);
                }
            }
            &PointOp::Matrix([r, g, b]) => each_colour(&mut rgb, |v| [dot(r, v), dot(g, v), dot(b, v)]),
            PointOp::Cube(cube) if cube.is_trilinear => each_colour(&mut rgb, |v| trilinear(cube, v)),
            PointOp::Cube(cube) => each_colour(
                &mut rgb,
                #[inline(always)]
                |v| tetrahedral(cube, v),
            ),
            PointOp::Hues(hues) => change_hues(hues, &mut rgb),
            PointOp::Tints(tints) => each_colour(&mut rgb, |v| tints.applied(v)),
            PointOp::AddAlpha => alpha.fill(1.0),
            PointOp::DropAlpha => {}
            &PointOp::ToGrey(weights) => {
                each_colour(&mut rgb, |v| [dot(weights, v), v[1], v[2]]);
                return 1;
            }
            PointOp::ToRgb => {
                each_colour(&mut rgb, |v| [v[0]; 3]);
                return 3;
            }
            PointOp::Premultiply => with_alpha(&mut rgb[..colours], alpha, |v, a| v * a),
            PointOp::Unpremultiply => {
                with_alpha(&mut rgb[..colours], alpha, |v, a| if a > 0.0 { v / a } else { 0.0 })
            }
            PointOp::UnpremultiplyHoles => {
                with_alpha(
                    &mut rgb[..colours],
                    alpha,
                    |v, a| if a >= LEAST_WHOLE_ALPHA { v / a } else { 0.0 },
                );
                for alpha in alpha {
                    *alpha = f32::from(*alpha >= LEAST_WHOLE_ALPHA);
                }
            }
            PointOp::Flatten => {
                with_alpha(&mut rgb[..colours], alpha, |v, a| 1.0 + (v - 1.0) * clamp(a, 0.0, 1.0))
            }
            PointOp::Masked(_) => unreachable!("masks do not nest"),
        }
        colours
    }
);

#[inline(always)]
fn each_colour([red, green, blue]: &mut [&mut [f32]; 3], function: impl Fn([f32; 3]) -> [f32; 3]) {
    for ((r, g), b) in red.iter_mut().zip(green.iter_mut()).zip(blue.iter_mut()) {
        [*r, *g, *b] = function([*r, *g, *b]);
    }
}

/// Only the look-ups are left out of the loops that vectorise.
#[inline(always)]
fn change_hues(hues: &Hues, [l, a, b]: &mut [&mut [f32]; 3]) {
    const BLOCK: usize = 64;
    let (mut cells, mut shares, mut changes) = ([0; BLOCK], [0.0; BLOCK], [[0.0; 4]; BLOCK]);
    for ((l, a), b) in l.chunks_mut(BLOCK).zip(a.chunks_mut(BLOCK)).zip(b.chunks_mut(BLOCK)) {
        for ((cell, share), (&a, &b)) in cells.iter_mut().zip(&mut shares).zip(a.iter().zip(&*b)) {
            (*cell, *share) = Hues::locate(a, b);
        }
        for ((change, cell), share) in changes.iter_mut().zip(cells).zip(shares) {
            let (low, high) = (hues.0[cell as usize], hues.0[cell as usize + 1]);
            *change = std::array::from_fn(|word| low[word] + share * (high[word] - low[word]));
        }
        for (((l, a), b), &change) in l.iter_mut().zip(a).zip(b).zip(&changes) {
            [*l, *a, *b] = Hues::changed([*l, *a, *b], change);
        }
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

/// The index of the first corner of the cell that a colour lies in, and how far across the cell it lies.
#[inline(always)]
fn locate(cube: &Cube, colour: [f32; 3]) -> (usize, [f32; 3]) {
    let (side, last) = (cube.side, (cube.side - 1) as f32);
    let along = |value: f32| cell(clamp(value, 0.0, 1.0) * last, last);
    let ((red, r), (green, g), (blue, b)) = (along(colour[0]), along(colour[1]), along(colour[2]));
    (red as usize + side * (green as usize + side * blue as usize), [r, g, b])
}

fn trilinear(cube: &Cube, colour: [f32; 3]) -> [f32; 3] {
    let (side, (first, [r, g, b])) = (cube.side, locate(cube, colour));
    let mix = |p: [f32; 3], q: [f32; 3], share: f32| [0, 1, 2].map(|c| p[c] + share * (q[c] - p[c]));
    let edge = |start: usize| mix(cube.entries[start], cube.entries[start + 1], r);
    let face = |start: usize| mix(edge(start), edge(start + side), g);
    mix(face(first), face(first + side * side), b)
}

/// Walks from a cell's first corner to its last, along the axis with the largest fraction first.
#[inline(always)]
fn tetrahedral(cube: &Cube, colour: [f32; 3]) -> [f32; 3] {
    let (side, (first, [r, g, b])) = (cube.side, locate(cube, colour));
    let whole = 1 + side + side * side;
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
