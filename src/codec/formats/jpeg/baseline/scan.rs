//! A scan's tables and geometry, and the walk through its MCUs.

use super::coded::{BitPosition, Coded};
use super::entropy::{CoefficientBatch, DecodingTable, decode_block, skip_block};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::damaged;
use crate::codec::formats::jpeg::segment::{bodies, marker};
use crate::codec::formats::jpeg::stream::Stream;
use crate::codec::formats::jpeg::tables::{BATCH_BLOCKS, Huffman};
use crate::codec::io::bytes::ByteOrder;
use crate::system::vectorised;

pub struct ScanComponent {
    /// Its blocks in each MCU.
    pub sampling: Size,
    /// The pixels that each of its samples covers.
    pub ratio: Size,
    pub size: Size,
    pub quantiser: [i32; 64],
    tables: [Box<DecodingTable>; 2],
}

/// One of the blocks of an MCU.
struct McuBlock {
    plane: usize,
    /// The first of the batches for its row of blocks, and its place in that row within the MCU.
    batch: usize,
    column: usize,
}

pub struct Scan {
    pub(super) stream: Stream,
    pub(super) planes: Vec<ScanComponent>,
    blocks: Vec<McuBlock>,
    /// The size of an MCU, and how many there are.
    pub(super) mcu: Size,
    pub(super) grid: Size,
    /// The MCUs between restart markers.
    interval: usize,
}

/// All that is needed to go on decoding from the start of a row of MCUs.
#[derive(Clone, Copy, Default)]
pub struct Checkpoint {
    place: BitPosition,
    levels: [i16; 4],
}

impl Scan {
    /// `None` for a stream of another kind.
    pub fn new(stream: &Stream) -> Result<Option<Self>> {
        // A lone component's sampling factors mean nothing.
        let samplings: Vec<Size> = stream
            .components
            .iter()
            .map(|each| if stream.channels() == 1 { Size::new(1, 1) } else { each.sampling })
            .collect();
        let most = if stream.channels() == 1 { samplings[0] } else { stream.largest_sampling() };
        let divides =
            |each: &Size| most.width.is_multiple_of(each.width) && most.height.is_multiple_of(each.height);
        let selectors = stream.scan()[1..].as_chunks().0;
        let in_order = selectors.len() > stream.channels()
            && selectors.iter().zip(&stream.components).all(|([id, _], each)| *id == each.id);
        let modest = samplings.iter().map(|each| each.area()).sum::<usize>() <= 10;
        if stream.is_held_whole()
            || stream.is_arithmetic()
            || !(in_order && modest && samplings.iter().all(divides))
        {
            return Ok(None);
        }

        let mut planes = Vec::new();
        let mut blocks = Vec::new();
        for (plane, (&sampling, &[_, table_ids])) in samplings.iter().zip(selectors).enumerate() {
            let ratio = Size::new(most.width / sampling.width, most.height / sampling.height);
            let size =
                Size::new(stream.size.width.div_ceil(ratio.width), stream.size.height.div_ceil(ratio.height));
            let quantiser = quantiser(stream, stream.components[plane].quantiser)
                .ok_or_else(|| damaged("a JPEG table is missing"))?;
            let table = |class, table_id| {
                DecodingTable::new(huffman(stream, class, table_id), class == 0)
                    .ok_or_else(|| damaged("a bad Huffman table"))
            };
            planes.push(ScanComponent {
                sampling,
                ratio,
                size,
                quantiser,
                tables: [table(0, table_ids >> 4)?, table(1, table_ids & 15)?],
            });
            let first = blocks.len();
            let block = |index: usize| McuBlock {
                plane,
                batch: first + index - index % sampling.width,
                column: index % sampling.width,
            };
            blocks.extend((0..sampling.area()).map(block));
        }
        let mcu = Size::new(8 * most.width, 8 * most.height);
        let grid = Size::new(stream.size.width.div_ceil(mcu.width), stream.size.height.div_ceil(mcu.height));
        let interval = Some(stream.restart_interval()).filter(|&count| count > 0).unwrap_or(usize::MAX);
        Ok(Some(Self { stream: stream.clone(), planes, blocks, mcu, grid, interval }))
    }

