//! Compresses pixels as one baseline JPEG, always with the standard Huffman tables.

use libjpeg_turbo_rs::{PixelFormat, Subsampling};

use super::segment::{Segment, marker, read_segments};
use crate::codec::options::{Chroma, WriteOptions};
use crate::error::{Error, Result};
use crate::raster::Shape;

pub(in crate::codec) const MAX_SIDE: usize = 65_500;

pub(in crate::codec) fn encode(shape: Shape, pixels: &[u8], options: &WriteOptions) -> Result<Vec<u8>> {
    let (format, sampling) = match (shape.layout.colours, options.chroma_or_default()) {
        (1, _) => (PixelFormat::Grayscale, Subsampling::S444),
        (_, Chroma::Full) => (PixelFormat::Rgb, Subsampling::S444),
        (_, Chroma::Halved) => (PixelFormat::Rgb, Subsampling::S420),
    };
    let size = shape.size;
    libjpeg_turbo_rs::compress(
        pixels,
        size.width,
        size.height,
        format,
        options.quality_or_default(),
        sampling,
    )
    .map_err(|error| Error::failed(format!("JPEG compression failed ({error})")))
}

/// Splits what [`encode`] made into a stream of tables and a stream that needs them, as TIFF keeps them.
pub(in crate::codec) fn split_tables(mut jpeg: &[u8]) -> Result<[Vec<u8>; 2]> {
    let [mut tables, mut picture] = [(); 2].map(|()| vec![0xff, marker::SOI]);
    for segment in read_segments(&mut jpeg)? {
        match segment {
            Segment { marker: marker::DQT | marker::DHT, .. } => segment.write(&mut tables),
            Segment { marker: ..marker::APP0, .. } => segment.write(&mut picture),
            _ => {}
        }
    }
    tables.extend([0xff, marker::EOI]);
    picture.extend(jpeg);
    Ok([tables, picture])
}
