//! Compresses pixels as one baseline JPEG, always with the standard Huffman tables.

use libjpeg_turbo_rs::{PixelFormat, Subsampling};

use super::segment::{Segment, marker, read_segments};
use crate::codec::options::{Chroma, WriteOptions};
use crate::error::{Error, Result};
use crate::raster::Shape;

pub(in crate::codec) const MAX_SIDE: usize = 65_500;

pub(in crate::codec) struct Encoded {
    /// The tables, the frame header and the scan header.
    pub(super) segments: Vec<Segment>,
    /// The coded data, with the marker that ends it.
    pub(super) data: Vec<u8>,
}

pub(in crate::codec) fn encode(shape: Shape, pixels: &[u8], options: &WriteOptions) -> Result<Encoded> {
    let (format, sampling) = match (shape.layout.colours, options.chroma_or_default()) {
        (1, _) => (PixelFormat::Grayscale, Subsampling::S444),
        (_, Chroma::Full) => (PixelFormat::Rgb, Subsampling::S444),
        (_, Chroma::Halved) => (PixelFormat::Rgb, Subsampling::S420),
    };
    let size = shape.size;
    let quality = options.quality_or_default();
    let mut data = libjpeg_turbo_rs::compress(pixels, size.width, size.height, format, quality, sampling)
        .map_err(|error| Error::failed(format!("JPEG compression failed ({error})")))?;
    let mut rest = &data[..];
    let mut segments = read_segments(&mut rest)?;
    segments.retain(|segment| segment.marker < marker::APP0);
    data.drain(..data.len() - rest.len());
    Ok(Encoded { segments, data })
}

impl Encoded {
    /// A complete file that starts with `head`.
    pub fn to_file(&self, head: &[u8]) -> Vec<u8> {
        self.joined(head, |_| true, &self.data)
    }

    /// The stream of tables that a TIFF keeps once.
    pub fn tables(&self) -> Vec<u8> {
        self.joined(&[0xff, marker::SOI], Segment::is_table, &[0xff, marker::EOI])
    }

    pub fn without_tables(&self) -> Vec<u8> {
        self.joined(&[0xff, marker::SOI], |segment| !segment.is_table(), &self.data)
    }

    fn joined(&self, head: &[u8], wanted: fn(&Segment) -> bool, tail: &[u8]) -> Vec<u8> {
        let mut bytes = head.to_vec();
        self.segments.iter().filter(|segment| wanted(segment)).for_each(|segment| segment.write(&mut bytes));
        bytes.extend(tail);
        bytes
    }
}
