//! A picture, or a piece of one, that is small enough to hold in memory.

use super::buffer::Buffer;
use super::pixel::{Layout, Sample, Shape, with_sample};
use super::rows::Rows;
use super::source::Source;
use crate::base::error::Result;
use crate::base::geometry::Rect;

#[derive(Debug)]
pub(crate) struct Pixels {
    pub shape: Shape,
    pub bytes: Buffer,
}

impl Pixels {
    pub fn zeroed(shape: Shape) -> Self {
        Self { shape, bytes: Buffer::zeroed(shape.bytes()) }
    }

    /// A copy of `rect` of a source that has this layout.
    pub fn read_from(source: &dyn Source, layout: Layout, rect: Rect) -> Result<Self> {
        let mut pixels = Self::zeroed(Shape { size: rect.size(), layout });
        source.read(rect, &mut pixels.bytes).map(|()| pixels)
    }

    /// All the samples, with 1 for white.
    pub fn unit_samples(&self) -> Vec<f32> {
        with_sample!(self.shape.layout.depth, S => {
            bytemuck::cast_slice::<u8, S>(&self.bytes).iter().map(|sample| sample.to_unit()).collect()
        })
    }

    /// The rows of `rect`, each cut to its width.
    pub fn rows(&self, rect: Rect) -> impl Iterator<Item = &[u8]> {
        let (pixel, stride) = (self.shape.layout.bytes(), self.shape.row_bytes());
        rect.rows().map(move |y| &self.bytes[y * stride + rect.x * pixel..][..rect.width * pixel])
    }
}

impl Source for Pixels {
    fn is_decoded(&self) -> bool {
        true
    }

    fn resident(&self) -> Option<Rows<'_>> {
        Some(Rows::over(&self.bytes, self.shape.size.rect()))
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        for (row, out) in self.rows(rect).zip(out.chunks_exact_mut(rect.width * self.shape.layout.bytes())) {
            out.copy_from_slice(row);
        }
        Ok(())
    }
}
