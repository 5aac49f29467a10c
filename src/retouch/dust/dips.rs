//! Finds the narrow dips in a plane that stand out from the texture round them.

use super::plane::{Plane, around};
use crate::base::geometry::{Rect, Size};
use crate::retouch::area::quantile;

/// Texture is judged over this many blocks each way.
const BLOCKS_EACH_WAY: usize = 3;
/// A dip takes in its neighbours down to this share of the depth that it had to have.
const SHALLOWEST: f32 = 0.4;

/// What makes a dip stand out.
pub(super) struct Prominence {
    /// The texture's depth is that of the deepest dip in a typical block: the block at this quantile.
    pub typical: f32,
    /// How many times deeper than the texture it must be.
    pub factor: f32,
}

pub(super) struct Dips {
    pub plane: Plane,
    /// The plane with its dips filled, and how far it lies below that.
    pub ground: Plane,
    pub depth: Plane,
    rect: Rect,
    block: Size,
}

fn block_side(radius: usize) -> usize {
    radius.max(4) + 1
}

/// How much must be seen round a cell, for dips of up to this radius.
pub(super) fn margin(radius: usize) -> usize {
    (BLOCKS_EACH_WAY + 1) * block_side(radius) + radius
}

impl Dips {
    /// `plane` is that of `rect`.
    pub fn new(plane: Plane, rect: Rect, radius: usize) -> Self {
        let plane = plane.smoothed(1);
        let ground = plane.clone().closed(radius);
        let side = block_side(radius);
        Self { depth: ground.minus(&plane), plane, ground, rect, block: Size::new(side, side) }
    }

    /// The indices of each dip that stands out, and is deeper than `least_depth` says for its ground.
    pub fn find(&self, prominence: &Prominence, least_depth: impl Fn(f32) -> f32) -> Vec<Vec<usize>> {
        let deepest = self.deepest_in_blocks();
        let mut textures = vec![None; deepest.values.len()];
        let mut is_taken = vec![false; self.depth.values.len()];
        let mut dips = Vec::new();
        for (index, (&depth, &ground)) in self.depth.values.iter().zip(&self.ground.values).enumerate() {
            let least = least_depth(ground);
            if depth <= least || is_taken[index] {
                continue;
            }
            let block = self.block_of(index, deepest.size);
            let texture = *textures[block].get_or_insert_with(|| {
                let near = around(deepest.size, block, BLOCKS_EACH_WAY).map(|block| deepest.values[block]);
                quantile(near.collect(), prominence.typical)
            });
            let needed = least.max(prominence.factor * texture);
            if depth > needed {
                dips.push(self.flood(index, (SHALLOWEST * needed).max(1.2 * texture), &mut is_taken));
            }
        }
        dips
    }

    /// The blocks lie on the picture's own grid, so that neighbouring cells agree.
    fn deepest_in_blocks(&self) -> Plane {
        let (rect, whole) = (self.rect, self.rect.aligned_to(self.block));
        let deepest = rect.cells(self.block).map(|block| {
            let rows = block
                .rows()
                .map(|y| &self.depth.values[(y - rect.y) * rect.width + block.x - rect.x..][..block.width]);
            rows.flatten().fold(0.0, |deepest, &depth| if depth > deepest { depth } else { deepest })
        });
        Plane::new(Size::new(whole.width / self.block.width, whole.height / self.block.height), deepest)
    }

    fn block_of(&self, index: usize, blocks: Size) -> usize {
        let Rect { x, y, width, .. } = self.rect;
        let side = self.block.width;
        (y % side + index / width) / side * blocks.width + (x % side + index % width) / side
    }

    fn flood(&self, start: usize, shallowest: f32, is_taken: &mut [bool]) -> Vec<usize> {
        let mut dip = vec![start];
        is_taken[start] = true;
        let mut next = 0;
        while let Some(&index) = dip.get(next) {
            next += 1;
            for neighbour in around(self.depth.size, index, 1) {
                if !is_taken[neighbour] && self.depth.values[neighbour] > shallowest {
                    is_taken[neighbour] = true;
                    dip.push(neighbour);
                }
            }
        }
        dip
    }
}
