//! Writes an OpenEXR of 32-bit floats, in blocks of rows that are deflated apart.

use exr::meta::attribute::{ChannelDescription, Compression, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData, magic_number};

use super::attributes;
use super::source::failure;
use crate::base::error::Result;
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::io::backlog::Backlog;
use crate::codec::io::ordered_writer::OrderedWriter;
use crate::codec::io::pool::{ScratchPool, each_block};
use crate::raster::{Shape, Sink};

/// Past this many bytes in 16 rows, each row is a block of its own.
const LARGEST_BLOCK: usize = 4 << 20;

struct ExrEncoder {
    header: Header,
    shape: Shape,
    /// For each channel in the file's order, which is the alphabet's, its place in a pixel.
    order: Vec<usize>,
    /// Where the list of the blocks' offsets is.
    table: usize,
    blocks: OrderedWriter<()>,
    turns: ScratchPool<()>,
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let WriteRequest { file, shape, metadata, workspace, .. } = request;
    let colours: &[_] = if shape.layout.colours == 3 { &[("B", 2), ("G", 1), ("R", 0)] } else { &[("Y", 0)] };
    let channels =
        Vec::from_iter(shape.layout.alpha.then_some(("A", colours.len())).iter().chain(colours).copied());
    let list = channels.iter().map(|(name, _)| ChannelDescription::named(*name, SampleType::F32)).collect();
    let compression =
        if 16 * shape.row_bytes() > LARGEST_BLOCK { Compression::ZIP1 } else { Compression::ZIP16 };
    let mut header = Header::new("picture".into(), (shape.size.width, shape.size.height), list)
        .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    attributes::write(&metadata, &mut header);

    let mut head = magic_number::BYTES.to_vec();
    MetaData::validate(std::slice::from_ref(&header), false)
        .and_then(|requirements| requirements.write(&mut head))
        .and_then(|()| header.write(&mut head))
        .map_err(failure)?;
    file.write(0, &head)?;
    Ok(Box::new(ExrEncoder {
        blocks: OrderedWriter::new(file, head.len() + 8 * header.chunk_count, Backlog::in_memory()),
        turns: ScratchPool::within(workspace.memory / 4, 4 * header.max_block_byte_size()),
        order: channels.iter().map(|(_, place)| *place).collect(),
        table: head.len(),
        header,
        shape,
    }))
}

impl ExrEncoder {
    fn write_block(&self, top: usize, pixels: &[f32]) -> Result<()> {
        let (layout, width) = (self.shape.layout, self.shape.size.width);
        let mut planes = Vec::with_capacity(size_of_val(pixels));
        for row in pixels.chunks_exact(width * layout.channels()) {
            for &place in &self.order {
                // OpenEXR's colours are multiplied by their alpha.
                let is_weighted = layout.alpha && place < layout.colours;
                for pixel in row.chunks_exact(layout.channels()) {
                    planes.extend(
                        (pixel[place] * if is_weighted { pixel[layout.colours] } else { 1.0 }).to_le_bytes(),
                    );
                }
            }
        }
        let packed = zipped(planes);
        let head = [top, packed.len()].map(|number| (number as u32).to_le_bytes());
        self.blocks.push(top / self.row_multiple(), [head.as_flattened(), &packed].concat(), ())
    }
}

/// ZIP's coding: the even bytes and then the odd ones, each as its difference from the one before, deflated.
/// It is done here because the crate's deflate takes several times as long.
fn zipped(plain: Vec<u8>) -> Vec<u8> {
    let (even, odd) = (plain.iter().step_by(2), plain.iter().skip(1).step_by(2));
    let mut before = 128;
    let differences = Vec::from_iter(
        even.chain(odd).map(|&byte| byte.wrapping_sub(std::mem::replace(&mut before, byte)) ^ 128),
    );
    // A block that does not get shorter is stored as it is, which its length then says.
    let mut packed = vec![0; plain.len() - 1];
    let mut compressor =
        libdeflater::Compressor::new(libdeflater::CompressionLvl::new(3).unwrap_or_default());
    let Ok(length) = compressor.zlib_compress(&differences, &mut packed) else { return plain };
    packed.truncate(length);
    packed
}

impl Sink for ExrEncoder {
    fn row_multiple(&self) -> usize {
        self.header.compression.scan_lines_per_block()
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let rows = self.row_multiple();
        let blocks = band.chunks(rows * self.shape.row_bytes()).zip((top..).step_by(rows));
        each_block(blocks, band.len(), |(pixels, top)| {
            self.turns.with(|()| self.write_block(top, bytemuck::cast_slice(pixels)))
        })
    }
}

impl Encoder for ExrEncoder {
    fn finish(self: Box<Self>) -> Result<()> {
        let (file, written) = self.blocks.finish();
        let (mut offsets, mut at) = (Vec::new(), self.table + 8 * written.blocks.len());
        for block in &written.blocks {
            offsets.extend((at as u64).to_le_bytes());
            at += block.length as usize;
        }
        file.write(self.table, &offsets)
    }
}
