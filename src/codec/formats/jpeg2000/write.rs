//! Writes a JP2 file whose tiles are encoded apart, and then joined into one codestream.

use super::boxes::{self, SIGNATURE};
use super::channels::{GREY, SRGB};
use super::codestream::PART_HEAD;
use super::header::{Canvas, MOST_TILES, Segment, marker, read_segments};
use super::metadata;
use super::openjpeg::{self, EncoderSettings};
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::io::backlog::Backlog;
use crate::codec::io::ordered_writer::OrderedWriter;
use crate::codec::io::pool::ScratchPool;
use crate::codec::io::tiler::{TileBlock, Tiler};
use crate::codec::metadata::Metadata;
use crate::raster::{Depth, Shape, Sink};

const TILE: usize = 1024;
const LEVELS: usize = 6;
/// The entries that one segment of the table of tiles' lengths has room for.
const LENGTHS_IN_A_SEGMENT: usize = 16_382;
/// The head of the codestream's box, in the form that allows any length.
const BOX_HEAD: usize = 16;
/// What encoding takes for each sample: 32-bit numbers, the code blocks' buffers, and the result twice.
const SAMPLE_BYTES: usize = 10;

struct Jp2Encoder {
    tiler: Tiler,
    tiles: OrderedWriter<()>,
    settings: EncoderSettings,
    /// Where the codestream's box starts, and what its main header has before the table of lengths.
    box_start: usize,
    main_header: Vec<u8>,
    turns: ScratchPool<()>,
}

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let WriteRequest { file, shape, metadata, options, workspace, .. } = request;
    let count = |side: usize| shape.size.width.div_ceil(side) * shape.size.height.div_ceil(side);
    let mut side = options.tile_size.unwrap_or(TILE);
    while options.tile_size.is_none() && count(side) > MOST_TILES {
        side *= 2;
    }
    if count(side) > MOST_TILES {
        let cause = format!("tiles of {side} pixels are too small, as JPEG 2000 allows only 65,535 of them");
        return Err(Error::new(Kind::TooLarge, cause));
    }
    let settings = EncoderSettings {
        tile: Size::new(side, side),
        channels: shape.layout.channels(),
        bits: 8 * shape.layout.depth.bytes(),
        levels: LEVELS.min(side.ilog2() as usize),
        decibels: options.quality.filter(|&quality| quality < 100).map(decibels),
    };
    let (head, main_header) = (head(shape, &metadata), main_header(&settings, shape.size)?);
    file.write(0, &head)?;
    let start = head.len() + BOX_HEAD + main_header.len() + table_of_lengths(&vec![0; count(side)]).len();
    Ok(Box::new(Jp2Encoder {
        tiler: Tiler::new(shape, side, 0, usize::MAX, workspace),
        tiles: OrderedWriter::new(file, start, Backlog::within(&Tiler::room(workspace).share(32))),
        turns: ScratchPool::within(workspace.memory, side * side * settings.channels * SAMPLE_BYTES),
        settings,
        box_start: head.len(),
        main_header,
    }))
}

/// About what a JPEG of the same quality reaches on a photograph.
fn decibels(quality: u8) -> f32 {
    let share = f32::from(quality) / 100.0;
    26.0 + 14.0 * share + 8.0 * share.powi(8)
}

