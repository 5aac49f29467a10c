//! Spreads subsampled YCbCr, which is stored in units of luma with one chroma pair, into pixels.

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::raster::RowReader;

pub struct Subsampled {
    stored: Box<dyn RowReader>,
    width: usize,
    unit: Size,
    /// One row of units.
    units: Vec<u8>,
    next_row: usize,
}

impl Subsampled {
    pub fn new(stored: Box<dyn RowReader>, width: usize, unit: Size) -> Self {
        Self {
            stored,
            width,
            unit,
            units: vec![0; Self::stored_bytes(Size::new(width, 1), unit)],
            next_row: 0,
        }
    }

    pub fn stored_bytes(size: Size, unit: Size) -> usize {
        size.width.div_ceil(unit.width) * size.height.div_ceil(unit.height) * (unit.area() + 2)
    }
}

impl RowReader for Subsampled {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for row in out.chunks_exact_mut(3 * self.width) {
            let within = self.next_row % self.unit.height;
            if within == 0 {
                self.stored.read_rows(&mut self.units)?;
            }
            self.next_row += 1;
            let pixels = row.as_chunks_mut().0.chunks_mut(self.unit.width);
            for (pixels, unit) in pixels.zip(self.units.chunks_exact(self.unit.area() + 2)) {
                let (lumas, chroma) = unit.split_at(self.unit.area());
                for (pixel, &luma) in pixels.iter_mut().zip(&lumas[within * self.unit.width..]) {
                    *pixel = [luma, chroma[0], chroma[1]];
                }
            }
        }
        Ok(())
    }
}
