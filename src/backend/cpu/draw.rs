//! The twin of `draw.cl`. It draws a run of pixels at a time, and only the layers that bear on it.

use super::planes::{Planes, RUN};
use crate::base::geometry::Rect;
use crate::graph::math::{clamp, smoothstep};
use crate::graph::{Bounds, Drawing, Field, LUMA, Layer, MaskMode, Mixing, Polyline};
use crate::raster::{Layout, Rows, RowsMut};
use crate::system::vectorised;

/// The segments of a line are looked up for this many pixels at a time.
const NEAR: usize = 64;

/// `inputs` are the picture, of this layout, and perhaps the mask so far.
pub(super) fn run(drawing: &Drawing, layout: Layout, inputs: &[Rows], output: &mut RowsMut) {
    let tile = output.rect;
    let layers = layers_on(drawing, tile, inputs.len() == 1);
    let reads_colours = layers.iter().any(|layer| layer.field.reads_colour());
    let mut planes = Planes::ZERO;
    for (y, out) in output.numbered::<f32>() {
        match inputs.get(1) {
            Some(so_far) => out.copy_from_slice(so_far.nearest(y)),
            None => out.fill(0.0),
        }
        let runs = inputs[0].nearest::<u8>(y).chunks(RUN * layout.bytes()).zip(out.chunks_mut(RUN));
        for ((pixels, mask), x) in runs.zip((tile.x..).step_by(RUN)) {
            if reads_colours {
                planes.load(pixels, layout, None);
            }
            for layer in &layers {
                draw_layer(layer, Rect::new(x, y as usize, mask.len(), 1), planes.rgb(layout.colours), mask);
            }
        }
    }
}

/// The layers that can change the mask in a tile. While a mask is all zeros, only adding can.
pub(super) fn layers_on(drawing: &Drawing, tile: Rect, starts_from_zeros: bool) -> Vec<&Layer> {
    let mut layers = Vec::new();
    for layer in &drawing.layers {
        let is_zero = starts_from_zeros && layers.is_empty();
        if (layer.mixing.acts_everywhere() || layer.touches(tile))
            && (layer.mixing.mode == MaskMode::Add || !is_zero)
        {
            layers.push(layer);
        }
    }
    layers
}

/// Draws the mask of one run, and returns false if it is known to be all zeros.
pub(super) fn onto_zeros(
    layers: &[&Layer],
    run: Rect,
    colours: [&[f32; RUN]; 3],
    mask: &mut [f32; RUN],
) -> bool {
    let mut has_drawn = false;
    for layer in layers {
        if layer.mixing.acts_everywhere() || layer.touches(run) {
            if !has_drawn {
                mask[..run.width].fill(0.0);
            }
            draw_layer(layer, run, colours, &mut mask[..run.width]);
            has_drawn = true;
        }
    }
    has_drawn
}

vectorised!(
    fn draw_layer(layer: &Layer, run: Rect, colours: [&[f32; RUN]; 3], mask: &mut [f32]) {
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
            Field::Stroke { ref line, radius, steepness } => {
                for (mask, left) in mask.chunks_mut(NEAR).zip((left..).step_by(NEAR)) {
                    let distances = Positions::new(layer, left, y).distances(line, layer.field.reach());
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
                    let (distances, windings) =
                        (positions.distances(line, layer.field.reach()), positions.windings(line));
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

    /// The distance of each from the line, or `reach` if that is less.
    #[inline(always)]
    fn distances(&self, line: &Polyline, reach: f32) -> [f32; NEAR] {
        let mut squares = [reach * reach; NEAR];
        for piece in line.pieces_in(self.area.widened(reach)) {
            for &[start, end] in piece.array_windows() {
                let (across, down) = (end[0] - start[0], end[1] - start[1]);
                let per_length = 1.0 / (across * across + down * down + 1e-20);
                for ((nearest, u), v) in squares.iter_mut().zip(&self.u).zip(&self.v) {
                    let (u, v) = (u - start[0], v - start[1]);
                    let along = clamp((u * across + v * down) * per_length, 0.0, 1.0);
                    let (u, v) = (u - along * across, v - along * down);
                    let square = u * u + v * v;
                    *nearest = if square < *nearest { square } else { *nearest };
                }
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