    /// The batches that [`BATCH_BLOCKS`] MCUs fill: for each plane, in reading order.
    pub(super) fn batches(&self) -> usize {
        self.blocks.len()
    }
}

/// The last definition of a quantiser.
fn quantiser(stream: &Stream, table_id: usize) -> Option<[i32; 64]> {
    let mut found = None;
    for mut body in bodies(&stream.segments, marker::DQT, &[]) {
        while let Some(&head) = body.split_off_first() {
            let width = if head < 16 { 1 } else { 2 };
            let Some(values) = body.split_off(..64 * width) else { break };
            if usize::from(head & 15) == table_id {
                found = Some(std::array::from_fn(|index| {
                    ByteOrder::Big.number(&values[index * width..][..width]) as i32
                }));
            }
        }
    }
    found
}

/// The last definition of a Huffman table. Frames of Motion JPEG have none, and mean the standard's.
fn huffman(stream: &Stream, class: u8, table_id: u8) -> Huffman<'_> {
    let mut found = Huffman::standard(table_id.into())[usize::from(class)];
    for mut body in bodies(&stream.segments, marker::DHT, &[]) {
        while let Some([head, counts @ ..]) = body.split_off(..17) {
            let Some(symbols) = body.split_off(..counts.iter().copied().map(usize::from).sum::<usize>())
            else {
                break;
            };
            if *head == class << 4 | table_id {
                found = Huffman { counts, symbols };
            }
        }
    }
    found
}

/// A position in a scan, which moves through its MCUs in order.
pub struct ScanCursor {
    coded: Coded,
    levels: [i16; 4],
    until_restart: usize,
}

impl ScanCursor {
    pub fn new(scan: &Scan, row: usize, from: Checkpoint) -> Self {
        // A marker is stepped over just before the MCU that follows it.
        let until_restart = match row * scan.grid.width {
            0 => scan.interval,
            done => scan.interval - 1 - (done - 1) % scan.interval,
        };
        Self { coded: Coded::new(&scan.stream, from.place), levels: from.levels, until_restart }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { place: self.coded.place(), levels: self.levels }
    }

    #[inline(always)]
    fn restart_if_due(&mut self, scan: &Scan) -> Result<()> {
        if self.until_restart == 0 {
            self.coded.restart(&scan.stream.file)?;
            self.levels = [0; 4];
            self.until_restart = scan.interval;
        }
        self.until_restart -= 1;
        Ok(())
    }
}

vectorised!(
    /// Decodes up to [`BATCH_BLOCKS`] MCUs into batches that are all zero.
    pub fn decode(
        walk: &mut ScanCursor,
        scan: &Scan,
        count: usize,
        batches: &mut [CoefficientBatch],
    ) -> Result<()> {
        for mcu in 0..count {
            walk.restart_if_due(scan)?;
            walk.coded.mcu(
                #[inline(always)]
                |bits| {
                    let mut sound = true;
                    for block in &scan.blocks {
                        let ScanComponent { sampling, tables: [dc, ac], .. } = &scan.planes[block.plane];
                        let column = mcu * sampling.width + block.column;
                        let batch = &mut batches[block.batch + column / BATCH_BLOCKS];
                        sound &= decode_block(bits, [dc, ac], &mut walk.levels[block.plane], batch, column);
                    }
                    sound
                },
            )?;
        }
        Ok(())
    }
);

vectorised!(
    pub fn skip(walk: &mut ScanCursor, scan: &Scan, count: usize) -> Result<()> {
        for _ in 0..count {
            walk.restart_if_due(scan)?;
            walk.coded.mcu(
                #[inline(always)]
                |bits| {
                    let mut sound = true;
                    for block in &scan.blocks {
                        let [dc, ac] = &scan.planes[block.plane].tables;
                        sound &= skip_block(bits, [dc, ac], &mut walk.levels[block.plane]);
                    }
                    sound
                },
            )?;
        }
        Ok(())
    }
);
