//! Where a spot lies: within a radius of a line.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use crate::base::geometry::{Rect, Size};
use crate::graph::{Bounds, Polyline, Segment, square_distance};

/// How many points stand for a long line.
const MOST_SAMPLES: usize = 32;

pub(super) type Point = [f64; 2];

pub(super) struct Outline {
    /// The line is counted from here, so that `f32` is precise enough.
    origin: Point,
    line: Polyline,
    pub radius: f64,
    /// The pixels of the picture that it may cover.
    pub bounds: Rect,
    /// Points at even steps along the line.
    pub samples: Vec<Point>,
    depth: OnceLock<f64>,
}

/// The segments of a line that come near some place.
pub(super) struct Nearby {
    origin: Point,
    segments: Vec<Segment>,
}

impl Outline {
    /// In a picture of this size.
    pub fn new(points: &[Point], radius: f64, size: Size) -> Self {
        let origin = points[0];
        let line = Polyline::through(points.iter().map(|&point| relative(point, origin)).collect());
        let Bounds { low, high } = line.bounds();
        let span = |axis: usize| {
            let [first, last] = [low[axis], high[axis]].map(|end| origin[axis] + f64::from(end));
            (first - radius) as usize..(last + radius).ceil() as usize
        };
        let bounds = Rect::spanning(span(0), span(1)).intersection(size.rect());
        Self { origin, line, radius, bounds, samples: even_samples(points, radius), depth: OnceLock::new() }
    }

    /// The segments that may lie within `reach` of a pixel of `rect`.
    pub fn near(&self, rect: Rect, reach: f64) -> Nearby {
        let corners = [[rect.x, rect.y], [rect.right(), rect.bottom()]];
        let area = Bounds::around(&corners.map(|corner| relative(corner.map(|at| at as f64), self.origin)));
        Nearby { origin: self.origin, segments: self.line.segments_in(area.widened(reach as f32)).collect() }
    }

    /// Whether it may cover any pixel of `rect`.
    pub fn touches(&self, rect: Rect) -> bool {
        let centre = [rect.x + rect.right(), rect.y + rect.bottom()].map(|twice| twice as f64 / 2.0);
        self.is_within(centre, self.radius + (rect.width as f64).hypot(rect.height as f64) / 2.0)
    }

    /// Whether a point lies within `reach` of the line.
    pub fn is_within(&self, point: Point, reach: f64) -> bool {
        let (point, reach) = (relative(point, self.origin), reach as f32);
        let area = Bounds::around(&[point]).widened(reach);
        self.line.segments_in(area).any(|segment| square_distance(point, segment) <= reach * reach)
    }

    /// Roughly how far its innermost point is from its edge. That is the radius, unless the line
    /// has been scribbled to and fro to cover something wide. All of healing is scaled by it.
    pub fn depth(&self) -> f64 {
        const DIRECTIONS: u32 = 16;
        let is_buried = |[x, y]: Point, distance: f64| {
            let ways = (0..DIRECTIONS).map(|way| (f64::from(way) * TAU / f64::from(DIRECTIONS)).sin_cos());
            ways.into_iter()
                .all(|(sin, cos)| self.is_within([x + distance * cos, y + distance * sin], self.radius))
        };
        *self.depth.get_or_init(|| {
            let mut depth = self.radius.max(1.0);
            for &sample in &self.samples {
                while is_buried(sample, 1.2 * depth) {
                    depth *= 1.2;
                }
            }
            depth
        })
    }
}

impl Nearby {
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// It is right up to the reach that the segments were gathered for, and too large beyond.
    #[inline]
    pub fn distance(&self, point: Point) -> f64 {
        let point = relative(point, self.origin);
        let squares = self.segments.iter().map(|&segment| square_distance(point, segment));
        f64::from(squares.fold(f32::MAX, f32::min).sqrt())
    }
}

#[inline]
fn relative(point: Point, origin: Point) -> [f32; 2] {
    [(point[0] - origin[0]) as f32, (point[1] - origin[1]) as f32]
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The first point, and further ones that are at least a radius apart along the line.
fn even_samples(points: &[Point], radius: f64) -> Vec<Point> {
    let length: f64 = points.array_windows().map(|&[start, end]| distance(start, end)).sum();
    let step = (length / MOST_SAMPLES as f64).max(radius);
    let (mut samples, mut ahead) = (vec![points[0]], step);
    for &[start, end] in points.array_windows() {
        let length = distance(start, end);
        while ahead <= length {
            samples.push([0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * ahead / length));
            ahead += step;
        }
        ahead -= length;
    }
    samples
}
