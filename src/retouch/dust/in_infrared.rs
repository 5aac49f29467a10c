//! Finds dust in a scan's infrared, through which the dyes of colour film are nearly clear.

use super::dips::{Dips, Prominence};
use super::plane::{Plane, around};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::graph::math::log2;
use crate::raster::{Depth, Layout, Pixels, Source};
use crate::retouch::area::{Area, quantile};
use crate::retouch::view::View;

/// A scan is measured in a window of this side in each cell of a grid.
const WINDOW: usize = 128;
const GRID: Size = Size::new(5, 5);
/// The furthest that the infrared may lie from the picture, in pixels.
const MOST_SHIFT: usize = 6;
/// From this depth, in stops, a dip is left out of the measuring of the ghost.
const DUST_DEPTH: f32 = 0.17;
/// But it is not if it has less than this share of the contrast that the red has round it.
const GHOST_SHARE: f32 = 0.25;
/// Where the infrared follows the red this steeply, the film blocks it: silver, or Kodachrome.
const BLOCKING_SLOPE: f32 = 0.45;

/// How one scan's infrared stands to its picture.
pub(super) struct Calibration {
    /// The way from a pixel to its infrared.
    shift: [isize; 2],
    /// The picture's ghost, in stops: these times the red, and times its logarithm.
    ghost: [f32; 2],
    /// Below this, in stops, there is no film but its holder.
    dimmest: f32,
    /// Whether dust can be told from the picture in it.
    pub is_clear: bool,
}

/// In stops, with a floor that keeps the noise in black from counting.
#[inline]
fn stops(value: f32) -> f32 {
    log2(value + 0.02)
}

/// The infrared of `rect`, in stops.
fn read(infrared: &dyn Source, size: Size, rect: Rect, shift: [isize; 2]) -> Result<Plane> {
    let around = rect.widened(MOST_SHIFT).intersection(size.rect());
    let pixels = Pixels::read_from(infrared, Layout::new(Depth::F32, 1), around)?;
    Ok(shifted(bytemuck::cast_slice(&pixels.bytes), around, rect, shift).map(stops))
}

/// The values of `rect` moved by `shift`, from those of `held`. Beyond that, the nearest stand in.
fn shifted(values: &[f32], held: Rect, rect: Rect, shift: [isize; 2]) -> Plane {
    let mut plane = Vec::with_capacity(rect.area());
    for y in rect.rows() {
        let row = &values[(y - held.y).saturating_add_signed(shift[1]).min(held.height - 1) * held.width..];
        let columns =
            rect.columns().map(|x| (x - held.x).saturating_add_signed(shift[0]).min(held.width - 1));
        plane.extend(columns.map(|column| row[column]));
    }
    Plane::new(rect.size(), plane)
}

/// The ghost is the cyan dye's, which the red channel sees.
fn red_of(area: &Area) -> Plane {
    Plane::new(area.rect.size(), area.pixels.iter().map(|pixel| pixel[0]))
}

