//! A line through many points, indexed so that the segments near a place are quick to find.

/// A leaf of the index holds at most this many segments.
const LEAF_SEGMENTS: usize = 8;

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
