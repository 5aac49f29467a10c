//! Demosaics a Bayer pattern by its colour differences, which change far more slowly than the colours.
//!
//! Green less the other colour is estimated along rows and down columns, and the estimates from the four
//! sides are weighted by how little they vary there, after Pekkucuksen and Altunbasak. It works on square
//! roots, in which a difference holds across an edge between light and dark.

use super::sheet::{HERE, Sheet};
use crate::system::vectorised;

vectorised!(
    /// `colours` holds 0, 1 or 2 for each pixel of `mosaic`. Returns red, green and blue.
    pub fn demosaic(sheet: &mut Sheet, mosaic: &[f32], colours: &[f32]) -> [Vec<f32>; 3] {
        let [(across, rough_across), (down, rough_down)] =
            [estimate(sheet, mosaic, colours, (1, 0)), estimate(sheet, mosaic, colours, (0, 1))];
        // How far each side can be trusted. Each has the roughness between the pixel and 3 beyond it.
        let trust = |[near, far]: [f32; 2]| 1.0 / (near + far + 1e-4);
        let east = sheet.map([(&rough_across, HERE), (&rough_across, (2, 0))], trust);
        let south = sheet.map([(&rough_down, HERE), (&rough_down, (0, 2))], trust);
        let sides = [(&east[..], HERE), (&east, (-2, 0)), (&south, HERE), (&south, (0, -2))];

        let (h, v) = (&across[..], &down[..]);
        let own = sheet.map(
            [
                sides[0],
                sides[1],
                sides[2],
                sides[3],
                (h, HERE),
                (h, (1, 0)),
                (h, (2, 0)),
                (h, (-1, 0)),
                (h, (-2, 0)),
                (v, HERE),
                (v, (0, 1)),
                (v, (0, 2)),
                (v, (0, -1)),
                (v, (0, -2)),
            ],
            #[inline(always)]
            |[e, w, s, n, h, e1, e2, w1, w2, v, s1, s2, n1, n2]| {
                let side = |own: f32, next: f32, far: f32| 0.6 * own + 0.3 * next + 0.1 * far;
                weighted(
                    [e * e, w * w, s * s, n * n],
                    [side(h, e1, e2), side(h, w1, w2), side(v, s1, s2), side(v, n1, n2)],
                )
            },
        );
        let green = sheet.map([(mosaic, HERE), (colours, HERE), (&own, HERE)], |[value, colour, own]| {
            if colour == 1.0 { value } else { value + own }
        });

        let opposite = from_diagonals(sheet, &green, &own);
        let mut planes = [Vec::new(), Vec::new(), Vec::new()];
        for wanted in [0, 2] {
            let known =
                sheet.map([(colours, HERE), (&own, HERE), (&opposite, HERE)], |[colour, own, opposite]| {
                    if colour == wanted as f32 { own } else { opposite }
                });
            let k = &known[..];
            planes[wanted] = sheet.map(
                [
                    sides[0],
                    sides[1],
                    sides[2],
                    sides[3],
                    (k, (1, 0)),
                    (k, (-1, 0)),
                    (k, (0, 1)),
                    (k, (0, -1)),
                    (k, HERE),
                    (colours, HERE),
                    (&green, HERE),
                ],
                #[inline(always)]
                |[e, w, s, n, right, left, below, above, known, colour, green]| {
                    let between = weighted([e, w, s, n], [right, left, below, above]);
                    green - if colour == 1.0 { between } else { known }
                },
            );
            sheet.give_back([known]);
        }
        planes[1] = green;
        sheet.give_back([across, down, rough_across, rough_down, east, south, own, opposite]);
        planes
    }
);

#[inline(always)]
fn weighted([a, b, c, d]: [f32; 4], values: [f32; 4]) -> f32 {
    (a * values[0] + b * values[1] + c * values[2] + d * values[3]) / (a + b + c + d)
}

/// Green less the line's other colour, from along that line alone, and how rough that is round each pixel.
#[inline(always)]
fn estimate(
    sheet: &mut Sheet,
    mosaic: &[f32],
    colours: &[f32],
    (x, y): (isize, isize),
) -> (Vec<f32>, Vec<f32>) {
    let at = |steps: isize| (mosaic, (steps * x, steps * y));
    let difference =
        sheet.map([at(-2), at(-1), at(0), at(1), at(2), (colours, HERE)], |[a, b, own, c, d, colour]| {
            let other_less_own = 0.5 * (b + c - own) - 0.25 * (a + d);
            if colour == 1.0 { -other_less_own } else { other_less_own }
        });
    let change =
        sheet.map([(&difference, (-x, -y)), (&difference, (x, y))], |[before, after]| (after - before).abs());
    (difference, sheet.boxed(change))
}

/// At a red pixel, green less blue, from the four blue ones at its corners; and the other way round.
#[inline(always)]
fn from_diagonals(sheet: &mut Sheet, green: &[f32], own: &[f32]) -> Vec<f32> {
    let mut weights = [Vec::new(), Vec::new(), Vec::new(), Vec::new()];
    const CORNERS: [(isize, isize); 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
    for (weight, (x, y)) in weights.iter_mut().zip(CORNERS) {
        *weight = sheet.map(
            [(own, (x, y)), (own, (-x, -y)), (green, HERE), (green, (x, y)), (green, (2 * x, 2 * y))],
            |[there, back, green, near, far]| {
                1.0 / (1e-3 + (there - back).abs() + (green - near).abs() + 0.5 * (green - far).abs())
            },
        );
    }
    let ring = sheet.map(
        [(1, 3), (3, 1), (1, -3), (3, -1), (-1, 3), (-3, 1), (-1, -3), (-3, -1)].map(|offset| (own, offset)),
        |[a, b, c, d, e, f, g, h]| a + b + c + d + e + f + g + h,
    );
    let ([a, b, c, d], [p, q, r, s]) =
        (weights.each_ref().map(|weight| (&weight[..], HERE)), CORNERS.map(|corner| (own, corner)));
    // The ring beyond the corners sharpens their mean.
    let opposite = sheet.map([a, b, c, d, p, q, r, s, (&ring, HERE)], |[a, b, c, d, p, q, r, s, ring]| {
        weighted([a, b, c, d], [p, q, r, s]) + 0.06 * (p + q + r + s - 0.5 * ring)
    });
    sheet.give_back(weights.into_iter().chain([ring]));
    opposite
}
