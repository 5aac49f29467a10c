//! The twin of `draw.cl`. It draws a run of pixels at a time, and only the layers that bear on it.

use std::sync::Arc;

use super::planes::{Planes, RUN};
use super::sketch::{BLOCK, BlockRow, Sketched, Sketcher, Start};
use crate::base::geometry::Rect;
use crate::graph::math::smoothstep;
use crate::graph::{
    Bounds, Drawing, Field, LUMA, Layer, MaskMode, Mixing, Polyline, Segment, square_distance,
};
use crate::raster::{Layout, Rows, RowsMut};
use crate::system::vectorised;

/// The segments of a line are looked up for this many pixels at a time.
const NEAR: usize = BLOCK.width;

/// `inputs` are the picture, of this layout, and perhaps the mask so far.
pub(super) fn run(drawing: &Drawing, layout: Layout, inputs: &[Rows], output: &mut RowsMut) {
    let tile = output.rect;
    let sketcher = Sketcher::new(drawing, if inputs.len() == 1 { Start::Even(0.0) } else { Start::Given });
    let (mut mask, reads_colours) = (TileMask::new(&sketcher, tile), sketcher.reads_colour());
    let mut planes = Planes::ZERO;
    for (y, out) in output.numbered::<f32>() {
        if let Some(so_far) = inputs.get(1) {
            out.copy_from_slice(so_far.nearest(y));
        }
        let runs = inputs[0].nearest::<u8>(y).chunks(RUN * layout.bytes()).zip(out.chunks_mut(RUN));
        for ((pixels, out), x) in runs.zip((tile.x..).step_by(RUN)) {
            if reads_colours {
                planes.load(pixels, layout, None);
            }
            mask.draw(Rect::new(x, y as usize, out.len(), 1), planes.rgb(layout.colours), out);
        }
    }
}

/// A drawing on one tile, whose runs are drawn in reading order.
pub(super) struct TileMask<'s, 'a> {
    sketcher: &'s Sketcher<'a>,
    tile: Rect,
    in_hand: Arc<BlockRow<'a>>,
}

impl<'s, 'a> TileMask<'s, 'a> {
    pub fn new(sketcher: &'s Sketcher<'a>, tile: Rect) -> Self {
        Self { sketcher, tile, in_hand: sketcher.block_row(tile, tile.y) }
    }

    /// The value of a run that has only one.
    pub fn even(&mut self, run: Rect) -> Option<f32> {
        if !self.in_hand.area.rows().contains(&run.y) {
            self.in_hand = self.sketcher.block_row(self.tile, run.y);
        }
        if let [(_, sketch)] = &self.in_hand.runs[(run.x - self.tile.x) / RUN][..] {
            sketch.even()
        } else {
            None
        }
    }

    pub fn draw(&mut self, run: Rect, colours: [&[f32; RUN]; 3], mask: &mut [f32]) {
        if let Some(even) = self.even(run) {
            return mask.fill(even);
        }
        for (part, sketch) in &self.in_hand.runs[(run.x - self.tile.x) / RUN] {
            let columns = part.x - run.x..part.right() - run.x;
            let (mask, colours) = (&mut mask[columns.clone()], colours.map(|plane| &plane[columns.clone()]));
            if let Start::Even(value) = sketch.start {
                mask.fill(value);
            }
            for sketched in &sketch.layers {
                draw_layer(sketched, Rect { y: run.y, height: 1, ..*part }, colours, mask);
            }
        }
    }
}

