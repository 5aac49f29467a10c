//! One scan: what its header says, its tables, and a position in its data.

use std::ops::Range;
use std::sync::Arc;

use super::coded::{BitPosition, Coded};
use super::entropy::{DecodingTable, TableKind};
use crate::base::error::Result;
use crate::codec::errors::damaged;
use crate::codec::formats::jpeg::segment::{Segment, bodies, marker};
use crate::codec::formats::jpeg::stream::{Stream, restart_interval};
use crate::codec::formats::jpeg::tables::Huffman;
use crate::codec::io::input_file::InputFile;

/// The standard's limit for the low bits that a progressive scan leaves to later ones.
const LARGEST_SHIFT: u8 = 13;

pub struct Scan {
    pub file: InputFile,
    pub data: Range<usize>,
    pub members: Vec<Member>,
    /// The MCUs between restart markers.
    pub interval: usize,
    /// In a progressive scan: the coefficients that it carries, the lowest bit of them, and whether
    /// earlier scans had the bits above that.
    pub band: Range<usize>,
    pub shift: u8,
    pub refines: bool,
}

/// A component that a scan carries.
pub struct Member {
    pub plane: usize,
    /// For the level and for the rest. A progressive scan needs one of them, and has it twice.
    pub tables: [Arc<DecodingTable>; 2],
}

impl Scan {
    /// `segments` end with its header. `None` if that breaks the standard's rules.
    pub fn new(stream: &Stream, segments: &[Segment], start: usize) -> Result<Option<Self>> {
        let [count, ref selectors @ .., first, last, bits] = segments[segments.len() - 1].body[..] else {
            return Ok(None);
        };
        let (band, shift) = (usize::from(first)..usize::from(last) + 1, bits & 15);
        let is_sound_band = band == (0..1) || (count == 1 && 0 < first && first <= last && last < 64);
        if count == 0 || (stream.is_progressive() && !(is_sound_band && shift <= LARGEST_SHIFT)) {
            return Ok(None);
        }
        let mut members: Vec<Member> = Vec::new();
        for &[id, table_ids] in selectors.as_chunks().0.iter().take(count.into()) {
            // Some files give two components one number, so each is sought after the one before.
            let after = members.last().map_or(0, |member| member.plane + 1);
            let Some(plane) = (after..stream.channels()).find(|&plane| stream.components[plane].id == id)
            else {
                return Ok(None);
            };
            let table = |kind| {
                let (class, id) =
                    if kind == TableKind::Level { (0, table_ids >> 4) } else { (1, table_ids & 15) };
                DecodingTable::shared(huffman(segments, class, id), kind)
                    .ok_or_else(|| damaged("a bad Huffman table"))
            };
            let [level, rest] = match (stream.is_progressive(), first) {
                (false, _) => [TableKind::Level, TableKind::Sequential],
                (true, 0) => [TableKind::Level; 2],
                (true, _) => [TableKind::Progressive; 2],
            };
            members.push(Member { plane, tables: [table(level)?, table(rest)?] });
        }
        let interval = Some(restart_interval(segments)).filter(|&count| count > 0).unwrap_or(usize::MAX);
        let (file, data) = (stream.file.clone(), start..stream.data.end);
        let scan = Self { file, data, members, interval, band, shift, refines: bits >> 4 != 0 };
        Ok((scan.members.len() == usize::from(count)).then_some(scan))
    }
}

/// The last definition of a Huffman table. Frames of Motion JPEG have none, and mean the standard's.
fn huffman(segments: &[Segment], class: u8, table_id: u8) -> Huffman<'_> {
    let mut found = Huffman::standard(table_id.into())[usize::from(class)];
    for mut body in bodies(segments, marker::DHT, &[]) {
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

/// All that is needed to go on decoding a scan from the start of an MCU.
#[derive(Clone, Copy, Default)]
pub struct Checkpoint {
    pub place: BitPosition,
    pub state: ScanState,
}

/// What each MCU leaves to the next. A restart marker clears it.
#[derive(Clone, Copy, Default)]
pub struct ScanState {
    pub levels: [i16; 4],
    /// The coming blocks that have no codes of their own, in a progressive scan.
    pub empty_blocks: usize,
    pub since_restart: usize,
}

/// A position in a scan, which moves through its MCUs in order.
pub struct ScanCursor {
    pub coded: Coded,
    pub state: ScanState,
}

impl ScanCursor {
    pub fn new(scan: &Scan, from: Checkpoint) -> Self {
        Self { coded: Coded::new(&scan.file, &scan.data, from.place), state: from.state }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { place: self.coded.place(), state: self.state }
    }

    #[inline(always)]
    pub fn begin_mcu(&mut self, scan: &Scan) -> Result<()> {
        self.restart_if_due(scan)?;
        self.state.since_restart += 1;
        Ok(())
    }

    /// Only where another MCU follows.
    #[inline(always)]
    pub fn restart_if_due(&mut self, scan: &Scan) -> Result<()> {
        if self.state.since_restart == scan.interval {
            self.coded.restart(&scan.file)?;
            self.state = ScanState::default();
        }
        Ok(())
    }
}
