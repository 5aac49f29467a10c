//! Turns Lab into inks on its way to a format's own encoder.

use super::format::Encoder;
use super::io::pool::{ScratchPool, each_block};
use super::samples::separation::{Separation, Transform};
use crate::base::error::Result;
use crate::raster::{Buffer, Depth, Sample, Sink};

/// The pixels that are converted in one call.
const RUN: usize = 16 << 10;

pub(super) struct Separating {
    inner: Box<dyn Encoder>,
    transform: Transform<3, 4>,
    depth: Depth,
    bands: ScratchPool<Buffer>,
}

impl Separating {
    pub fn new(inner: Box<dyn Encoder>, separation: &Separation) -> Result<Self> {
        Ok(Self {
            inner,
            transform: separation.to_inks()?,
            depth: separation.depth,
            bands: ScratchPool::default(),
        })
    }

    fn convert(&self, lab: &[[u16; 3]], out: &mut [u8]) {
        if self.depth == Depth::U16 {
            return self.transform.transform_pixels(lab, bytemuck::cast_slice_mut(out));
        }
        let mut inks = vec![[0; 4]; lab.len()];
        self.transform.transform_pixels(lab, &mut inks);
        for (out, ink) in out.iter_mut().zip(inks.as_flattened()) {
            *out = u8::from_unit(ink.to_unit());
        }
    }
}

impl Sink for Separating {
    fn row_multiple(&self) -> usize {
        self.inner.row_multiple()
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let (lab, pixel) = (bytemuck::cast_slice::<u8, [u16; 3]>(band), 4 * self.depth.bytes());
        self.bands.with(|buffer| {
            let inks = buffer.reuse(lab.len() * pixel);
            each_block(lab.chunks(RUN).zip(inks.chunks_mut(RUN * pixel)), band.len(), |(lab, out)| {
                self.convert(lab, out);
                Ok(())
            })?;
            self.inner.write(top, inks)
        })
    }
}

impl Encoder for Separating {
    fn finish(self: Box<Self>) -> Result<()> {
        self.inner.finish()
    }
}
