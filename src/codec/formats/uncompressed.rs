//! Uncompressed rows at fixed places in a file, which BMP and the Netpbm formats are made of.

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::overstated;
use crate::codec::format::Encoder;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::io::output_file::OutputFile;
use crate::codec::io::pool::{ScratchPool, block_rows};
use crate::codec::samples::encoding::byte_span;
use crate::raster::{Buffer, Shape, Sink, Source};

#[derive(Clone, Copy)]
pub struct RowLayout {
    pub size: Size,
    pub offset: usize,
    pub pixel_bits: usize,
    /// Each row is padded to a multiple of this many bytes.
    pub alignment: usize,
    pub bottom_up: bool,
}

impl RowLayout {
    fn row_bytes(self) -> usize {
        (self.size.width * self.pixel_bits).div_ceil(8)
    }

    fn stride(self) -> usize {
        self.row_bytes().next_multiple_of(self.alignment)
    }

    pub fn bytes(self) -> usize {
        self.stride() * self.size.height
    }

    /// Where `count` rows from `top` start in the file.
    fn start(self, top: usize, count: usize) -> usize {
        self.offset + self.stride() * if self.bottom_up { self.size.height - top - count } else { top }
    }

    /// The place among `count` rows of the one that comes at `index` in the file.
    fn place(self, index: usize, count: usize) -> usize {
        if self.bottom_up { count - 1 - index } else { index }
    }
}

pub struct RowSource<F> {
    file: InputFile,
    layout: RowLayout,
    /// Fills its last argument from stored bytes, less a number of pixels at their start.
    unpack: F,
    buffers: ScratchPool<Buffer>,
}

impl<F: Fn(&[u8], usize, &mut [u8]) + Send + Sync> RowSource<F> {
    pub fn new(file: &InputFile, layout: RowLayout, unpack: F) -> Result<Self> {
        layout.size.within_limits()?;
        if !file.holds(layout.offset, layout.bytes() - layout.stride() + layout.row_bytes()) {
            return Err(overstated());
        }
        Ok(Self { file: file.clone(), layout, unpack, buffers: ScratchPool::default() })
    }
}

impl<F: Fn(&[u8], usize, &mut [u8]) + Send + Sync> Source for RowSource<F> {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let layout = self.layout;
        let row_bytes = out.len() / rect.height;
        let (span, extra) = byte_span(rect.columns(), layout.pixel_bits);
        let offset = layout.start(rect.y, rect.height);
        self.buffers.with(|buffer| {
            self.file.for_rows(offset, layout.stride(), span, rect.height, buffer, |index, stored| {
                (self.unpack)(
                    stored,
                    extra,
                    &mut out[layout.place(index, rect.height) * row_bytes..][..row_bytes],
                );
            })
        })
    }
}

pub struct RowEncoder<F> {
    file: OutputFile,
    layout: RowLayout,
    shape: Shape,
    /// Fills a stored row from a row of pixels.
    pack: F,
    buffers: ScratchPool<Buffer>,
}

impl<F: Fn(&[u8], &mut [u8]) + Send + Sync + 'static> RowEncoder<F> {
    pub fn boxed(file: OutputFile, shape: Shape, layout: RowLayout, pack: F) -> Box<dyn Encoder> {
        Box::new(Self { file, layout, shape, pack, buffers: ScratchPool::default() })
    }
}

impl<F: Fn(&[u8], &mut [u8]) + Sync> Sink for RowEncoder<F> {
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let layout = self.layout;
        let row_bytes = self.shape.row_bytes();
        let rows = block_rows(row_bytes);
        self.buffers.with(|buffer| {
            for (pixels, top) in band.chunks(rows * row_bytes).zip((top..).step_by(rows)) {
                let count = pixels.len() / row_bytes;
                let stored = buffer.reuse(count * layout.stride());
                for (index, stored) in stored.chunks_exact_mut(layout.stride()).enumerate() {
                    let row = &pixels[layout.place(index, count) * row_bytes..][..row_bytes];
                    let (stored, padding) = stored.split_at_mut(layout.row_bytes());
                    (self.pack)(row, stored);
                    padding.fill(0);
                }
                self.file.write(layout.start(top, count), stored)?;
            }
            Ok(())
        })
    }
}

impl<F: Fn(&[u8], &mut [u8]) + Send + Sync> Encoder for RowEncoder<F> {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
