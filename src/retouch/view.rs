//! The picture as it reaches a step, to be read anywhere.

use std::sync::Arc;

use super::area::{Area, Pixel};
use super::patch::Patch;
use super::shelf::Shelf;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::raster::{Pixels, Shape, Source};

/// What is retouched.
pub(crate) struct Subject {
    /// `None` if it cannot be read but as it streams past.
    pub pixels: Option<Arc<dyn Source>>,
    pub shape: Shape,
    /// The scan's infrared as it lies over the picture: one channel of floats.
    pub infrared: Option<Arc<dyn Source>>,
    /// Where its patches are kept.
    pub shelf: Arc<Shelf>,
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pixels: &'a dyn Source,
    pub shape: Shape,
    pub shelf: &'a Arc<Shelf>,
}

impl Subject {
    /// Through the part that is `streaming` past, or else through its own pixels.
    pub(super) fn view<'a>(&'a self, streaming: Option<&'a dyn Source>) -> View<'a> {
        let pixels = streaming.or(self.pixels.as_deref()).expect("a subject without pixels is streamed");
        View { pixels, shape: self.shape, shelf: &self.shelf }
    }

    /// The part of `rect` that lies in the picture.
    pub(super) fn clip(&self, rect: Rect) -> Rect {
        rect.intersection(self.shape.size.rect())
    }
}

impl View<'_> {
    pub fn stored(self, rect: Rect) -> Result<Pixels> {
        Pixels::read_from(self.pixels, self.shape.layout, rect)
    }

    pub fn area(self, rect: Rect) -> Result<Area> {
        Ok(Area::new(&self.stored(rect)?, rect))
    }

    /// See [`Patch::new`].
    pub fn patch(self, cell: Rect, new_pixel: impl FnMut(usize, usize) -> Option<Pixel>) -> Result<Patch> {
        Patch::new(cell, self.shape.layout, self.shelf, new_pixel)
    }
}
