//! What the view is made from, kept on the device so that a slider sends it no pixels.

use std::sync::Arc;

use rayon::prelude::*;

use super::device::Device;
use super::input_cache::Upstream;
use crate::backend::{DevicePicture, View};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::graph::SidePicture;
use crate::plan::{Origin, Pipeline};
use crate::raster::{Pixels, Shape, Source};

/// More is kept than is needed, so that a radius can grow a little.
const MARGIN: usize = 32;
/// The rows that one thread reads.
const STRIP: usize = 128;
const MOST_PICTURES: usize = 48;

/// What a kept picture is part of.
#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    /// A level of the source.
    Level(u32),
    Upstream(Arc<Upstream>),
    Side(SidePicture),
}

pub(super) struct DeviceCache {
    pub view: View,
    device: Arc<Device>,
    /// The most recently used comes last.
    kept: Vec<(Subject, Arc<DevicePicture>)>,
}

/// The part of a picture of this size that is kept when `needed` is.
pub(super) fn area_to_keep(needed: Rect, size: Size) -> Rect {
    needed.widened(MARGIN).intersection(size.rect())
}

impl DeviceCache {
    /// `None` for the CPU, and for a device that is out of order.
    pub fn open(device: &Arc<Device>) -> Option<Self> {
        Some(Self { view: device.view()?, device: device.clone(), kept: Vec::new() })
    }

    /// Whether the device has room for all of `rect` at once, with what it is made from.
    pub fn fits(&self, pipeline: &Pipeline, rect: Rect) -> bool {
        let mut bytes = 0;
        for (input, needed) in View::inputs(pipeline, rect) {
            bytes += area_to_keep(needed, input.shape.size).area() * input.shape.layout.bytes();
        }
        bytes <= self.view.memory() && self.view.fits(pipeline, rect)
    }

    pub fn has(&self, subject: &Subject, needed: Rect) -> bool {
        self.position(subject, needed).is_some()
    }

    /// A picture that covers `needed`. If none is kept, `make` gives one.
    pub fn get(
        &mut self,
        subject: Subject,
        needed: Rect,
        make: impl FnOnce(&mut Self) -> Result<DevicePicture>,
    ) -> Result<Arc<DevicePicture>> {
        let picture = match self.position(&subject, needed) {
            Some(index) => self.kept.remove(index).1,
            None => Arc::new(make(self)?),
        };
        self.kept.retain(|(other, part)| !(covers(picture.rect, part.rect) && *other == subject));
        let bytes =
            |kept: &[(Subject, Arc<DevicePicture>)]| kept.iter().map(|(_, part)| part.bytes()).sum::<usize>();
        while !self.kept.is_empty()
            && (self.kept.len() >= MOST_PICTURES || bytes(&self.kept) + picture.bytes() > self.view.memory())
        {
            self.kept.remove(0);
        }
        self.kept.push((subject, picture.clone()));
        Ok(picture)
    }

    /// Sends the device what it lacks of a picture that the host has.
    pub fn get_from(
        &mut self,
        subject: Subject,
        source: &dyn Source,
        shape: Shape,
        needed: Rect,
    ) -> Result<Arc<DevicePicture>> {
        self.get(subject, needed, |cache| cache.upload(source, shape, area_to_keep(needed, shape.size)))
    }

    pub fn upload(&self, source: &dyn Source, shape: Shape, rect: Rect) -> Result<DevicePicture> {
        let mut pixels = Pixels::zeroed(Shape { size: rect.size(), ..shape });
        let strip_bytes = STRIP * pixels.shape.row_bytes();
        let strips: Vec<_> =
            rect.tiles(Size::new(rect.width, STRIP)).zip(pixels.bytes.chunks_mut(strip_bytes)).collect();
        strips.into_par_iter().try_for_each(|(strip, out)| source.read(strip, out))?;
        self.device.count_copy(pixels.bytes.len());
        self.view.upload(&pixels, rect)
    }

    /// Makes `rect`, which [`Self::fits`]. `source` covers what that needs of the pipeline's source.
    pub fn render(
        &mut self,
        pipeline: &Pipeline,
        rect: Rect,
        source: &Arc<DevicePicture>,
    ) -> Result<DevicePicture> {
        let mut inputs = Vec::new();
        for (input, needed) in View::inputs(pipeline, rect) {
            inputs.push(match &input.origin {
                Origin::Side(side) => {
                    self.get_from(Subject::Side(side.clone()), &*side.pixels, side.shape, needed)?
                }
                _ => source.clone(),
            });
        }
        self.view.render(pipeline, rect, &inputs)
    }

    fn position(&self, subject: &Subject, needed: Rect) -> Option<usize> {
        self.kept.iter().rposition(|(other, picture)| covers(picture.rect, needed) && other == subject)
    }
}

fn covers(outer: Rect, inner: Rect) -> bool {
    outer.intersection(inner) == inner
}