vectorised!(
    fn draw_layer(sketched: &Sketched, run: Rect, colours: [&[f32]; 3], mask: &mut [f32]) {
        let layer = sketched.layer;
        let inside = run.intersection(layer.bounds);
        let columns = if inside.area() == 0 { 0..0 } else { inside.x - run.x..inside.right() - run.x };
        if layer.mixing.acts_everywhere() {
            mix(layer.mixing, &mut mask[..columns.start], |_| 0.0);
            mix(layer.mixing, &mut mask[columns.end..], |_| 0.0);
        }
        let (left, y) = (inside.x as i32, run.y as i32);
        let mask = &mut mask[columns.clone()];
        let (red, green, blue) =
            (&colours[0][columns.clone()], &colours[1][columns.clone()], &colours[2][columns]);
        match layer.field {
            Field::Ramp => mix(
                layer.mixing,
                mask,
                #[inline(always)]
                |x| 1.0 - smoothstep(layer.position(left + x as i32, y)[0]),
            ),
            Field::Disc { steepness } => mix(
                layer.mixing,
                mask,
                #[inline(always)]
                |x| {
                    let [u, v] = layer.position(left + x as i32, y);
                    smoothstep((1.0 - (u * u + v * v).sqrt()) * steepness)
                },
            ),
            Field::Stroke { radius, steepness, .. } => {
                for (mask, left) in mask.chunks_mut(NEAR).zip((left..).step_by(NEAR)) {
                    let distances = Positions::new(layer, left, y)
                        .distances(sketched.segments.iter().copied(), layer.field.reach());
                    mix(
                        layer.mixing,
                        mask,
                        #[inline(always)]
                        |x| smoothstep((1.0 - distances[x % NEAR] / radius) * steepness),
                    );
                }
            }
            Field::Polygon { ref line, steepness } => {
                for (mask, left) in mask.chunks_mut(NEAR).zip((left..).step_by(NEAR)) {
                    let positions = Positions::new(layer, left, y);
                    let (reach, windings) = (layer.field.reach(), positions.windings(line));
                    let distances =
                        positions.distances(line.segments_in(positions.area.widened(reach)), reach);
                    mix(
                        layer.mixing,
                        mask,
                        #[inline(always)]
                        |x| {
                            if windings[x % NEAR] == 0 {
                                0.0
                            } else {
                                smoothstep(distances[x % NEAR] * steepness)
                            }
                        },
                    );
                }
            }
            Field::Luma { low, high, steepness } => mix(
                layer.mixing,
                mask,
                #[inline(always)]
                |x| {
                    let luma = LUMA[0] * red[x] + LUMA[1] * green[x] + LUMA[2] * blue[x];
                    let outside = if luma < low { low - luma } else { luma - high };
                    smoothstep(1.0 - outside * steepness)
                },
            ),
            Field::Hue { hue, is_linear, steepness } => mix(
                layer.mixing,
                mask,
                #[inline(always)]
                |x| {
                    let own = Field::hue_of([red[x], green[x], blue[x]], is_linear);
                    let (r, g, b) = (own[0] - hue[0], own[1] - hue[1], own[2] - hue[2]);
                    smoothstep(2.0 - (r * r + g * g + b * b).sqrt() * steepness)
                },
            ),
        }
    }
);

/// Mixes the shape's value at each index into the mask. Each mode has a loop of its own, so that
/// none has a branch in it.
#[inline(always)]
fn mix(mixing: Mixing, mask: &mut [f32], shape: impl Fn(usize) -> f32) {
    #[inline(always)]
    fn each(mixing: Mixing, mask: &mut [f32], shape: impl Fn(usize) -> f32) {
        for (x, mask) in mask.iter_mut().enumerate() {
            *mask = mixing.apply(*mask, shape(x));
        }
    }
    match mixing.mode {
        MaskMode::Add => each(Mixing { mode: MaskMode::Add, ..mixing }, mask, shape),
        MaskMode::Subtract => each(Mixing { mode: MaskMode::Subtract, ..mixing }, mask, shape),
        MaskMode::Intersect => each(Mixing { mode: MaskMode::Intersect, ..mixing }, mask, shape),
    }
}

/// Some pixels of a row, in a field's coordinates.
struct Positions {
    u: [f32; NEAR],
    v: [f32; NEAR],
    area: Bounds,
}

impl Positions {
    #[inline(always)]
    fn new(layer: &Layer, left: i32, y: i32) -> Self {
        let (mut u, mut v) = ([0.0; NEAR], [0.0; NEAR]);
        for x in 0..NEAR {
            [u[x], v[x]] = layer.position(left + x as i32, y);
        }
        Self { area: Bounds::around(&[[u[0], v[0]], [u[NEAR - 1], v[NEAR - 1]]]), u, v }
    }

    /// The distance of each from the nearest segment, or `reach` if that is less.
    #[inline(always)]
    fn distances(&self, segments: impl Iterator<Item = Segment>, reach: f32) -> [f32; NEAR] {
        let mut squares = [reach * reach; NEAR];
        for segment in segments {
            for ((nearest, &u), &v) in squares.iter_mut().zip(&self.u).zip(&self.v) {
                let square = square_distance([u, v], segment);
                *nearest = if square < *nearest { square } else { *nearest };
            }
        }
        for square in &mut squares {
            *square = square.sqrt();
        }
        squares
    }

    /// How many times a closed line winds round each, counted along a ray to the right.
    #[inline(always)]
    fn windings(&self, line: &Polyline) -> [i32; NEAR] {
        let mut windings = [0; NEAR];
        let rays = Bounds { high: [f32::MAX, self.area.high[1]], ..self.area };
        for piece in line.pieces_in(rays.widened(1.0)) {
            for &[start, end] in piece.array_windows() {
                for ((winding, &u), &v) in windings.iter_mut().zip(&self.u).zip(&self.v) {
                    let side = (end[0] - start[0]) * (v - start[1]) - (end[1] - start[1]) * (u - start[0]);
                    *winding += i32::from((start[1] <= v) & (end[1] > v) & (side > 0.0));
                    *winding -= i32::from((start[1] > v) & (end[1] <= v) & (side < 0.0));
                }
            }
        }
        windings
    }
}
