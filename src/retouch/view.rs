//! The picture as it reaches a step, to be read anywhere.

use std::sync::Arc;

use super::area::{Area, Pixel};
use super::patch::Patch;
use super::shelf::Shelf;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::raster::{Pixels, Shape, Source};

pub(crate) struct View {
    pub pixels: Arc<dyn Source>,
    pub shape: Shape,
    /// The scan's infrared as it lies over the picture: one channel of floats.
    pub infrared: Option<Arc<dyn Source>>,
    /// Where its patches are kept.
    pub shelf: Arc<Shelf>,
}

impl View {
    /// The part of `rect` that lies in the picture.
    pub(super) fn clip(&self, rect: Rect) -> Rect {
        rect.intersection(self.shape.size.rect())
    }

    pub(super) fn stored(&self, rect: Rect) -> Result<Pixels> {
        Pixels::read_from(&*self.pixels, self.shape.layout, rect)
    }

    pub(super) fn area(&self, rect: Rect) -> Result<Area> {
        Ok(Area::new(&self.stored(rect)?, rect))
    }

    /// See [`Patch::new`].
    pub(super) fn patch(
        &self,
        cell: Rect,
        new_pixel: impl FnMut(usize, usize) -> Option<Pixel>,
    ) -> Result<Patch> {
        Patch::new(cell, self.shape.layout, &self.shelf, new_pixel)
    }
}
