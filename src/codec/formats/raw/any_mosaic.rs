//! Demosaics X-Trans, or any pattern that has each colour within two pixels of every pixel.
//!
//! Green is first drawn across from the smoother direction. Red and blue then follow green by their
//! differences from it, and those in turn correct the green where they were measured.

use super::sheet::{HERE, Sheet};
use crate::system::vectorised;

const ROUNDS: usize = 2;

vectorised!(
    /// `colours` holds 0, 1 or 2 for each pixel of `mosaic`. Returns red, green and blue.
    pub fn demosaic(sheet: &mut Sheet, mosaic: &[f32], colours: &[f32]) -> [Vec<f32>; 3] {
        let [(across, rough_across), (down, rough_down)] =
            [green_along(sheet, mosaic, colours, (1, 0)), green_along(sheet, mosaic, colours, (0, 1))];
        let mut green = sheet.map(
            [&across, &down, &rough_across, &rough_down].map(|plane| (&plane[..], HERE)),
            |[across, down, rough_across, rough_down]| {
                let (a, b) = (rough_across * rough_across + 1e-6, rough_down * rough_down + 1e-6);
                across + (down - across) * a / (a + b)
            },
        );
        sheet.give_back([across, down, rough_across, rough_down]);
        for _ in 0..ROUNDS {
            let [red, blue] = differences(sheet, mosaic, colours, &green);
            let better = sheet.map(
                [mosaic, colours, &green, &red, &blue].map(|plane| (plane, HERE)),
                |[value, colour, green, red, blue]| {
                    let implied = value + if colour == 0.0 { red } else { blue };
                    if colour == 1.0 { value } else { green + 0.7 * (implied - green) }
                },
            );
            sheet.give_back([std::mem::replace(&mut green, better), red, blue]);
        }
        let [red, blue] = differences(sheet, mosaic, colours, &green);
        let mut plane = |difference: &[f32], wanted: f32| {
            sheet.map(
                [mosaic, colours, &green, difference].map(|plane| (plane, HERE)),
                |[value, colour, green, difference]| {
                    if colour == wanted { value } else { green - difference }
                },
            )
        };
        let planes = [plane(&red, 0.0), plane(&blue, 2.0)];
        sheet.give_back([red, blue]);
        let [red, blue] = planes;
        [red, green, blue]
    }
);

/// Green from the nearest on either side along a line, and how rough that is round each pixel.
#[inline(always)]
fn green_along(
    sheet: &mut Sheet,
    mosaic: &[f32],
    colours: &[f32],
    (x, y): (isize, isize),
) -> (Vec<f32>, Vec<f32>) {
    let line = |plane| [-2, -1, 0, 1, 2].map(|steps: isize| (plane, (steps * x, steps * y)));
    let ([a, b, c, d, e], [_, q, r, s, _]) = (line(mosaic), line(colours));
    let green = sheet.map(
        [a, b, c, d, e, q, r, s],
        |[far_before, before, own, after, far_after, colour_before, colour, colour_after]| {
            let (first, first_weight) = if colour_before == 1.0 { (before, 2.0) } else { (far_before, 1.0) };
            let (second, second_weight) = if colour_after == 1.0 { (after, 2.0) } else { (far_after, 1.0) };
            if colour == 1.0 {
                own
            } else {
                (first * first_weight + second * second_weight) / (first_weight + second_weight)
            }
        },
    );
    let change = sheet.map([(&green, (-x, -y)), (&green, HERE), (&green, (x, y))], |[before, own, after]| {
        (own - before).abs() + (after - own).abs()
    });
    (green, sheet.boxed(change))
}

/// Green less red, and green less blue, from the neighbours that have those colours and are like each
/// pixel in green. A pixel's own does not count.
#[inline(always)]
fn differences(sheet: &mut Sheet, mosaic: &[f32], colours: &[f32], green: &[f32]) -> [Vec<f32>; 2] {
    const CHUNK: usize = 16;
    let (width, mut planes) = (sheet.size.width, [sheet.plane(), sheet.plane()]);
    let reach = 2 * width + 2;
    let last = mosaic.len() - reach - CHUNK;
    let chunk = |plane: &[f32], start: usize| -> [f32; CHUNK] {
        plane[start..start + CHUNK].try_into().unwrap_or_default()
    };
    for start in (reach..last + CHUNK).step_by(CHUNK).map(|start| start.min(last)) {
        let (own, mut sums, mut totals) = (chunk(green, start), [[0.0; CHUNK]; 2], [[1e-9; CHUNK]; 2]);
        for (x, y) in (0..25).filter(|&index| index != 12).map(|index| (index % 5, index / 5)) {
            let (at, square) =
                (start - reach + y * width + x, (x.abs_diff(2).pow(2) + y.abs_diff(2).pow(2)) as f32);
            let (values, colours, greens) = (chunk(mosaic, at), chunk(colours, at), chunk(green, at));
            for lane in 0..CHUNK {
                let weight = 1.0 / (square * square * (0.02 + (greens[lane] - own[lane]).abs()));
                for (which, wanted) in [0.0, 2.0].into_iter().enumerate() {
                    let weight = if colours[lane] == wanted { weight } else { 0.0 };
                    sums[which][lane] += weight * (greens[lane] - values[lane]);
                    totals[which][lane] += weight;
                }
            }
        }
        for which in 0..2 {
            for (lane, out) in planes[which][start..start + CHUNK].iter_mut().enumerate() {
                *out = sums[which][lane] / totals[which][lane];
            }
        }
    }
    planes
}
