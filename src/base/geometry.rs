//! Sizes, rectangles and affine maps, in pixels.

use std::fmt;
use std::ops::Range;

use super::error::{Error, Kind, Result};
use super::text::grouped;

const _: () = assert!(usize::BITS >= 64, "pixel counts need 64 bits");

/// The longest side that a picture may have.
pub(crate) const MAX_SIDE: usize = 2_000_000;
/// The most pixels that a picture may have.
pub(crate) const MAX_AREA: usize = 1_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    Y,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    pub const fn area(self) -> usize {
        self.width * self.height
    }

    pub const fn rect(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    pub fn longer_side(self) -> usize {
        self.width.max(self.height)
    }

    pub fn sides(self) -> [f64; 2] {
        [self.width as f64, self.height as f64]
    }

    pub fn centre(self) -> [f64; 2] {
        self.sides().map(|side| side / 2.0)
    }

    /// Times `factor`, rounded, and at least one pixel each way.
    pub fn scaled(self, factor: f64) -> Self {
        let [width, height] = self.sides().map(|side| ((side * factor).round() as usize).max(1));
        Self::new(width, height)
    }

    pub const fn transposed(self) -> Self {
        Self::new(self.height, self.width)
    }

    pub const fn along(self, axis: Axis) -> usize {
        match axis {
            Axis::X => self.width,
            Axis::Y => self.height,
        }
    }

    /// The size after `level` halvings, each rounded up.
    pub const fn at_level(self, level: u32) -> Self {
        Self::new(self.width.div_ceil(1 << level), self.height.div_ceil(1 << level))
    }

    /// Refuses a picture that is empty or past the stated limits.
    pub fn within_limits(self) -> Result<Self> {
        if self.width == 0 || self.height == 0 {
            return Err(Error::new(Kind::Damaged, format!("a picture of {self} has no pixels")));
        }
        let limit = if self.width.max(self.height) > MAX_SIDE {
            format!("{} pixels a side", grouped(MAX_SIDE))
        } else if self.area() > MAX_AREA {
            "1 terapixel".into()
        } else {
            return Ok(self);
        };
        Err(Error::new(Kind::TooLarge, format!("{self} is past the limit of {limit}")))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} × {}", grouped(self.width), grouped(self.height))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, width, height }
    }

    pub fn spanning(columns: Range<usize>, rows: Range<usize>) -> Self {
        Self::new(columns.start, rows.start, columns.len(), rows.len())
    }

    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    pub const fn area(self) -> usize {
        self.width * self.height
    }

    pub const fn right(self) -> usize {
        self.x + self.width
    }

    pub const fn bottom(self) -> usize {
        self.y + self.height
    }

    pub const fn columns(self) -> Range<usize> {
        self.x..self.right()
    }

    pub const fn rows(self) -> Range<usize> {
        self.y..self.bottom()
    }

    pub const fn along(self, axis: Axis) -> Range<usize> {
        match axis {
            Axis::X => self.columns(),
            Axis::Y => self.rows(),
        }
    }

    /// This rectangle with its extent along one axis replaced.
    pub fn with(self, axis: Axis, range: Range<usize>) -> Self {
        match axis {
            Axis::X => Self::spanning(range, self.rows()),
            Axis::Y => Self::spanning(self.columns(), range),
        }
    }

    /// The part that both cover; its area is 0 if there is none.
    pub fn intersection(self, other: Self) -> Self {
        Self::spanning(
            self.x.max(other.x)..self.right().min(other.right()),
            self.y.max(other.y)..self.bottom().min(other.bottom()),
        )
    }

    /// The smallest rectangle that covers both.
    pub fn union(self, other: Self) -> Self {
        let columns = self.x.min(other.x)..self.right().max(other.right());
        Self::spanning(columns, self.y.min(other.y)..self.bottom().max(other.bottom()))
    }

    /// Grown by `margin` on every side, but not past column or row 0.
    pub fn widened(self, margin: usize) -> Self {
        let columns = self.x.saturating_sub(margin)..self.right() + margin;
        Self::spanning(columns, self.y.saturating_sub(margin)..self.bottom() + margin)
    }

    /// The smallest rectangle of whole cells of a grid that covers this one.
    pub fn aligned_to(self, cell: Size) -> Self {
        Self::spanning(
            self.x - self.x % cell.width..self.right().next_multiple_of(cell.width),
            self.y - self.y % cell.height..self.bottom().next_multiple_of(cell.height),
        )
    }

    /// The parts of this rectangle in each cell of a grid that starts at (0, 0), in reading order.
    pub fn cells(self, cell: Size) -> impl Iterator<Item = Rect> {
        self.aligned_to(cell).tiles(cell).map(move |whole| whole.intersection(self))
    }

    /// Tiles of at most `tile` that cover this rectangle once, in reading order.
    pub fn tiles(self, tile: Size) -> impl Iterator<Item = Rect> {
        self.rows().step_by(tile.height).flat_map(move |y| {
            self.columns()
                .step_by(tile.width)
                .map(move |x| Rect::new(x, y, tile.width, tile.height).intersection(self))
        })
    }
}

