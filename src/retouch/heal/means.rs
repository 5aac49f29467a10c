//! A coarse copy of part of a picture, made in little memory however large that part is.

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::retouch::area::{ALPHA, Area, Pixel, add_weighted, lightness};

/// How much is read at a time.
const PIECE: Size = Size::new(256, 128);

/// What the pixels of a square have on average.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    /// Its alpha is the share of the square that has pixels.
    pub colour: Pixel,
    /// The step in lightness from one pixel to the next, which tells sand from sky.
    pub roughness: f32,
}

/// Squares of one size, side by side. They may lie beyond the picture.
#[derive(Clone, Copy)]
pub(super) struct Squares {
    /// The first square's first pixel.
    pub corner: [isize; 2],
    pub side: usize,
    pub count: Size,
}

impl Squares {
    pub fn centre(self, index: usize) -> [f64; 2] {
        let place = [index % self.count.width, index / self.count.width];
        [0, 1].map(|axis| self.corner[axis] as f64 + (place[axis] as f64 + 0.5) * self.side as f64)
    }

    /// The pixels that they cover in a picture of this size.
    pub fn pixels(self, size: Size) -> Rect {
        let span = |first: isize, count: usize| {
            first.max(0) as usize..(first + (count * self.side) as isize).max(0) as usize
        };
        Rect::spanning(span(self.corner[0], self.count.width), span(self.corner[1], self.count.height))
            .intersection(size.rect())
    }

    /// The mean of each, in reading order, in the picture of this size that `read` gives.
    pub fn means(self, size: Size, read: impl Fn(Rect) -> Result<Area>) -> Result<Vec<Mean>> {
        let mut means = vec![Mean::default(); self.count.area()];
        let covered = self.pixels(size);
        if covered.area() > 0 {
            for piece in covered.tiles(PIECE) {
                self.add(&read(piece)?, &mut means);
            }
        }
        for mean in means.iter_mut().filter(|mean| mean.colour[ALPHA] > 0.0) {
            let weight = mean.colour[ALPHA];
            *mean = Mean { colour: mean.colour.map(|sum| sum / weight), roughness: mean.roughness / weight };
            mean.colour[ALPHA] = weight / (self.side * self.side) as f32;
        }
        Ok(means)
    }

    fn add(self, area: &Area, sums: &mut [Mean]) {
        let [left, top] = [area.rect.x as isize - self.corner[0], area.rect.y as isize - self.corner[1]]
            .map(|at| at as usize);
        for (y, row) in (top..).zip(area.pixels.chunks_exact(area.rect.width)) {
            let (first, rest) = row.split_at((self.side - left % self.side).min(row.len()));
            let runs = std::iter::once(first).chain(rest.chunks(self.side));
            let mut before = row[0];
            for (sum, run) in sums[y / self.side * self.count.width + left / self.side..].iter_mut().zip(runs)
            {
                let mut own = Mean::default();
                for &pixel in run {
                    let [red, green, blue, alpha] = pixel;
                    add_weighted(&mut own.colour, [red, green, blue, 1.0], alpha);
                    own.roughness += alpha * before[ALPHA] * (lightness(pixel) - lightness(before)).abs();
                    before = pixel;
                }
                add_weighted(&mut sum.colour, own.colour, 1.0);
                sum.roughness += own.roughness;
            }
        }
    }
}
