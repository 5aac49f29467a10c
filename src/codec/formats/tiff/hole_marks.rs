//! Turns the alpha that stands for holes back into marks that GDAL reads: nodata, or a mask.

use crate::base::geometry::Size;
use crate::codec::metadata::{Holes, NoData};
use crate::codec::options::{Compression, WriteOptions};
use crate::raster::{LEAST_WHOLE_ALPHA, Layout, Sample, Shape, with_sample};

/// The side of the squares that JPEG codes as one, with halved chroma.
const JPEG_CELL: usize = 16;

pub struct HoleMarks {
    pub nodata: Option<NoData>,
    holes: Holes,
    is_lossy: bool,
}

impl HoleMarks {
    /// `None` if pixels of this layout are stored as they are.
    pub fn new(holes: Option<Holes>, layout: Layout, options: &WriteOptions) -> Option<Self> {
        let mut holes = holes.filter(|_| layout.alpha)?;
        // JPEG would move samples onto the nodata value and off it.
        let is_lossy = options.compression_or_default() == Compression::Jpeg;
        holes.has_new_values |= holes.nodata.is_some_and(|nodata| nodata.depth != layout.depth);
        let nodata = holes.nodata.filter(|_| !is_lossy).and_then(|nodata| nodata.at_depth(layout.depth));
        (nodata.is_some() || !holes.beside_alpha).then_some(Self { nodata, holes, is_lossy })
    }

    pub fn has_mask(&self) -> bool {
        self.nodata.is_none()
    }

    pub fn stored_layout(&self, layout: Layout) -> Layout {
        Layout { alpha: self.holes.beside_alpha, ..layout }
    }

    /// Fills `out` with a block of a pyramid's `level`, as the file stores it.
    pub fn store(&self, shape: Shape, pixels: &[u8], level: usize, out: &mut [u8]) {
        let is_new = self.holes.has_new_values || level > 0;
        with_sample!(shape.layout.depth, S => {
            let (pixels, out) = (bytemuck::cast_slice::<u8, S>(pixels), bytemuck::cast_slice_mut(out));
            match (shape.layout.colours, self.holes.beside_alpha) {
                (1, false) => self.store_as::<S, 2, 1>(pixels, is_new, out),
                (1, true) => self.store_as::<S, 2, 2>(pixels, is_new, out),
                (_, false) => self.store_as::<S, 4, 3>(pixels, is_new, out),
                (_, true) => self.store_as::<S, 4, 4>(pixels, is_new, out),
            }
        });
        if self.is_lossy {
            smooth_holes(shape, pixels, out);
        }
    }

    fn store_as<S: Sample, const IN: usize, const OUT: usize>(
        &self,
        pixels: &[S],
        is_new: bool,
        out: &mut [S],
    ) {
        let colours = IN - 1;
        let least_alpha = if self.holes.beside_alpha { f32::MIN_POSITIVE } else { LEAST_WHOLE_ALPHA };
        for (pixel, out) in pixels.as_chunks::<IN>().0.iter().zip(out.as_chunks_mut::<OUT>().0) {
            out.copy_from_slice(&pixel[..OUT]);
            let Some(nodata) = self.nodata else { continue };
            if pixel[colours].to_unit() < least_alpha {
                out[..colours].fill(S::from_unit(nodata.unit));
            } else if is_new {
                // GDAL judges each band by itself, so none may land on the value.
                for sample in out[..colours].iter_mut().filter(|sample| nodata.matches(sample.to_unit())) {
                    *sample = S::from_unit(nodata.neighbour());
                }
            }
        }
    }
}

/// A block's mask: one bit for each pixel, which is clear in a hole. Each row starts on a byte. It
/// goes by the last sample of each pixel.
pub fn mask(shape: Shape, pixels: &[u8]) -> Vec<u8> {
    let (colours, depth) = (shape.layout.channels() - 1, shape.layout.depth);
    let mut bits = Vec::with_capacity(shape.size.width.div_ceil(8) * shape.size.height);
    with_sample!(depth, S => {
        for row in pixels.chunks_exact(shape.row_bytes()) {
            for eight in bytemuck::cast_slice::<u8, S>(row).chunks(8 * (colours + 1)) {
                let mut byte = 0;
                for (x, pixel) in eight.chunks_exact(colours + 1).enumerate() {
                    byte |= u8::from(pixel[colours].to_unit() >= LEAST_WHOLE_ALPHA) << (7 - x);
                }
                bits.push(byte);
            }
        }
    });
    bits
}

/// Gives the holes of an 8-bit block the mean colour of the whole pixels in their cell, or in the last
/// cell that had any. JPEG would otherwise spread the edge of a hole into its neighbours.
fn smooth_holes(shape: Shape, pixels: &[u8], out: &mut [u8]) {
    let colours = shape.layout.colours;
    let is_whole = |index: usize| pixels[index * (colours + 1) + colours].to_unit() >= LEAST_WHOLE_ALPHA;
    let mut mean = [128; 3];
    for cell in shape.size.rect().tiles(Size::new(JPEG_CELL, JPEG_CELL)) {
        let indices = || cell.rows().flat_map(|y| cell.columns().map(move |x| y * shape.size.width + x));
        let mut count = 0;
        let mut sums = [0; 3];
        for index in indices().filter(|&index| is_whole(index)) {
            count += 1;
            for (sum, &sample) in sums.iter_mut().zip(&out[index * colours..][..colours]) {
                *sum += usize::from(sample);
            }
        }
        if count > 0 {
            mean = sums.map(|sum| ((sum + count / 2) / count) as u8);
        }
        if count < cell.area() {
            for index in indices().filter(|&index| !is_whole(index)) {
                out[index * colours..][..colours].copy_from_slice(&mean[..colours]);
            }
        }
    }
}