/// Maps (x, y) to (`x[0]` x + `x[1]` y + `x[2]`, `y[0]` x + `y[1]` y + `y[2]`).
///
/// Positions are continuous: (0, 0) is the picture's top left corner, and (0.5, 0.5) is the
/// centre of its first pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub x: [f64; 3],
    pub y: [f64; 3],
}

impl Affine {
    pub const IDENTITY: Self = Self::scale(1.0, 1.0);

    pub const fn scale(x: f64, y: f64) -> Self {
        Self { x: [x, 0.0, 0.0], y: [0.0, y, 0.0] }
    }

    pub const fn shift(x: f64, y: f64) -> Self {
        Self { x: [1.0, 0.0, x], y: [0.0, 1.0, y] }
    }

    pub fn apply(self, point: [f64; 2]) -> [f64; 2] {
        [self.x, self.y].map(|row| row[0] * point[0] + row[1] * point[1] + row[2])
    }

    /// The map that undoes this one, which must not flatten the plane.
    pub fn inverse(self) -> Self {
        let ([a, b, e], [c, d, f]) = (self.x, self.y);
        let determinant = a * d - b * c;
        Self {
            x: [d, -b, b * f - d * e].map(|entry| entry / determinant),
            y: [-c, a, c * e - a * f].map(|entry| entry / determinant),
        }
    }

    /// How many times longer a step along each axis becomes.
    pub fn stretch(self) -> [f64; 2] {
        [self.x[0].hypot(self.y[0]), self.x[1].hypot(self.y[1])]
    }

    /// The map that applies `self`, then `next`.
    pub fn then(self, next: Self) -> Self {
        let [x, y] = [next.x, next.y].map(|row| {
            let term = |i: usize| row[0] * self.x[i] + row[1] * self.y[i];
            [term(0), term(1), term(2) + row[2]]
        });
        Self { x, y }
    }
}

/// One of the eight lossless ways to lay a picture down: an optional swap of its axes, and then
/// optional mirrorings of the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orientation {
    pub transpose: bool,
    pub mirror_x: bool,
    pub mirror_y: bool,
}

impl Orientation {
    /// What sets upright a picture that has this EXIF orientation. Unknown values change nothing.
    pub const fn from_exif(value: u16) -> Self {
        Self {
            transpose: matches!(value, 5..=8),
            mirror_x: matches!(value, 2 | 3 | 6 | 7),
            mirror_y: matches!(value, 3 | 4 | 7 | 8),
        }
    }

    pub const fn apply(self, size: Size) -> Size {
        if self.transpose { size.transposed() } else { size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_end_with_a_partial_one() {
        let tiles: Vec<_> = Rect::new(1, 2, 5, 3).tiles(Size::new(4, 3)).collect();
        assert_eq!(tiles, [Rect::new(1, 2, 4, 3), Rect::new(5, 2, 1, 3)]);
    }

    #[test]
    fn maps_compose_in_order() {
        let map = Affine::shift(1.0, 2.0).then(Affine::scale(10.0, 100.0));
        assert_eq!(map.apply([1.0, 1.0]), [20.0, 300.0]);
    }

    #[test]
    fn limits_are_named() {
        let cause = |width, height| Size::new(width, height).within_limits().unwrap_err().to_string();
        assert!(cause(2_000_001, 1).contains("2,000,000"));
        assert!(cause(2_000_000, 2_000_000).contains("terapixel"));
        assert!(cause(0, 5).contains("no pixels"));
    }
}
