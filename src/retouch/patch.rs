//! The pixels that a repair changes in one small cell of the picture, and no others.

use std::sync::Arc;

use super::area::{ALPHA, Pixel};
use super::shelf::{Shelf, Shelved};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::raster::{Layout, RowsMut, Sample, with_sample};

/// Pixels side by side: a column and a row within the cell, and how many there are.
type Run = [u16; 3];

/// Its bytes are the number of runs, the runs, and then their pixels as the picture stores them.
#[derive(Default)]
pub(super) struct Patch {
    cell: Rect,
    /// `None` if it changes nothing.
    bytes: Option<Shelved>,
}

impl Patch {
    /// Asks `new_pixel` about each column and row of `cell`, in reading order.
    pub fn new(
        cell: Rect,
        layout: Layout,
        shelf: &Arc<Shelf>,
        mut new_pixel: impl FnMut(usize, usize) -> Option<Pixel>,
    ) -> Result<Self> {
        let (mut runs, mut samples) = (Vec::<Run>::new(), Vec::new());
        for (row, y) in (0..).zip(cell.rows()) {
            for (column, x) in (0..).zip(cell.columns()) {
                let Some(pixel) = new_pixel(x, y) else { continue };
                match runs.last_mut() {
                    Some([left, top, length]) if *top == row && *left + *length == column => *length += 1,
                    _ => runs.push([column, row, 1]),
                }
                samples.extend_from_slice(&pixel[..layout.colours]);
                samples.extend(layout.alpha.then_some(pixel[ALPHA]));
            }
        }
        if runs.is_empty() {
            return Ok(Self::default());
        }
        let mut bytes = runs.len().to_ne_bytes().to_vec();
        bytes.extend_from_slice(bytemuck::cast_slice(&runs));
        with_sample!(layout.depth, S => {
            let stored: Vec<S> = samples.into_iter().map(S::from_unit).collect();
            bytes.extend_from_slice(bytemuck::cast_slice(&stored));
        });
        Ok(Self { cell, bytes: Some(shelf.put(bytes)?) })
    }

    /// `target` has the layout that the patch was made for.
    pub fn lay_on(&self, target: &mut RowsMut) -> Result<()> {
        let Some(shelved) = &self.bytes else { return Ok(()) };
        let (bytes, rect) = (shelved.bytes()?, target.rect);
        let pixel = target.rows[0].len() / rect.width;
        let (count, rest) = bytes.split_at(size_of::<usize>());
        let (runs, mut pixels) =
            rest.split_at(bytemuck::pod_read_unaligned::<usize>(count) * size_of::<Run>());
        for run in runs.chunks_exact(size_of::<Run>()) {
            let [column, row, length] = bytemuck::pod_read_unaligned::<Run>(run).map(usize::from);
            let place = Rect::new(self.cell.x + column, self.cell.y + row, length, 1);
            let part = place.intersection(rect);
            if part.area() > 0 {
                let new = &pixels[(part.x - place.x) * pixel..][..part.width * pixel];
                target.rows[part.y - rect.y][(part.x - rect.x) * pixel..][..new.len()].copy_from_slice(new);
            }
            pixels = &pixels[length * pixel..];
        }
        Ok(())
    }
}
