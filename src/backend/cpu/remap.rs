//! The twin of `remap.cl`.

use crate::graph::Remap;
use crate::raster::{Rows, RowsMut};

/// A turn reads this many rows at a time, so that their cache lines serve the next output row too.
const BLOCK: usize = 64;

pub(super) fn run(remap: Remap, input: &Rows, output: &mut RowsMut) {
    match input.pixel_bytes() {
        1 => pixels_of::<1>(remap, input, output),
        2 => pixels_of::<2>(remap, input, output),
        3 => pixels_of::<3>(remap, input, output),
        4 => pixels_of::<4>(remap, input, output),
        6 => pixels_of::<6>(remap, input, output),
        8 => pixels_of::<8>(remap, input, output),
        12 => pixels_of::<12>(remap, input, output),
        _ => pixels_of::<16>(remap, input, output),
    }
}

/// `input` holds just the pixels of `output`, so only their order is in question.
fn pixels_of<const BYTES: usize>(remap: Remap, input: &Rows, output: &mut RowsMut) {
    let mut rows: Vec<&[[u8; BYTES]]> = input.rows.iter().map(|row| row.as_chunks().0).collect();
    if remap.across[1] + remap.down[1] < 0 {
        rows.reverse();
    }
    let backwards = remap.across[0] + remap.down[0] < 0;
    if !remap.transposes() {
        for (row, out) in rows.iter().zip(&mut output.rows) {
            if backwards {
                for (out, pixel) in out.as_chunks_mut().0.iter_mut().zip(row.iter().rev()) {
                    *out = *pixel;
                }
            } else {
                out.copy_from_slice(row.as_flattened());
            }
        }
        return;
    }
    for (block, rows) in rows.chunks(BLOCK).enumerate() {
        for (y, out) in output.rows.iter_mut().enumerate() {
            let column = if backwards { input.rect.width - 1 - y } else { y };
            for (out, row) in out.as_chunks_mut().0[block * BLOCK..].iter_mut().zip(rows) {
                *out = row[column];
            }
        }
    }
}
