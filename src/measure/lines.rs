//! Finds the long straight edges that run down a picture, by a Hough transform.

use std::ops::Range;

use super::small_copy::Plane;

/// How far from upright a line may be, and the steps in which that is tried, in degrees.
const STEEPEST: f32 = 16.0;
const COARSE_STEP: f32 = 0.4;
const FINE_STEP: f32 = 0.04;
/// A greater step than this counts for no more, so a faint, unbroken edge beats a row of sprocket holes.
const FULL_STEP: f32 = 0.12;
/// Lines are at least this far apart, in pixels.
const SPACING: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    /// Where it crosses the top of the picture.
    pub start: f32,
    /// How far it moves to the right for each row.
    pub slope: f32,
}

impl Line {
    pub fn at(self, y: f32) -> f32 {
        self.start + self.slope * y
    }

    /// The best line near this one, judged on some rows alone.
    pub fn refined(self, plane: &Plane, rows: Range<usize>) -> Self {
        let middle = (rows.start + rows.end) as f32 / 2.0;
        let mut best = (0.0, self);
        for turn in -12..=12 {
            let slope = self.slope + (turn as f32 * FINE_STEP).to_radians();
            for shift in -4..=4 {
                let line = Self { start: self.at(middle) + shift as f32 / 2.0 - slope * middle, slope };
                let strength = rows
                    .clone()
                    .step_by(2)
                    .map(|y| centrality(y, &rows) * line.step(plane, y))
                    .sum::<f32>()
                    .abs();
                if strength > best.0 {
                    best = (strength, line);
                }
            }
        }
        best.1
    }

    /// How much lighter its right is than its left. It is greatest in the middle of an edge.
    fn step(self, plane: &Plane, y: usize) -> f32 {
        let x = self.at(y as f32 + 0.5);
        let step_at = |x: isize| plane.at(x, y as isize) - plane.at(x - 1, y as isize);
        let (whole, share) = (x.floor() as isize, x - x.floor());
        let step = step_at(whole) * (1.0 - share) + step_at(whole + 1) * share;
        step / (step.abs() + FULL_STEP).sqrt()
    }
}

/// Rows near the middle count most: that is where the wanted frame is, and another may lie in line with it.
fn centrality(y: usize, rows: &Range<usize>) -> f32 {
    let off_centre = 4.5 * ((y - rows.start) as f32 / rows.len() as f32 - 0.5);
    1.0 / (1.0 + off_centre.powi(4))
}

/// The strongest lines, from left to right.
pub(super) fn strongest(plane: &Plane, most: usize) -> Vec<Line> {
    let (width, height) = (plane.size.width, plane.size.height);
    let rows: Vec<usize> = (1..height).step_by(3).collect();
    let steps_in = |&y: &usize| {
        let step = |x: isize| plane.at(x + 1, y as isize) - plane.at(x - 2, y as isize);
        let weight = centrality(y, &(0..height));
        Vec::from_iter((0..width as isize).map(|x| weight * step(x).clamp(-FULL_STEP, FULL_STEP)))
    };
    let steps: Vec<Vec<f32>> = rows.iter().map(steps_in).collect();
    // For each place halfway down: the strength and slope of the best line through it.
    let mut best = vec![(0.0f32, 0.0f32); width];
    let turns = (STEEPEST / COARSE_STEP) as i32;
    for turn in -turns..=turns {
        let slope = (turn as f32 * COARSE_STEP).to_radians().tan();
        let mut sums = vec![0.0f32; width];
        for (&y, steps) in rows.iter().zip(&steps) {
            let shift = (slope * (y as f32 - height as f32 / 2.0)).round() as isize;
            let skip = |count: isize| count.max(0) as usize;
            for (sum, step) in
                sums[skip(-shift).min(width)..].iter_mut().zip(&steps[skip(shift).min(width)..])
            {
                *sum += step;
            }
        }
        // A slanted line that grazes a strong edge must not hide a faint one beside it.
        let handicap = 1.0 - 0.02 * (turn as f32 * COARSE_STEP).abs();
        for (best, sum) in best.iter_mut().zip(sums) {
            if sum.abs() * handicap > best.0 {
                *best = (sum.abs() * handicap, slope);
            }
        }
    }
    let is_peak = |&x: &usize| {
        let mut near = x.saturating_sub(SPACING)..(x + SPACING + 1).min(width);
        best[x].0 > 0.03 * FULL_STEP * rows.len() as f32
            && near.all(|other| (best[other].0, other) <= (best[x].0, x))
    };
    let mut peaks: Vec<usize> = (0..width).filter(is_peak).collect();
    peaks.sort_by(|&a, &b| best[b].0.total_cmp(&best[a].0));
    peaks.truncate(most);
    peaks.sort();
    let line = |x: usize| Line { start: x as f32 - best[x].1 * height as f32 / 2.0, slope: best[x].1 };
    peaks.into_iter().map(|x| line(x).refined(plane, 0..height)).collect()
}
