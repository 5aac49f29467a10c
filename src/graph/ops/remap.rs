//! Moves pixels without changing them.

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
    pub fn then(self, next: Self) -> Self {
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

    /// Whether its rows come from the input's rows, from top to bottom.
    pub fn keeps_row_order(self) -> bool {
        self.down == [0, 1]
    }

    /// What it does apart from cropping.
    pub fn orientation(self) -> Orientation {
        Orientation {
            transpose: self.transposes(),
            mirror_x: self.across[0] + self.across[1] < 0,
            mirror_y: self.down[0] + self.down[1] < 0,
        }
    }

    pub fn to_source(self) -> Affine {
        let [x, y] = [0, 1].map(|axis| {
            let (across, down) = (self.across[axis] as f64, self.down[axis] as f64);
            [across, down, self.origin[axis] as f64 + 0.5 - (across + down) / 2.0]
        });
        Affine { x, y }
    }

    pub fn reach(self, output: Rect) -> [Range<isize>; 2] {
        bounds(output, |x, y| self.source(x as isize, y as isize), 0..1)
    }
}

/// The box round the sources of a rectangle's corners, widened by the `taps` of each.
pub(super) fn bounds(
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
