//! Reads and writes through the `image` crate, for formats that are never huge.

use image::{ExtendedColorType, ImageDecoder, ImageError, ImageResult};

use super::whole;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::errors::{damaged, overstated};
use crate::codec::format::{Encoder, PictureHeader, WriteRequest};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::raster::{Depth, Layout, Shape};

pub fn failure(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) => error.into(),
        ImageError::Unsupported(feature) => {
            Error::new(Kind::Unsupported, feature.to_string()).at("it cannot be read")
        }
        other => damaged(other),
    }
}

/// `greatest_ratio` is the most pixels that a byte of the format can stand for.
pub fn open<D: ImageDecoder + 'static>(
    file: &InputFile,
    new: fn(FileCursor) -> ImageResult<D>,
    greatest_ratio: usize,
) -> Result<PictureHeader> {
    let shape = shape(&new(file.cursor_from(0)).map_err(failure)?)?;
    if shape.size.area() / greatest_ratio > file.length() {
        return Err(overstated());
    }
    let file = file.clone();
    Ok(whole::header(shape, move |out| {
        new(file.cursor_from(0)).and_then(|each| each.read_image(out)).map_err(failure)
    }))
}

pub fn shape(decoder: &impl ImageDecoder) -> Result<Shape> {
    let (width, height) = decoder.dimensions();
    let size = Size::new(width as usize, height as usize).within_limits()?;
    Ok(Shape { size, layout: Layout::new(Depth::U8, decoder.color_type().channel_count().into()) })
}

type Encode = fn(&mut Vec<u8>, &[u8], u32, u32, ExtendedColorType) -> ImageResult<()>;

pub fn start(request: WriteRequest, encode: Encode) -> Result<Box<dyn Encoder>> {
    use ExtendedColorType::{L8, La8, Rgb8, Rgba8};
    let shape = request.shape;
    let colour = [L8, La8, Rgb8, Rgba8][shape.layout.channels() - 1];
    whole::encoder(&request, move |pixels| {
        let mut bytes = Vec::new();
        let outcome = encode(&mut bytes, pixels, shape.size.width as u32, shape.size.height as u32, colour);
        outcome.map(|()| bytes).map_err(|error| Error::new(Kind::Unsuitable, error.to_string()))
    })
}
