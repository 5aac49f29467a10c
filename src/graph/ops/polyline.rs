//! A line through many points, indexed so that the segments near a place are quick to find.

use crate::graph::math::clamp;

/// A leaf of the index holds at most this many segments.
const LEAF_SEGMENTS: usize = 8;

/// Its start and its end.
pub(crate) type Segment = [[f32; 2]; 2];

/// `draw.cl` does the same sums in the same order.
#[inline(always)]
pub(crate) fn square_distance(point: [f32; 2], [start, end]: Segment) -> f32 {
    let (across, down) = (end[0] - start[0], end[1] - start[1]);
    let per_length = 1.0 / (across * across + down * down + 1e-20);
    let (u, v) = (point[0] - start[0], point[1] - start[1]);
    let along = clamp((u * across + v * down) * per_length, 0.0, 1.0);
    let (u, v) = (u - along * across, v - along * down);
    u * u + v * v
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub low: [f32; 2],
    pub high: [f32; 2],
}

impl Bounds {
    pub fn around(points: &[[f32; 2]]) -> Self {
        let mut bounds = Self { low: [f32::MAX; 2], high: [f32::MIN; 2] };
        for point in points {
            for (axis, &value) in point.iter().enumerate() {
                bounds.low[axis] = bounds.low[axis].min(value);
                bounds.high[axis] = bounds.high[axis].max(value);
            }
        }
        bounds
    }

    pub fn middle(self) -> [f32; 2] {
        [0, 1].map(|axis| (self.low[axis] + self.high[axis]) / 2.0)
    }

    pub fn widened(self, margin: f32) -> Self {
        Self { low: self.low.map(|low| low - margin), high: self.high.map(|high| high + margin) }
    }

    pub fn corners(self) -> [[f32; 2]; 4] {
        [self.low, [self.high[0], self.low[1]], [self.low[0], self.high[1]], self.high]
    }

    fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }
}

/// A run of segments and the box round them. Spans form a tree, which is stored parent first, so
/// that a kernel can walk it without a stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LineSpan {
    pub bounds: Bounds,
    pub first_point: usize,
    /// How many segments a leaf has. It is 0 for a span that has children.
    pub leaf_segments: usize,
    /// The next span that is not one of this one's descendants.
    pub skip_to: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Polyline {
    pub points: Vec<[f32; 2]>,
    pub spans: Vec<LineSpan>,
}

impl Polyline {
    /// Through one or more points. A single point counts as a segment of no length.
    pub fn through(mut points: Vec<[f32; 2]>) -> Self {
        if points.len() == 1 {
            points.push(points[0]);
        }
        let mut line = Self { points, spans: Vec::new() };
        line.add_span(0, line.points.len() - 1);
        line
    }

    pub fn bounds(&self) -> Bounds {
        self.spans[0].bounds
    }

    /// The points of each leaf whose box overlaps `area`, in order.
    pub fn pieces_in(&self, area: Bounds) -> impl Iterator<Item = &[[f32; 2]]> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while let Some(span) = self.spans.get(next) {
                let overlaps = span.bounds.overlaps(area);
                next = if overlaps { next + 1 } else { span.skip_to };
                if overlaps && span.leaf_segments > 0 {
                    return Some(&self.points[span.first_point..=span.first_point + span.leaf_segments]);
                }
            }
            None
        })
    }

    /// The segments whose own boxes overlap `area`.
    pub fn segments_in(&self, area: Bounds) -> impl Iterator<Item = Segment> {
        let segments = self.pieces_in(area).flat_map(|piece| piece.array_windows().copied());
        segments.filter(move |segment: &Segment| Bounds::around(segment).overlaps(area))
    }

    fn add_span(&mut self, first_point: usize, segments: usize) {
        let index = self.spans.len();
        let bounds = Bounds::around(&self.points[first_point..=first_point + segments]);
        let leaf_segments = if segments <= LEAF_SEGMENTS { segments } else { 0 };
        self.spans.push(LineSpan { bounds, first_point, leaf_segments, skip_to: 0 });
        if leaf_segments == 0 {
            self.add_span(first_point, segments / 2);
            self.add_span(first_point + segments / 2, segments - segments / 2);
        }
        self.spans[index].skip_to = self.spans.len();
    }
}
