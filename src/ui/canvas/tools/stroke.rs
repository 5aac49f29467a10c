//! Turns the pointer's path into a smooth line through few points, and a line into its outline.

use std::f64::consts::TAU;
use std::sync::Arc;

use crate::filters::Position;

pub(super) type Point = [f64; 2];

/// Each bend is sampled this often before points are dropped.
const SAMPLES: u32 = 8;
/// Holding back more would make each further point slow to take.
const MOST_PENDING: usize = 256;
const MOST_OUTLINED: usize = 100;

/// Points that have been kept never change, so a preview redraws only the stroke's end.
pub(super) struct Stroke {
    /// How far the line may stray from the smooth curve, and how far apart the curve's control points are.
    tolerance: f64,
    spacing: f64,
    kept: Vec<Point>,
    /// The curve since the last point that was kept. It is still as good as straight.
    pending: Vec<Point>,
    /// The latest control point, and the latest position.
    control: Point,
    end: Point,
}

impl Stroke {
    /// `pixel` is the length of a point of the screen, in the units of the rest.
    pub fn new(start: Point, radius: f64, pixel: f64) -> Self {
        let (tolerance, spacing) =
            ((0.02 * radius).max(0.4 * pixel), (0.2 * radius).clamp(3.0 * pixel, 10.0 * pixel));
        Self { tolerance, spacing, kept: vec![start], pending: Vec::new(), control: start, end: start }
    }

    /// The curve is a quadratic B-spline, which evens out both a shaking hand and a sparse mouse.
    pub fn push(&mut self, point: Point) {
        self.end = point;
        if distance(point, self.control) < self.spacing {
            return;
        }
        let (from, to) = (*self.pending.last().unwrap_or(&self.kept[0]), between(self.control, point, 0.5));
        for sample in 1..=SAMPLES {
            let along = f64::from(sample) / f64::from(SAMPLES);
            self.extend(between(between(from, self.control, along), between(self.control, to, along), along));
        }
        self.control = point;
    }

    fn extend(&mut self, point: Point) {
        let start = self.kept[self.kept.len() - 1];
        let strays =
            self.pending.iter().any(|&earlier| distance_to_segment(earlier, start, point) > self.tolerance);
        if strays || self.pending.len() == MOST_PENDING {
            self.kept.extend(self.pending.pop());
            self.pending.clear();
        }
        self.pending.push(point);
    }

    /// A press that has hardly moved is a single point.
    pub fn points(&self) -> Vec<Point> {
        let mut points = self.kept.clone();
        if let Some(&last) = self.pending.last() {
            let is_needed = distance_to_segment(last, points[points.len() - 1], self.end) > self.tolerance;
            points.extend(is_needed.then_some(last).into_iter().chain([self.end]));
        }
        points
    }

    /// They are whole numbers where that makes no difference, as those are shorter to write.
    pub fn positions(&self) -> Arc<[Position]> {
        let rounded = |point: Point| if self.tolerance >= 1.0 { point.map(f64::round) } else { point };
        self.points().into_iter().map(|point| Position::at(rounded(point))).collect()
    }
}

/// The edge of all that lies within `radius` of a line, as runs of points. `pixel` sets how fine it is.
///
/// It goes up one side of the line and down the other, and leaves out what falls inside.
pub(super) fn edge_of(points: &[Point], radius: f64, pixel: f64) -> Vec<Vec<Point>> {
    let turn = (2.0 * pixel / radius).sqrt().clamp(0.02, 0.5);
    let around = |[x, y]: Point, angle: f64| [x + radius * angle.cos(), y + radius * angle.sin()];
    let heading = |from: Point, to: Point| (to[1] - from[1]).atan2(to[0] - from[0]);
    // A line of very many points is thinned, as each point of the edge is compared with them all.
    let mut line: Vec<Point> = points
        .iter()
        .copied()
        .step_by(points.len().div_ceil(MOST_OUTLINED))
        .chain(points.last().copied())
        .collect();
    line.dedup();
    if let [centre] = line[..] {
        let count = (TAU / turn).ceil();
        return vec![(0..=count as u32).map(|step| around(centre, f64::from(step) * TAU / count)).collect()];
    }
    let tour: Vec<Point> = line.iter().chain(line.iter().rev().skip(1)).chain(&line[1..2]).copied().collect();
    let mut edge = Vec::new();
    for &[from, corner, next] in tour.array_windows() {
        let side = heading(from, corner) - TAU / 4.0;
        let steps = (2.0 * distance(from, corner) / radius).ceil().min(32.0);
        edge.extend(
            (0..=steps as u32).map(|step| around(between(from, corner, f64::from(step) / steps), side)),
        );
        let bend = (heading(corner, next) - heading(from, corner)).rem_euclid(TAU);
        if bend <= TAU / 2.0 + 1e-6 {
            edge.extend(
                (1..(bend / turn).ceil() as u32).map(|step| around(corner, side + f64::from(step) * turn)),
            );
        }
    }
    edge.extend(edge.first().copied());
    let is_inside = |point: &Point| {
        line.array_windows().any(|&[start, end]| distance_to_segment(*point, start, end) < 0.9 * radius)
    };
    edge.split(is_inside).filter(|run| run.len() > 1).map(<[Point]>::to_vec).collect()
}

pub(super) fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// `point`, moved as `from` would be to get to `to`.
pub(super) fn moved(point: Point, from: Point, to: Point) -> Point {
    [0, 1].map(|axis| point[axis] + to[axis] - from[axis])
}

fn distance_to_segment(point: Point, start: Point, end: Point) -> f64 {
    let along: f64 = (0..2).map(|axis| (point[axis] - start[axis]) * (end[axis] - start[axis])).sum();
    distance(point, between(start, end, (along / (distance(start, end).powi(2) + 1e-12)).clamp(0.0, 1.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(path: impl IntoIterator<Item = Point>) -> Vec<Point> {
        let mut path = path.into_iter();
        let mut stroke = Stroke::new(path.next().unwrap(), 30.0, 1.0);
        let mut kept = Vec::new();
        for point in path {
            stroke.push(point);
            assert!(stroke.points().starts_with(&kept));
            kept.clone_from(&stroke.kept);
        }
        stroke.points()
    }

    #[test]
    fn a_click_is_one_point_and_a_straight_drag_is_two() {
        assert_eq!(drawn([[5.0, 5.0], [6.0, 5.0]]), [[5.0, 5.0]]);
        assert_eq!(drawn((0..=150).map(|x| [f64::from(x), 9.0])), [[0.0, 9.0], [150.0, 9.0]]);
    }

    #[test]
    fn a_shaky_circle_becomes_a_round_one_of_few_points() {
        let mut random = fastrand::Rng::with_seed(3);
        let shaky = (0..2000).map(|step| {
            let (angle, radius) =
                (f64::from(step) / 2000.0 * std::f64::consts::TAU, 200.0 + random.f64() - 0.5);
            [radius * angle.cos(), radius * angle.sin()].map(f64::round)
        });
        let points = drawn(shaky);
        assert!((30..90).contains(&points.len()), "{}", points.len());
        for pair in points.windows(2) {
            assert!((distance(between(pair[0], pair[1], 0.5), [0.0; 2]) - 200.0).abs() < 1.5);
        }
    }

    #[test]
    fn the_corner_of_a_quick_drag_is_rounded() {
        let points = drawn([[0.0, 0.0], [100.0, 0.0], [100.0, 100.0]]);
        assert!(points.len() > 5 && points.iter().all(|&point| distance(point, [100.0, 0.0]) > 15.0));
        assert_eq!(points.last(), Some(&[100.0, 100.0]));
    }
}