/// Without noise, and without the slow changes of the lamp.
fn detail(plane: Plane) -> Plane {
    let plane = plane.smoothed(1);
    plane.minus(&plane.clone().smoothed(8))
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Calibration {
    /// `radius` is that of the largest speck.
    pub fn measure(view: View, infrared: &dyn Source, radius: usize) -> Result<Self> {
        let size = view.shape.size;
        let cell = Size::new(
            size.width.div_ceil(GRID.width).max(WINDOW),
            size.height.div_ceil(GRID.height).max(WINDOW),
        );
        let mut windows = Vec::new();
        for cell in size.rect().tiles(cell) {
            let middle = Rect::new(cell.x + cell.width / 2, cell.y + cell.height / 2, 0, 0);
            let rect = middle.widened(WINDOW / 2).intersection(cell);
            windows.push((rect, red_of(&view.area(rect)?)));
        }
        let shift = best_shift(&windows, infrared, size)?;
        let (mut pooled, mut slopes, mut levels) = (Fit::default(), Vec::new(), Vec::new());
        for (rect, red) in windows {
            let plane = read(infrared, size, rect, shift)?;
            levels.push(quantile(plane.values.clone(), 0.5));
            let fit = Fit::of(plane, red, rect, radius);
            slopes.push(fit.slope());
            if fit.slope() < BLOCKING_SLOPE {
                pooled.add(&fit);
            }
        }
        let level = quantile(levels, 0.75);
        let is_clear = quantile(slopes, 0.5) < BLOCKING_SLOPE && level > stops(0.03);
        Ok(Self { shift, ghost: pooled.solve(), dimmest: level - 2.0, is_clear })
    }

    /// The indices of each speck in `area`. `strength` runs from 0 to 1.
    pub fn specks(
        &self,
        area: &Area,
        infrared: &dyn Source,
        size: Size,
        radius: usize,
        strength: f32,
    ) -> Result<Vec<Vec<usize>>> {
        let mut ghost = red_of(area).map(|red| self.ghost[0] * red + self.ghost[1] * stops(red));
        // At the picture's edge the shifted infrared repeats itself. There and back, the ghost does the same.
        for shift in [self.shift.map(|by| -by), self.shift] {
            ghost = shifted(&ghost.values, area.rect, area.rect, shift);
        }
        let plane = read(infrared, size, area.rect, self.shift)?;
        let dips = Dips::new(plane.minus(&ghost), area.rect, radius);
        // 1 at the default strength.
        let caution = (2.0 - 4.0 * strength).exp2();
        let mut found = dips.find(&Prominence { typical: 0.4, factor: 1.5 + caution }, |_| 0.12 * caution);
        found.retain(|dip| {
            let highest = |value: &dyn Fn(usize) -> f32| {
                dip.iter().flat_map(|&index| around(plane.size, index, 2)).map(value).fold(f32::MIN, f32::max)
            };
            // The ghost is known only roughly, so a dip that is no deeper than part of it may be its remains.
            let ghost_contrast =
                highest(&|index| ghost.values[index]) + highest(&|index| -ghost.values[index]);
            highest(&|index| plane.values[index]) > self.dimmest
                && highest(&|index| dips.depth.values[index]) > 0.7 * ghost_contrast
        });
        Ok(found)
    }
}

/// Dust and ghost both show in the red, so the two planes agree best where they are aligned.
fn best_shift(windows: &[(Rect, Plane)], infrared: &dyn Source, size: Size) -> Result<[isize; 2]> {
    const SIDE: usize = 2 * MOST_SHIFT + 1;
    let (mut agreements, mut energies) = ([0.0f32; SIDE * SIDE], [0.0; 2]);
    for (rect, red) in windows.iter().filter(|(rect, _)| rect.width.min(rect.height) >= SIDE) {
        let (red, plane) =
            (detail(red.map(stops)).values, detail(read(infrared, size, *rect, [0, 0])?).values);
        energies = [energies[0] + dot(&red, &red), energies[1] + dot(&plane, &plane)];
        for y in 0..=rect.height - SIDE {
            for x in 0..=rect.width - SIDE {
                let ours = red[(y + MOST_SHIFT) * rect.width + x + MOST_SHIFT];
                for (down, row) in agreements.as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
                    for (sum, theirs) in row.iter_mut().zip(&plane[(y + down) * rect.width + x..][..SIDE]) {
                        *sum += ours * theirs;
                    }
                }
            }
        }
    }
    let best =
        (0..SIDE * SIDE).max_by(|&a, &b| agreements[a].abs().total_cmp(&agreements[b].abs())).unwrap_or(0);
    let is_telling = agreements[best].abs() > 0.1 * (energies[0] * energies[1]).sqrt();
    Ok([best % SIDE, best / SIDE]
        .map(|step| if is_telling { step as isize - MOST_SHIFT as isize } else { 0 }))
}

/// The sums for a least-squares fit of the infrared's detail to that of the red and of its logarithm.
#[derive(Default)]
struct Fit {
    /// Of each of the two with each, and then with the infrared.
    products: [[f32; 3]; 2],
    /// The share of the pixels that were left out as dust.
    dusty: f32,
}

impl Fit {
    fn of(infrared: Plane, red: Plane, rect: Rect, radius: usize) -> Self {
        let mut depth = Dips::new(infrared.clone(), rect, radius).depth;
        // Dust is as deep in the infrared as in the red. What is much shallower is the ghost, and says most of it.
        let log_red = red.map(stops).smoothed(1);
        let contrast = log_red
            .clone()
            .dilated(radius)
            .minus(&log_red.map(|value| -value).dilated(radius).map(|value| -value));
        for (depth, contrast) in depth.values.iter_mut().zip(contrast.values) {
            if *depth < GHOST_SHARE * contrast {
                *depth = 0.0;
            }
        }
        let dusty =
            depth.values.iter().filter(|&&depth| depth > DUST_DEPTH).count() as f32 / rect.area() as f32;
        let near_dust = depth.dilated(6);
        let clean = |plane: Plane| -> Vec<f32> {
            let values = detail(plane).values.into_iter().zip(&near_dust.values);
            values.filter(|(_, depth)| **depth <= DUST_DEPTH).map(|(value, _)| value).collect()
        };
        let planes = [red.clone(), red.map(stops), infrared].map(clean);
        Self {
            products: [0, 1].map(|ours| [0, 1, 2].map(|theirs| dot(&planes[ours], &planes[theirs]))),
            dusty,
        }
    }

    /// Stops of infrared for a stop of red. So many dips that they cannot be dust count as 1.
    fn slope(&self) -> f32 {
        if self.dusty > 0.15 { 1.0 } else { self.products[1][2].abs() / (self.products[1][1] + 1e-3) }
    }

    fn add(&mut self, other: &Self) {
        for (ours, theirs) in self.products.as_flattened_mut().iter_mut().zip(other.products.as_flattened()) {
            *ours += theirs;
        }
    }

    fn solve(&self) -> [f32; 2] {
        let [[a, b, first], [_, d, second]] = self.products.map(|row| row.map(f64::from));
        // The two are much alike, so a little damping keeps them from cancelling wildly.
        let (a, d) = (a * 1.002 + 1e-3, d * 1.002 + 1e-3);
        [first * d - second * b, second * a - first * b].map(|part| (part / (a * d - b * b)) as f32)
    }
}
