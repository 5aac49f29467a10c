//! One float for each pixel of a small rectangle, and the filters that finding dust needs.

use crate::base::geometry::{Rect, Size};
use crate::system::vectorised;

#[derive(Clone)]
pub(super) struct Plane {
    pub size: Size,
    pub values: Vec<f32>,
}

/// How a value and its two neighbours become one.
#[derive(Clone, Copy)]
enum Blend {
    Smooth,
    Highest,
    Lowest,
}

impl Plane {
    pub fn new(size: Size, values: impl IntoIterator<Item = f32>) -> Self {
        Self { size, values: values.into_iter().collect() }
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self::new(self.size, self.values.iter().map(|&value| change(value)))
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self::new(self.size, self.values.iter().zip(&other.values).map(|(ours, theirs)| ours - theirs))
    }

    /// Blurred by 1 2 1 along each axis, this many times.
    pub fn smoothed(self, times: usize) -> Self {
        self.filtered(Blend::Smooth, std::iter::repeat_n(1, times))
    }

    /// Each value becomes the highest within a square of this radius.
    pub fn dilated(self, radius: usize) -> Self {
        self.filtered(Blend::Highest, strides(radius))
    }

    /// The morphological closing: dips that a square of this radius does not fit into are filled.
    pub fn closed(self, radius: usize) -> Self {
        self.dilated(radius).filtered(Blend::Lowest, strides(radius))
    }

    fn filtered(mut self, blend: Blend, strides: impl Iterator<Item = usize>) -> Self {
        let Size { width, height } = self.size;
        let mut padded = Vec::new();
        let mut across = vec![0.0; self.values.len()];
        for stride in strides {
            for (row, out) in self.values.chunks_exact(width).zip(across.chunks_exact_mut(width)) {
                padded.clear();
                padded.resize(stride, row[0]);
                padded.extend_from_slice(row);
                padded.resize(width + 2 * stride, row[width - 1]);
                blend_rows(blend, [&padded, row, &padded[2 * stride..]], out);
            }
            for (y, out) in self.values.chunks_exact_mut(width).enumerate() {
                let rows = [y.saturating_sub(stride), y, (y + stride).min(height - 1)];
                blend_rows(blend, rows.map(|y| &across[y * width..]), out);
            }
        }
        self
    }
}

/// The indices in a square of this radius round an index, in a plane of this size.
pub(super) fn around(size: Size, index: usize, radius: usize) -> impl Iterator<Item = usize> {
    let square =
        Rect::new(index % size.width, index / size.width, 1, 1).widened(radius).intersection(size.rect());
    square.rows().flat_map(move |y| y * size.width + square.x..y * size.width + square.right())
}

/// Each round trebles the width that a value has seen, until that reaches `radius` each way.
fn strides(radius: usize) -> impl Iterator<Item = usize> {
    let mut reached = 0;
    std::iter::from_fn(move || {
        let stride = (2 * reached + 1).min(radius - reached);
        reached += stride;
        (stride > 0).then_some(stride)
    })
}

vectorised!(
    fn blend_rows(blend: Blend, rows: [&[f32]; 3], out: &mut [f32]) {
        #[inline(always)]
        fn each([first, middle, last]: [&[f32]; 3], out: &mut [f32], blend: impl Fn(f32, f32, f32) -> f32) {
            for (((out, &first), &middle), &last) in out.iter_mut().zip(first).zip(middle).zip(last) {
                *out = blend(first, middle, last);
            }
        }
        let (higher, lower) =
            (|a: f32, b: f32| if a > b { a } else { b }, |a: f32, b: f32| if a < b { a } else { b });
        match blend {
            Blend::Smooth => each(rows, out, |a, b, c| 0.25 * (a + c) + 0.5 * b),
            Blend::Highest => each(rows, out, |a, b, c| higher(higher(a, b), c)),
            Blend::Lowest => each(rows, out, |a, b, c| lower(lower(a, b), c)),
        }
    }
);
