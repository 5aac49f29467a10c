//! Spreads subsampled YCbCr, which is stored in blocks of luma with one chroma pair, into pixels.

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::raster::RowReader;

pub struct Subsampled {
    stored: Box<dyn RowReader>,
    width: usize,
    block: Size,
    /// One row of blocks.
    blocks: Vec<u8>,
    next_row: usize,
}

impl Subsampled {
    pub fn new(stored: Box<dyn RowReader>, width: usize, block: Size) -> Self {
        Self {
            stored,
            width,
            block,
            blocks: vec![0; Self::stored_bytes(Size::new(width, 1), block)],
            next_row: 0,
        }
    }

    pub fn stored_bytes(size: Size, block: Size) -> usize {
        size.width.div_ceil(block.width) * size.height.div_ceil(block.height) * (block.area() + 2)
    }
}

impl RowReader for Subsampled {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for row in out.chunks_exact_mut(3 * self.width) {
            let within = self.next_row % self.block.height;
            if within == 0 {
                self.stored.read_rows(&mut self.blocks)?;
            }
            self.next_row += 1;
            let pixels = row.as_chunks_mut().0.chunks_mut(self.block.width);
            for (pixels, block) in pixels.zip(self.blocks.chunks_exact(self.block.area() + 2)) {
                let (lumas, chroma) = block.split_at(self.block.area());
                for (pixel, &luma) in pixels.iter_mut().zip(&lumas[within * self.block.width..]) {
                    *pixel = [luma, chroma[0], chroma[1]];
                }
            }
        }
        Ok(())
    }
}
