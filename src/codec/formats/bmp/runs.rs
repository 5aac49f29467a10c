//! Run-length bitmaps. Their rows come from the bottom up, so they are decoded into a store.

use std::io::Read;

use crate::base::error::Result;
use crate::codec::errors::damaged;
use crate::codec::formats::uncompressed::RowLayout;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::input_file::InputFile;
use crate::codec::samples::encoding::Encoding;
use crate::raster::{Depth, Layout, Shape, Sink, Store};
use crate::system::Workspace;

/// The palette indices. Pixels that the file skips have index 0.
pub fn decode(file: &InputFile, rows: RowLayout, workspace: &Workspace) -> Result<Store> {
    let size = rows.size;
    let encoding = Encoding::unsigned(rows.pixel_bits, ByteOrder::Little);
    let store = Store::new(Shape { size, layout: Layout::new(Depth::U8, 1) }, &workspace.share(2))?;
    let mut input = file.cursor_from(rows.offset);
    let mut row = vec![0; size.width];
    let mut stored = [0; 256];
    let mut x = 0;
    let mut y = 0;
    while y < size.height {
        let (count, rows_ended) = match (input.byte()?, input.byte()?) {
            (0, 0) => (0, Some((0, 1))),
            (0, 1) => (0, Some((0, size.height))),
            (0, 2) => (0, Some((x + usize::from(input.byte()?), usize::from(input.byte()?)))),
            (0, count) => {
                input.read_exact(&mut stored[..(usize::from(count) * encoding.bits).div_ceil(16) * 2])?;
                (count.into(), None)
            }
            (count, value) => {
                stored[..count.into()].fill(value);
                (count.into(), None)
            }
        };
        // Some writers code the padding of each row too.
        if x + count > size.width + 8 {
            return Err(damaged("a run is longer than its row"));
        }
        encoding.unpack(&stored, 0, &mut row[x.min(size.width)..(x + count).min(size.width)]);
        x += count;
        let last_pixel = (x >= size.width && y + 1 == size.height).then_some((0, 1));
        if let Some((next_x, down)) = rows_ended.or(last_pixel) {
            if down > 0 {
                workspace.control.check()?;
                store.write(if rows.bottom_up { size.height - 1 - y } else { y }, &mut row)?;
                row.fill(0);
            }
            x = next_x;
            y += down;
        }
    }
    Ok(store)
}
