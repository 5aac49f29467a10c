//! A rectangle of pixels as a list of rows, wherever each row happens to be held. Tiles are cut
//! from bands this way without copying, and threads can fill neighbouring tiles at once.

use bytemuck::Pod;

use crate::base::geometry::{Rect, Size};

#[derive(Clone)]
pub(crate) struct Rows<'a> {
    pub rect: Rect,
    pub rows: Vec<&'a [u8]>,
}

impl<'a> Rows<'a> {
    /// Over `bytes` that hold exactly the pixels of `rect`.
    pub fn over(bytes: &'a [u8], rect: Rect) -> Self {
        Self { rect, rows: bytes.chunks_exact(bytes.len() / rect.height).collect() }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.rows[0].len() / self.rect.width
    }

    /// The part in `rect`, which lies inside.
    pub fn cut(&self, rect: Rect) -> Self {
        let pixel = self.pixel_bytes();
        let rows = &self.rows[rect.y - self.rect.y..][..rect.height];
        Self {
            rect,
            rows: rows
                .iter()
                .map(|row| &row[(rect.x - self.rect.x) * pixel..][..rect.width * pixel])
                .collect(),
        }
    }

    /// Row `y` of the picture, or the nearest that is here.
    #[inline(always)]
    pub fn nearest<S: Pod>(&self, y: isize) -> &'a [S] {
        bytemuck::cast_slice(
            self.rows[(y - self.rect.y as isize).clamp(0, self.rect.height as isize - 1) as usize],
        )
    }

    /// Copies the part that lies in `rect` to its place in `bytes`, which hold the pixels of `rect`.
    pub fn paste_into(&self, bytes: &mut [u8], rect: Rect) {
        let (part, pixel) = (self.rect.intersection(rect), self.pixel_bytes());
        for y in part.rows() {
            let row = &self.rows[y - self.rect.y][(part.x - self.rect.x) * pixel..][..part.width * pixel];
            bytes[((y - rect.y) * rect.width + part.x - rect.x) * pixel..][..row.len()].copy_from_slice(row);
        }
    }

    /// Packs the rows into the front of `bytes`, and returns how many bytes that took.
    pub fn copy_to(&self, bytes: &mut [u8]) -> usize {
        let length = self.rows[0].len();
        for (row, out) in self.rows.iter().zip(bytes.chunks_exact_mut(length)) {
            out.copy_from_slice(row);
        }
        length * self.rows.len()
    }
}

pub(crate) struct RowsMut<'a> {
    pub rect: Rect,
    pub rows: Vec<&'a mut [u8]>,
}

impl<'a> RowsMut<'a> {
    /// Over `bytes` that hold exactly the pixels of `rect`.
    pub fn over(bytes: &'a mut [u8], rect: Rect) -> Self {
        let length = bytes.len() / rect.height;
        Self { rect, rows: bytes.chunks_exact_mut(length).collect() }
    }

    /// Each row's number in the picture, and its samples.
    pub fn numbered<S: Pod>(&mut self) -> impl Iterator<Item = (isize, &mut [S])> {
        (self.rect.y as isize..).zip(self.rows.iter_mut().map(|row| bytemuck::cast_slice_mut(row)))
    }

    pub fn into_tiles(self, tile: Size) -> Vec<Self> {
        let tile_bytes = self.rows[0].len() / self.rect.width * tile.width;
        let across = self.rect.width.div_ceil(tile.width);
        let mut tiles: Vec<Self> =
            self.rect.tiles(tile).map(|rect| Self { rect, rows: Vec::with_capacity(rect.height) }).collect();
        for (y, row) in self.rows.into_iter().enumerate() {
            for (tile, piece) in tiles[y / tile.height * across..].iter_mut().zip(row.chunks_mut(tile_bytes))
            {
                tile.rows.push(piece);
            }
        }
        tiles
    }

    /// Fills the rows from the front of `bytes`.
    pub fn copy_from(&mut self, bytes: &[u8]) {
        let length = self.rows[0].len();
        for (out, row) in self.rows.iter_mut().zip(bytes.chunks_exact(length)) {
            out.copy_from_slice(row);
        }
    }
}
