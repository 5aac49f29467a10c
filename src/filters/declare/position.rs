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

    fn of(self, side: usize) -> f64 {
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
