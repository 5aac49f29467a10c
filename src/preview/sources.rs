//! Adapters that make a file's own tiles and reduced copies serve as pyramid levels.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::pyramid::halve;
use crate::raster::{Pixels, Shape, Source};

/// A level that the file lacks, made on demand from the one before it.
pub(super) struct Halved {
    pub finer: Arc<dyn Source>,
    pub finer_shape: Shape,
}

impl Source for Halved {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let doubled = Rect::new(rect.x * 2, rect.y * 2, rect.width * 2, rect.height * 2);
        let finer = Pixels::read_from(
            &*self.finer,
            self.finer_shape.layout,
            doubled.intersection(self.finer_shape.size.rect()),
        )?;
        out.copy_from_slice(&halve(finer.shape, &finer.bytes).bytes);
        Ok(())
    }
}

/// A reduced copy whose writer rounded its size down, where we round up: its edge is repeated.
pub(super) struct Padded {
    pub source: Arc<dyn Source>,
    /// As the file has it.
    pub shape: Shape,
}

impl Source for Padded {
    fn block_size(&self) -> Size {
        self.source.block_size()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let Size { width, height } = self.shape.size;
        let columns = rect.x.min(width - 1)..rect.right().min(width);
        let inside = Rect::spanning(columns, rect.y.min(height - 1)..rect.bottom().min(height));
        if inside == rect {
            return self.source.read(rect, out);
        }
        let pixels = Pixels::read_from(&*self.source, self.shape.layout, inside)?;
        let (pixel, stride) = (self.shape.layout.bytes(), pixels.shape.row_bytes());
        for (y, out) in out.chunks_exact_mut(rect.width * pixel).enumerate() {
            let row = &pixels.bytes[y.min(inside.height - 1) * stride..][..stride];
            out[..stride].copy_from_slice(row);
            for beyond in out[stride..].chunks_exact_mut(pixel) {
                beyond.copy_from_slice(&row[stride - pixel..]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::{Depth, Layout};

    #[test]
    fn a_level_made_on_demand_equals_the_halved_picture() {
        let finer_shape = Shape { size: Size::new(1301, 1107), layout: Layout::RGB8 };
        let mut picture = Pixels::zeroed(finer_shape);
        fastrand::Rng::with_seed(5).fill(&mut picture.bytes);
        let half = halve(finer_shape, &picture.bytes);
        let level = Halved { finer: Arc::new(picture), finer_shape };
        for rect in half.shape.size.rect().tiles(Size::new(300, 211)) {
            let [got, expected] =
                [&level as &dyn Source, &half].map(|source| Pixels::read_from(source, Layout::RGB8, rect));
            assert!(*got.unwrap().bytes == *expected.unwrap().bytes, "{rect:?}");
        }
    }

    #[test]
    fn a_short_level_repeats_its_edge() {
        let shape = Shape { size: Size::new(2, 2), layout: Layout::new(Depth::U8, 1) };
        let mut picture = Pixels::zeroed(shape);
        picture.bytes.copy_from_slice(&[1, 2, 3, 4]);
        let padded = Padded { source: Arc::new(picture), shape };
        assert_eq!(
            *Pixels::read_from(&padded, shape.layout, Rect::new(0, 0, 3, 3)).unwrap().bytes,
            [1, 2, 2, 3, 4, 4, 3, 4, 4]
        );
        assert_eq!(*Pixels::read_from(&padded, shape.layout, Rect::new(2, 2, 1, 1)).unwrap().bytes, [4]);
    }
}
