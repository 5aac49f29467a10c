//! A cloud-optimised GeoTIFF has all its directories first, and then its tiles from the smallest level up.
//! They are made in another order, so they are copied into place from a draft.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::directories::{Part, WrittenPage};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::output_file::OutputFile;
use crate::codec::metadata::ifd::{Packer, TagValue};
use crate::system;

/// Each tile has its length before it and its last bytes again after it. With those, GDAL fetches a tile
/// without the table of lengths, and sees if another program has changed it.
const GUARD: usize = 4;
const TILES_IN_A_WRITE: usize = 8;

struct Tile {
    part: Part,
    in_draft: Range<usize>,
    /// Where it starts, with its guard, from the first tile's start.
    place: usize,
}

pub fn write(file: &OutputFile, draft: &OutputFile, page: &WrittenPage, control: &Control) -> Result<()> {
    let mut tiles = Vec::from_iter(page.blocks().map(|(part, in_draft)| Tile { part, in_draft, place: 0 }));
    tiles.sort_by_key(|tile| Reverse(tile.part.level));
    let mut length = 0;
    for tile in &mut tiles {
        tile.place = length;
        length += tile.in_draft.len() + 2 * GUARD;
    }
    // The length of the head does not depend on the offsets in it.
    let big = page.big || head(page, &tiles, 0, false).len() + length >= 1 << 32;
    let start = head(page, &tiles, 0, big).len();
    file.write(0, &head(page, &tiles, start, big))?;
    tiles.par_chunks(TILES_IN_A_WRITE).try_for_each_init(Vec::new, |bytes, tiles| {
        control.check()?;
        bytes.clear();
        for Tile { in_draft, .. } in tiles {
            bytes.extend((in_draft.len() as u32).to_le_bytes());
            let at = bytes.len();
            bytes.resize(at + in_draft.len(), 0);
            system::read_at(&draft.handle, &mut bytes[at..], in_draft.start as u64)?;
            bytes.extend_from_within(bytes.len() - GUARD..);
        }
        file.write(start + tiles[0].place, bytes)
    })
}

/// All that comes before the tiles, if those begin at `start`.
fn head(page: &WrittenPage, tiles: &[Tile], start: usize, big: bool) -> Vec<u8> {
    let masks = if page.mask.is_some() { "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" } else { "" };
    let note = format!(
        "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
         BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n {masks}"
    );
    let note = format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{note}", note.len());
    let after_note = if big { 16 } else { 8 } + note.len();
    let directories = |table: &mut dyn FnMut(TagValue) -> TagValue| {
        let (mut packer, mut first) = (Packer::new(ByteOrder::NATIVE, big, after_note), None);
        for part in page.parts() {
            let own = || tiles.iter().filter(move |tile| tile.part == part);
            let offsets = table(TagValue::offsets(own().map(|tile| start + tile.place + GUARD), big));
            let lengths = table(TagValue::offsets(own().map(|tile| tile.in_draft.len()), big));
            first.get_or_insert(packer.push(&page.tags(part, offsets, lengths)));
        }
        [packer.header(first.unwrap_or_default()), note.clone().into(), packer.into_bytes()].concat()
    };
    // The tables follow all the directories, so that a reader gets those in its first request.
    let width = if big { 8 } else { 4 };
    let with_tables_at = |at: usize| {
        let mut tables = Vec::new();
        let mut head = directories(&mut |table| {
            if table.bytes.len() == width {
                return table;
            }
            tables.extend(&table.bytes);
            TagValue::offsets_in_file(at + tables.len() - table.bytes.len(), table.bytes.len() / width, big)
        });
        head.resize(head.len().next_multiple_of(2), 0);
        (head, tables)
    };
    let (head, tables) = with_tables_at(with_tables_at(0).0.len());
    [head, tables].concat()
}
