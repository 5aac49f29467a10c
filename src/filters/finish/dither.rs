//! Rounds each pixel up or down by chance, so that a smooth slope does not break into bands.

use std::sync::{Arc, LazyLock};

use crate::base::geometry::Rect;
use crate::filters::declare::prelude::*;
use crate::graph::SidePicture;
use crate::raster::{Depth, Layout, Shape, Source};

/// Even between -0.49 and 0.49, so a value that the output can hold exactly stays as it is.
struct Offsets;

impl Source for Offsets {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        for (row, y) in bytemuck::cast_slice_mut::<u8, f32>(out).chunks_exact_mut(rect.width).zip(rect.rows())
        {
            for (offset, x) in row.iter_mut().zip(rect.columns()) {
                // Roberts's R2 sequence keeps neighbours unlike, which the eye notices least.
                let share =
                    (x as u32).wrapping_mul(0xc13f_a9a9).wrapping_add((y as u32).wrapping_mul(0x91e1_0da5));
                *offset = share as i32 as f32 * (0.98 / 4_294_967_296.0);
            }
        }
        Ok(())
    }
}

/// For a chain that is about to be rounded to whole numbers, of which `white` is the highest.
pub(crate) fn dither(chain: &mut Chain, white: f32) {
    static OFFSETS: LazyLock<Arc<dyn Source>> = LazyLock::new(|| Arc::new(Offsets));
    let (picture, shape) =
        (chain.node(), Shape { size: chain.working_size(), layout: Layout::new(Depth::F32, 1) });
    let offsets = chain.graph.side(SidePicture { pixels: OFFSETS.clone(), shape });
    let dithered = chain.graph.sum(picture, f64::from(white).recip(), offsets);
    chain.go_on_from(dithered);
}
