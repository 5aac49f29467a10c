//! Positions and lengths on the upright source, in pixels or as a share of it.

use std::fmt;

use crate::base::geometry::{MAX_SIDE, Size};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Length {
    Pixels(f64),
    /// Of the source's longer side; or in a position, of its width or its height.
    Percent(f64),
}

impl Length {
    /// A shape may lie well outside the picture, but not so far that its arithmetic would overflow.
    pub const MOST_PIXELS: f64 = 5.0 * MAX_SIDE as f64;
    pub const MOST_PERCENT: f64 = 1000.0;

    pub fn in_pixels(self, source: Size) -> f64 {
        self.of(source.width.max(source.height))
    }

    /// As a percentage of `side`, with as many decimals as tell one pixel from the next.
    pub fn share(pixels: f64, side: usize) -> Self {
        let precision = 10f64.powi(side.ilog10() as i32 - 1).max(1.0);
        Self::Percent((pixels / side as f64 * 100.0 * precision).round() / precision)
    }

    pub(super) fn number(self) -> f64 {
        let (Self::Pixels(number) | Self::Percent(number)) = self;
        number
    }

    pub(super) fn is_within_limits(self) -> bool {
        match self {
            Self::Pixels(pixels) => pixels.abs() <= Self::MOST_PIXELS,
            Self::Percent(percent) => percent.abs() <= Self::MOST_PERCENT,
        }
    }

    /// In pixels, where a percentage is of this side.
    pub fn of(self, side: usize) -> f64 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Percent(percent) => percent / 100.0 * side as f64,
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pixels(pixels) => write!(f, "{pixels}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

/// The first pixel's centre is 0.5/0.5.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    pub x: Length,
    pub y: Length,
}

impl Position {
    /// In pixels, to a tenth, which keeps a long stroke short to write.
    pub fn at(point: [f64; 2]) -> Self {
        let [x, y] = point.map(|at| Length::Pixels((at * 10.0).round() / 10.0));
        Self { x, y }
    }

    /// As shares of the source, so that it suits a picture of another size too.
    pub fn relative(point: [f64; 2], source: Size) -> Self {
        Self { x: Length::share(point[0], source.width), y: Length::share(point[1], source.height) }
    }
    pub fn in_pixels(self, source: Size) -> [f64; 2] {
        [self.x.of(source.width), self.y.of(source.height)]
    }

    pub(super) fn is_within_limits(self) -> bool {
        self.x.is_within_limits() && self.y.is_within_limits()
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.x, self.y)
    }
}

/// A length on paper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PrintLength {
    pub number: f64,
    /// One of [`Self::UNITS`].
    pub unit: (&'static str, f64),
}

impl PrintLength {
    /// Each with how many of it make an inch.
    pub const UNITS: [(&str, f64); 3] = [("mm", 25.4), ("cm", 2.54), ("in", 1.0)];

    pub fn inches(self) -> f64 {
        self.number / self.unit.1
    }
}