/// The boxes before the codestream's.
fn head(Shape { size, layout }: Shape, metadata: &Metadata) -> Vec<u8> {
    let mut header = Vec::new();
    let sides = [size.height, size.width].map(|side| (side as u32).to_be_bytes());
    let fields = [0, layout.channels() as u8, 8 * layout.depth.bytes() as u8 - 1, 7, 0, 0];
    boxes::write(b"ihdr", &[sides.as_flattened(), &fields], &mut header);
    let named = (if layout.colours == 3 { SRGB } else { GREY } as u32).to_be_bytes();
    match &metadata.icc {
        Some(icc) => boxes::write(b"colr", &[&[2, 0, 0], icc], &mut header),
        None => boxes::write(b"colr", &[&[1, 0, 0], &named], &mut header),
    }
    if layout.alpha {
        let mut definitions = vec![layout.channels() as u16];
        definitions.extend((0..layout.colours as u16).flat_map(|colour| [colour, 0, colour + 1]));
        definitions.extend([layout.colours as u16, 1, 0]);
        boxes::write(
            b"cdef",
            &[&Vec::from_iter(definitions.into_iter().flat_map(u16::to_be_bytes))],
            &mut header,
        );
    }
    if let Some(dpi) = metadata.dpi {
        metadata::write_resolution(dpi, &mut header);
    }
    let mut head = SIGNATURE.to_vec();
    boxes::write(b"ftyp", &[b"jp2 ", &[0; 4], b"jp2 "], &mut head);
    boxes::write(b"jp2h", &[&header], &mut head);
    metadata::write(metadata, &mut head);
    head
}

/// OpenJPEG's own for a tile of one pixel, which differs from the picture's only in its size.
fn main_header(settings: &EncoderSettings, size: Size) -> Result<Vec<u8>> {
    let sample = openjpeg::encode(settings, Rect::new(0, 0, 1, 1), &[0u8; 4])?;
    let (mut segments, _) = read_segments(&sample[..], 2..sample.len(), marker::SOT)?;
    let mut canvas = Canvas::read(&segments[0])?;
    canvas.picture = size.rect();
    canvas.first_tile = settings.tile.rect();
    segments[0] = canvas.to_segment();
    let mut header = vec![0xff, marker::SOC];
    for segment in segments {
        segment.write(&mut header);
    }
    Ok(header)
}

/// It lets a reader go straight to any tile. They are in order, so their numbers are left out.
fn table_of_lengths(lengths: &[u32]) -> Vec<u8> {
    const LONG_LENGTHS: u8 = 0x40;
    let mut table = Vec::new();
    for (lengths, index) in lengths.chunks(LENGTHS_IN_A_SEGMENT).zip(0..) {
        let entries = lengths.iter().flat_map(|length| length.to_be_bytes());
        Segment { marker: marker::TLM, body: [index, LONG_LENGTHS].into_iter().chain(entries).collect() }
            .write(&mut table);
    }
    table
}

impl Jp2Encoder {
    fn write_tile(&self, tile: TileBlock) -> Result<()> {
        let (side, Shape { size, layout }) = (self.settings.tile.width, tile.shape);
        let rect = Rect::new(tile.column * side, tile.row * side, size.width, size.height);
        let coded = self.turns.with(|()| match layout.depth {
            Depth::U8 => openjpeg::encode(&self.settings, rect, tile.pixels),
            _ => openjpeg::encode::<u16>(&self.settings, rect, bytemuck::cast_slice(tile.pixels)),
        })?;
        let (_, start) = read_segments(&coded[..], 2..coded.len(), marker::SOT)?;
        let mut part = coded[start..coded.len() - 2].to_vec();
        part[..PART_HEAD][4..6].copy_from_slice(&(tile.number as u16).to_be_bytes());
        self.tiles.push(tile.number, part, ())
    }
}

impl Sink for Jp2Encoder {
    fn row_multiple(&self) -> usize {
        self.tiler.row_multiple()
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        self.tiler.write(top, band, &|tile| self.write_tile(tile))
    }
}

impl Encoder for Jp2Encoder {
    fn finish(self: Box<Self>) -> Result<()> {
        let (file, written) = self.tiles.finish();
        file.write(written.end, &[0xff, marker::EOC])?;
        let table = table_of_lengths(&Vec::from_iter(written.blocks.iter().map(|block| block.length)));
        let length = (written.end + 2 - self.box_start) as u64;
        file.write(
            self.box_start,
            &[b"\0\0\0\x01jp2c", &length.to_be_bytes()[..], &self.main_header, &table].concat(),
        )
    }
}
