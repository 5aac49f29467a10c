//! For formats whose libraries take or give only a whole picture.

use std::sync::Arc;

use parking_lot::Mutex;

use super::append::OutputFile;
use super::format::{Encoder, Header, check_room};
use super::model::{Alpha, Colour, Model};
use crate::error::Result;
use crate::geometry::{Rect, Size};
use crate::raster::{Buffer, Input, Pixels, Shape, Sink, Source};

/// For a decoder that fills a buffer with grey or RGB pixels.
pub(super) fn header(shape: Shape, fill: impl Fn(&mut [u8]) -> Result<()> + Send + Sync + 'static) -> Header {
    let colour = if shape.layout.colours == 3 { Colour::Rgb } else { Colour::Grey };
    let alpha = if shape.layout.alpha { Alpha::Straight } else { Alpha::None };
    let model = Arc::new(Model { colour, alpha, depth: shape.layout.depth });
    Header::new(shape, move |_| converted(&model, shape.size, 3, &fill))
}

/// Has `fill` decode the channels that a model takes, if the machine has room for `copies` of them.
pub(super) fn converted(
    model: &Arc<Model>,
    size: Size,
    copies: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<Input> {
    let pixel = model.channels() * model.depth.bytes();
    check_room((size.area() * pixel).saturating_mul(copies))?;
    let mut bytes = Buffer::zeroed(size.area() * pixel);
    fill(&mut bytes)?;
    Ok(model.apply(Input::Random(Arc::new(Held { bytes, width: size.width, pixel }))))
}

/// Unlike [`Pixels`], it may have any number of channels.
struct Held {
    bytes: Buffer,
    width: usize,
    pixel: usize,
}

impl Source for Held {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        for (y, out) in rect.rows().zip(out.chunks_exact_mut(rect.width * self.pixel)) {
            out.copy_from_slice(&self.bytes[(y * self.width + rect.x) * self.pixel..][..out.len()]);
        }
        Ok(())
    }
}

/// Gathers the bands, and calls `encode` with them all at the end.
pub(super) fn encoder(
    file: OutputFile,
    shape: Shape,
    encode: impl FnOnce(&[u8]) -> Result<Vec<u8>> + Send + Sync + 'static,
) -> Result<Box<dyn Encoder>> {
    check_room(shape.bytes() * 3)?;
    Ok(Box::new(Gathering { file, pixels: Mutex::new(Pixels::zeroed(shape)), encode }))
}

struct Gathering<F> {
    file: OutputFile,
    pixels: Mutex<Pixels>,
    encode: F,
}

impl<F: Sync> Sink for Gathering<F> {
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let mut pixels = self.pixels.lock();
        let start = top * pixels.shape.row_bytes();
        pixels.bytes[start..][..band.len()].copy_from_slice(band);
        Ok(())
    }
}

impl<F: FnOnce(&[u8]) -> Result<Vec<u8>> + Send + Sync> Encoder for Gathering<F> {
    fn finish(self: Box<Self>) -> Result<()> {
        self.file.write(0, &(self.encode)(&self.pixels.into_inner().bytes)?)
    }
}
