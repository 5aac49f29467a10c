//! Reading and writing for formats whose libraries take or give only a whole picture.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::control::Control;
use crate::base::error::{Result, contain_panic};
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::check_room;
use crate::codec::format::{Encoder, PictureHeader, WriteRequest};
use crate::codec::io::output_file::OutputFile;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Buffer, Input, Pixels, Rows, Shape, Sink, Source};

/// The header for a decoder that fills a buffer with grey or RGB pixels.
pub fn header(shape: Shape, fill: impl Fn(&mut [u8]) -> Result<()> + Send + Sync + 'static) -> PictureHeader {
    let colour = if shape.layout.colours == 3 { Photometric::Rgb } else { Photometric::Grey };
    let alpha = if shape.layout.alpha { Alpha::Straight } else { Alpha::None };
    converting_header(
        ColourModel { colour, alpha, depth: shape.layout.depth },
        shape.size,
        3,
        move |out, _| fill(out),
    )
}

/// The header for a decoder that fills a buffer with the channels that a model takes, and needs room for
/// `copies` of them meanwhile.
pub fn converting_header(
    model: ColourModel,
    size: Size,
    copies: usize,
    fill: impl Fn(&mut [u8], &Control) -> Result<()> + Send + Sync + 'static,
) -> PictureHeader {
    let pixel = model.channels() * model.depth.bytes();
    let fill = Arc::new(fill);
    PictureHeader::converting(Arc::new(model), size, move |workspace| {
        check_room((size.area() * pixel).saturating_mul(copies))?;
        let fill = fill.clone();
        let control = workspace.control.clone();
        let bytes = abandonable(&workspace.control, move || {
            let mut bytes = Buffer::zeroed(size.area() * pixel);
            fill(&mut bytes, &control).map(|()| bytes)
        })?;
        Ok(Input::Random(Arc::new(WholePicture { bytes, width: size.width, pixel })))
    })
}

/// A library cannot be stopped halfway, so it runs on a thread that a cancel leaves behind.
pub fn abandonable<T: Send + 'static>(
    control: &Control,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
        // After a cancel, nobody is left to receive.
        sender.send(contain_panic(work)).ok();
    })?;
    loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Ok(outcome) => return outcome,
            Err(_) => control.check()?,
        }
    }
}

/// A decoded picture. Unlike [`Pixels`], it may have any number of channels.
struct WholePicture {
    bytes: Buffer,
    width: usize,
    pixel: usize,
}

impl Source for WholePicture {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let stride = self.width * self.pixel;
        let band = &self.bytes[rect.y * stride..rect.bottom() * stride];
        Rows::over(band, Rect::spanning(0..self.width, rect.rows())).cut(rect).copy_to(out);
        Ok(())
    }
}

/// Gathers the bands, and calls `encode` with them all at the end.
pub fn encoder(
    request: &WriteRequest,
    encode: impl FnOnce(&[u8]) -> Result<Vec<u8>> + Send + Sync + 'static,
) -> Result<Box<dyn Encoder>> {
    check_room(request.shape.bytes() * 3)?;
    let file = request.file.clone();
    let control = request.workspace.control.clone();
    Ok(Box::new(Gathering { file, control, pixels: Mutex::new(Pixels::zeroed(request.shape)), encode }))
}

struct Gathering<F> {
    file: OutputFile,
    control: Arc<Control>,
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

impl<F: FnOnce(&[u8]) -> Result<Vec<u8>> + Send + Sync + 'static> Encoder for Gathering<F> {
    fn finish(self: Box<Self>) -> Result<()> {
        let Self { file, control, pixels, encode } = *self;
        file.write(0, &abandonable(&control, move || encode(&pixels.into_inner().bytes))?)
    }
}
