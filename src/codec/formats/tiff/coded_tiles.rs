//! A page's JPEG tiles, made ready for a device to decode.

use std::io::Read;

use super::decompress::jpeg_stream;
use super::page::TiffPage;
use crate::base::error::Result;
use crate::codec::errors::unsupported;
use crate::codec::formats::jpeg::Frame;
use crate::codec::io::bytes::Bytes;
use crate::raster::coded::{CodedSource, Cover, Frames, IntervalSink};

/// Writers give all tiles the same headers, so only those of the first are parsed.
pub struct CodedTiles<'a> {
    page: &'a TiffPage,
    first: Frame,
    headers: Vec<u8>,
    frames: Frames,
}

impl<'a> CodedTiles<'a> {
    /// `None` unless each tile is a JPEG of the page's own pixels.
    pub fn of(page: &'a TiffPage) -> Option<Self> {
        let is_plain =
            page.has_jpeg_headers() && page.tiled && !page.sparse && page.stores_pixels_as_they_are();
        let block = is_plain.then(|| page.locate(0..1).ok()?.pop())??;
        let (stream, header_bytes) =
            jpeg_stream(page, &block).ok().filter(|(stream, _)| stream.size == page.block)?;
        let first = Frame::sequential(&stream).ok()??;
        let headers = page.file.bytes_at(block.place.start, header_bytes).ok()?;
        Some(Self { page, frames: first.for_a_device(true)?, first, headers })
    }
}

impl CodedSource for CodedTiles<'_> {
    fn frames(&self) -> &Frames {
        &self.frames
    }

    fn read_coded(&self, cover: &Cover, out: &mut dyn IntervalSink) -> Result<()> {
        let mut headers = vec![0; self.headers.len()];
        for row in cover.frames.rows() {
            let first = row * self.page.grid().width + cover.frames.x;
            for block in self.page.locate(first..first + cover.frames.width)? {
                let mut input = self.page.file.cursor(block.place).wanted_whole();
                input.read_exact(&mut headers)?;
                if headers != self.headers {
                    return Err(unsupported("a tile with headers of its own"));
                }
                self.first.send_whole(&mut input, out)?;
            }
        }
        Ok(())
    }
}
