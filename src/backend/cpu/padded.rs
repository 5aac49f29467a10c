//! Repeats the edge pixels sideways, so that the loops over a row need no test for the edge.

use std::ops::Range;

use crate::base::geometry::Rect;
use crate::raster::{Buffer, Rows};

/// `input` with each row running over all of `columns`, copied only if that goes past the picture.
pub(super) fn padded<'a>(input: Rows<'a>, columns: Range<isize>, spare: &'a mut Buffer) -> Rows<'a> {
    let Rect { x, width, .. } = input.rect;
    if columns == (x as isize..(x + width) as isize) {
        return input;
    }
    let pixel = input.pixel_bytes();
    let before = (x as isize - columns.start).clamp(0, columns.len() as isize) as usize;
    let inside = width.min(columns.len() - before);
    let bytes = spare.reuse(columns.len() * pixel * input.rect.height);
    for (row, out) in input.rows.iter().zip(bytes.chunks_exact_mut(columns.len() * pixel)) {
        let (left, rest) = out.split_at_mut(before * pixel);
        let (middle, right) = rest.split_at_mut(inside * pixel);
        left.chunks_exact_mut(pixel).for_each(|out| out.copy_from_slice(&row[..pixel]));
        middle.copy_from_slice(&row[..inside * pixel]);
        right.chunks_exact_mut(pixel).for_each(|out| out.copy_from_slice(&row[row.len() - pixel..]));
    }
    Rows::over(bytes, Rect { width: columns.len(), ..input.rect })
}
