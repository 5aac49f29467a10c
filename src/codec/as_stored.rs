//! A reader's second way to its pixels, which converts nothing.

use std::sync::Arc;

use super::metadata::GdalMetadata;
use super::samples::model::SampleModel;
use super::samples::photometric::{ColourModel, Photometric};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::{Input, RowReader, Sample, Source, with_sample};
use crate::system::Workspace;

pub(super) type Decode = Arc<dyn Fn(&Workspace) -> Result<Input> + Send + Sync>;

#[derive(Clone)]
pub(super) struct AsStored {
    pub model: Arc<SampleModel>,
    pub decode: Decode,
    /// What GDAL's tag says of all the bands, before a conversion changes that.
    pub gdal: Option<GdalMetadata>,
}

impl AsStored {
    pub fn new(
        model: SampleModel,
        decode: impl Fn(&Workspace) -> Result<Input> + Send + Sync + 'static,
    ) -> Self {
        Self { model: Arc::new(model), decode: Arc::new(decode), gdal: None }
    }

    /// For a decoder that gives the channels that `colours` takes, stretched from `bits` if they had fewer than 8.
    pub fn behind(colours: &Arc<ColourModel>, bits: usize, decode: Decode) -> Option<Self> {
        let model = SampleModel::of(colours)?;
        let (bits, colours) = (model.bits.min(bits), colours.clone());
        Some(Self::new(SampleModel { bits, ..model }, move |workspace| {
            let colours = colours.clone();
            Ok(match decode(workspace)? {
                Input::Random(inner) => Input::Random(Arc::new(Restored { inner, colours, bits })),
                Input::Sequential(inner) => Input::Sequential(Box::new(Restored { inner, colours, bits })),
            })
        }))
    }
}

/// Undoes a decoder's stretching of few bits, and its format's own coding of inks.
struct Restored<T> {
    inner: T,
    colours: Arc<ColourModel>,
    bits: usize,
}

impl<T> Restored<T> {
    fn restore(&self, pixels: &mut [u8]) {
        if self.bits < 8 {
            pixels.iter_mut().for_each(|sample| *sample >>= 8 - self.bits);
        } else if let Photometric::Cmyk(inks) = &self.colours.colour {
            with_sample!(self.colours.depth, S => {
                for pixel in bytemuck::cast_slice_mut::<u8, S>(pixels).chunks_exact_mut(self.colours.channels()) {
                    let mut colour = [0, 1, 2, 3].map(|ink| pixel[ink].to_unit());
                    inks.to_plain(&mut colour);
                    pixel[..4].copy_from_slice(&colour.map(S::from_unit));
                }
            });
        }
    }
}

impl Source for Restored<Arc<dyn Source>> {
    fn block_size(&self) -> Size {
        self.inner.block_size()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.inner.read(rect, out).map(|()| self.restore(out))
    }
}

impl RowReader for Restored<Box<dyn RowReader>> {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        self.inner.read_rows(out).map(|()| self.restore(out))
    }
}
