//! Passes that move pixels: losslessly, or by a free rotation.

use std::ops::Range;

use crate::base::geometry::{Affine, Orientation, Rect, Size};

/// A crop, flip or quarter turn: output (x, y) is input `origin` + x `across` + y `down`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Remap {
    pub origin: [isize; 2],
    pub across: [isize; 2],
    pub down: [isize; 2],
}

impl Remap {
    pub fn crop(rect: Rect) -> Self {
        Self { origin: [rect.x as isize, rect.y as isize], across: [1, 0], down: [0, 1] }
    }

    pub fn orient(orientation: Orientation, input: Size) -> Self {
        let output = orientation.apply(input);
        let run = |mirrored, length: usize| if mirrored { (length as isize - 1, -1) } else { (0, 1) };
        let ((x, right), (y, down)) =
            (run(orientation.mirror_x, output.width), run(orientation.mirror_y, output.height));
        if orientation.transpose {
            Self { origin: [y, x], across: [0, right], down: [down, 0] }
        } else {
            Self { origin: [x, y], across: [right, 0], down: [0, down] }
        }
    }

    pub fn source(self, x: isize, y: isize) -> [isize; 2] {
        [0, 1].map(|axis| self.origin[axis] + x * self.across[axis] + y * self.down[axis])
    }

    /// One remap that does this one and then `next`.
    pub(super) fn then(self, next: Self) -> Self {
        let direction = |[x, y]: [isize; 2]| Self { origin: [0, 0], ..self }.source(x, y);
        Self {
            origin: self.source(next.origin[0], next.origin[1]),
            across: direction(next.across),
            down: direction(next.down),
        }
    }

    pub fn is_crop(self) -> bool {
        (self.across, self.down) == ([1, 0], [0, 1])
    }

    pub fn transposes(self) -> bool {
        self.across[0] == 0
    }

    pub fn to_source(self) -> Affine {
        let [x, y] = [0, 1].map(|axis| {
            let (across, down) = (self.across[axis] as f64, self.down[axis] as f64);
            [across, down, self.origin[axis] as f64 + 0.5 - (across + down) / 2.0]
        });
        Affine { x, y }
    }

    pub(super) fn reach(self, output: Rect) -> [Range<isize>; 2] {
        bounds(output, |x, y| self.source(x as isize, y as isize), 0..1)
    }
}

/// A bicubic resampling at positions given in fixed point, with 32 bits of fraction. Integers make
/// them the same for every tile and device, and keep them precise two million pixels out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rotation {
    pub origin: [i64; 2],
    pub across: [i64; 2],
    pub down: [i64; 2],
}

impl Rotation {
    pub fn new(to_source: Affine) -> Self {
        let fixed = |pair: [f64; 2]| pair.map(|value| (value * (1u64 << 32) as f64).round() as i64);
        Self {
            origin: fixed(to_source.apply([0.5, 0.5]).map(|centre| centre - 0.5)),
            across: fixed([to_source.x[0], to_source.y[0]]),
            down: fixed([to_source.x[1], to_source.y[1]]),
        }
    }

    #[inline(always)]
    pub fn source(self, x: usize, y: usize) -> [i64; 2] {
        let along =
            |axis: usize| self.origin[axis] + x as i64 * self.across[axis] + y as i64 * self.down[axis];
        [along(0), along(1)]
    }

    pub(super) fn reach(self, output: Rect) -> [Range<isize>; 2] {
        bounds(output, |x, y| self.source(x, y).map(|fixed| (fixed >> 32) as isize), -1..3)
    }

    pub(super) fn longest_reach(self, output: Size) -> Size {
        let [width, height] = [0, 1].map(|axis| {
            let span =
                output.width as i64 * self.across[axis].abs() + output.height as i64 * self.down[axis].abs();
            (span >> 32) as usize + 5
        });
        Size::new(width, height)
    }
}

/// The box round the sources of a rectangle's corners, widened by the `taps` of each.
fn bounds(
    output: Rect,
    source: impl Fn(usize, usize) -> [isize; 2],
    taps: Range<isize>,
) -> [Range<isize>; 2] {
    let (right, bottom) = (output.right() - 1, output.bottom() - 1);
    let corners = [
        source(output.x, output.y),
        source(right, output.y),
        source(output.x, bottom),
        source(right, bottom),
    ];
    [0, 1].map(|axis| {
        let [a, b, c, d] = corners.map(|corner| corner[axis]);
        a.min(b).min(c).min(d) + taps.start..a.max(b).max(c).max(d) + taps.end
    })
}
