//! Writes a PNG whose pieces are deflated apart and joined into one zlib stream.

use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateFlush};

use super::{chunk, metadata};
use crate::codec::append::Appender;
use crate::codec::file::{Order, grown};
use crate::codec::format::{Encoder, Request};
use crate::codec::pool::{Pool, each_piece, piece_rows};
use crate::codec::samples::reorder;
use crate::error::{Error, Result};
use crate::raster::{Shape, Sink};

struct PngEncoder {
    /// Each piece notes the checksum and length of what was deflated.
    pieces: Appender<(u32, usize)>,
    shape: Shape,
    scratch: Pool<Scratch>,
}

#[derive(Default)]
struct Scratch {
    filtered: Vec<u8>,
    packed: Vec<u8>,
    deflate: Option<Deflate>,
}

pub(super) fn start(request: Request) -> Result<Box<dyn Encoder>> {
    let Shape { size, layout } = request.shape;
    let sides = [size.width, size.height].map(|side| (side as u32).to_be_bytes());
    let kind = (layout.colours as u8 & 2) | u8::from(layout.alpha) << 2;
    let mut head = chunk::SIGNATURE.to_vec();
    chunk::write(
        b"IHDR",
        &[sides.as_flattened(), &[8 * layout.depth.bytes() as u8, kind, 0, 0, 0]],
        &mut head,
    );
    metadata::write(&request.metadata, &mut head);
    request.file.write(0, &head)?;
    let pieces = Appender::new(request.file, head.len());
    Ok(Box::new(PngEncoder { pieces, shape: request.shape, scratch: Pool::default() }))
}

impl PngEncoder {
    fn write_piece(&self, number: usize, pixels: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        let (pixel, stride) = (self.shape.layout.bytes(), self.shape.row_bytes());
        reorder(pixels, self.shape.layout.depth.bytes(), Order::Big);
        let filtered = grown(&mut scratch.filtered, pixels.len() + pixels.len() / stride);
        for (y, out) in filtered.chunks_exact_mut(stride + 1).enumerate() {
            let row = &pixels[y * stride..][..stride];
            // A piece's first row is predicted from the left, so that it needs no other piece.
            let (skip, before) = if y == 0 { (pixel, row) } else { (0, &pixels[(y - 1) * stride..]) };
            out[0] = if y == 0 { 1 } else { 2 };
            out[1..=skip].copy_from_slice(&row[..skip]);
            for ((out, value), before) in out[1 + skip..].iter_mut().zip(&row[skip..]).zip(before) {
                *out = value.wrapping_sub(*before);
            }
        }
        let deflate = scratch.deflate.get_or_insert_with(|| Deflate::new(2, false, 15));
        deflate.reset();
        let packed = grown(&mut scratch.packed, zlib_rs::compress_bound(filtered.len()) + 64);
        deflate
            .compress(filtered, packed, DeflateFlush::SyncFlush)
            .map_err(|error| Error::failed(error.as_str()))?;
        let zlib_header: &[u8] = if number == 0 { &[0x78, 0x01] } else { &[] };
        let mut bytes = Vec::new();
        chunk::write(b"IDAT", &[zlib_header, &packed[..deflate.total_out() as usize]], &mut bytes);
        self.pieces.push(number, bytes, (adler32(1, filtered), filtered.len()))
    }
}

impl Sink for PngEncoder {
    fn row_multiple(&self) -> usize {
        piece_rows(self.shape.row_bytes()).max(4)
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let (rows, bytes) = (self.row_multiple(), band.len());
        each_piece(
            band.chunks_mut(rows * self.shape.row_bytes()).zip(top / rows..),
            bytes,
            |(pixels, number)| self.scratch.with(|scratch| self.write_piece(number, pixels, scratch)),
        )
    }
}

impl Encoder for PngEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        const EMPTY_LAST_BLOCK: &[u8] = &[3, 0];
        let (file, written) = self.pieces.finish();
        let sum = written
            .pieces
            .iter()
            .fold(1, |sum, piece| adler32_combine(sum, piece.note.0, piece.note.1 as u64));
        let mut tail = Vec::new();
        chunk::write(b"IDAT", &[EMPTY_LAST_BLOCK, &sum.to_be_bytes()], &mut tail);
        chunk::write(b"IEND", &[], &mut tail);
        file.write(written.end, &tail)
    }
}
