//! Writes a PNG whose blocks are deflated apart and joined into one zlib stream.

use std::sync::Arc;

use zlib_rs::adler32::adler32_combine;

use super::{chunk, metadata};
use crate::base::error::Result;
use crate::codec::compress::deflate::{Deflater, ZLIB_HEADER};
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::io::backlog::Backlog;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::ordered_writer::OrderedWriter;
use crate::codec::io::pool::{ScratchPool, block_rows, compressor_bytes, each_block};
use crate::codec::samples::encoding::{SampleFormat, reorder};
use crate::codec::samples::model::{Meaning, SampleModel};
use crate::raster::{Sample, Shape, Sink};

struct PngEncoder {
    blocks: OrderedWriter<Checksum>,
    shape: Shape,
    /// Set for a palette, or for grey as it was stored.
    samples: Option<Arc<SampleModel>>,
    block_rows: usize,
    deflaters: ScratchPool<Deflater>,
}

/// The Adler-32 sum of a block before it was deflated, and its length then.
struct Checksum {
    sum: u32,
    length: usize,
}

pub(super) fn holds(samples: &SampleModel) -> bool {
    let has_its_depth = match samples.meaning {
        Meaning::Grey => matches!(samples.bits, 1 | 2 | 4 | 8 | 16),
        Meaning::InvertedGrey | Meaning::Palette(_) => matches!(samples.bits, 1 | 2 | 4 | 8),
        _ => false,
    };
    has_its_depth && samples.samples == 1 && samples.format == SampleFormat::Unsigned && !samples.has_holes()
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let (Shape { size, layout }, samples) = (request.shape, request.options.samples.clone());
    let sides = [size.width, size.height].map(|side| (side as u32).to_be_bytes());
    let (bits, kind) = match samples.as_deref() {
        Some(SampleModel { meaning: Meaning::Palette(_), bits, .. }) => (*bits, 3),
        Some(grey) => (grey.bits, 0),
        None => (8 * layout.depth.bytes(), (layout.colours as u8 & 2) | u8::from(layout.alpha) << 2),
    };
    let mut head = chunk::SIGNATURE.to_vec();
    chunk::write(b"IHDR", &[sides.as_flattened(), &[bits as u8, kind, 0, 0, 0]], &mut head);
    metadata::write(&request.metadata, &mut head);
    if let Some(model @ SampleModel { meaning: Meaning::Palette(colours), .. }) = samples.as_deref() {
        let entries =
            Vec::from_iter(colours.iter().map(|colour| colour.map(|value| u8::from_unit(value.to_unit()))));
        chunk::write(b"PLTE", &Vec::from_iter(entries.iter().map(|entry| &entry[..3])), &mut head);
        if model.has_clear_entries() {
            chunk::write(b"tRNS", &Vec::from_iter(entries.iter().map(|entry| &entry[3..])), &mut head);
        }
    }
    request.file.write(0, &head)?;
    let blocks = OrderedWriter::new(request.file, head.len(), Backlog::in_memory());
    // Longer blocks have fewer first rows, which compress worse. But each is held several times over.
    let row_bytes = request.shape.row_bytes();
    let block_rows = (2 * block_rows(row_bytes)).max(((8 << 20) / row_bytes).clamp(1, 4));
    let deflaters =
        ScratchPool::within(request.workspace.memory / 4, compressor_bytes(block_rows * row_bytes));
    Ok(Box::new(PngEncoder { blocks, shape: request.shape, samples, block_rows, deflaters }))
}

impl PngEncoder {
    fn write_block(&self, number: usize, pixels: &mut [u8], deflater: &mut Deflater) -> Result<()> {
        let (pixel, rows) = (self.shape.layout.bytes(), pixels.len() / self.shape.row_bytes());
        reorder(pixels, self.shape.layout.depth.bytes(), ByteOrder::Big);
        let mut packed = Vec::new();
        if let Some(samples) = &self.samples {
            for row in pixels.chunks_exact(self.shape.row_bytes()) {
                samples.encoding(ByteOrder::Big).pack(row, &mut packed);
            }
            if samples.meaning == Meaning::InvertedGrey {
                packed.iter_mut().for_each(|byte| *byte = !*byte);
            }
        }
        let pixels = if packed.is_empty() { &*pixels } else { &packed };
        let stride = pixels.len() / rows;
        let length = pixels.len() + pixels.len() / stride;
        for (y, out) in deflater.input(length).chunks_exact_mut(stride + 1).enumerate() {
            let row = &pixels[y * stride..][..stride];
            // A block's first row is predicted from the left, so that it needs no other block.
            let (skip, before) = if y == 0 { (pixel, row) } else { (0, &pixels[(y - 1) * stride..]) };
            out[0] = if y == 0 { 1 } else { 2 };
            out[1..=skip].copy_from_slice(&row[..skip]);
            for ((out, value), before) in out[1 + skip..].iter_mut().zip(&row[skip..]).zip(before) {
                *out = value.wrapping_sub(*before);
            }
        }
        let header: &[u8] = if number == 0 { &ZLIB_HEADER } else { &[] };
        let mut bytes = Vec::new();
        chunk::write(
            b"IDAT",
            &[header, deflater.compress(self.shape.layout, stride + 1, 1, false)],
            &mut bytes,
        );
        self.blocks.push(number, bytes, Checksum { sum: deflater.checksum(), length })
    }
}

impl Sink for PngEncoder {
    fn row_multiple(&self) -> usize {
        self.block_rows
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let bytes = band.len();
        let blocks = band.chunks_mut(self.block_rows * self.shape.row_bytes()).zip(top / self.block_rows..);
        each_block(blocks, bytes, |(pixels, number)| {
            self.deflaters.with(|deflater| self.write_block(number, pixels, deflater))
        })
    }
}

impl Encoder for PngEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        const EMPTY_LAST_BLOCK: &[u8] = &[3, 0];
        let (file, written) = self.blocks.finish();
        let mut sum = 1;
        for block in &written.blocks {
            sum = adler32_combine(sum, block.note.sum, block.note.length as u64);
        }
        let mut tail = Vec::new();
        chunk::write(b"IDAT", &[EMPTY_LAST_BLOCK, &sum.to_be_bytes()], &mut tail);
        chunk::write(b"IEND", &[], &mut tail);
        file.write(written.end, &tail)
    }
}
