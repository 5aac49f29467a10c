//! Joins the cells that a cache lacks into few rectangles, since each rectangle pays for its halo.

use crate::base::geometry::Rect;

/// Joins tiles that come in reading order: first along rows, then runs that lie one above another.
pub(super) fn merged(tiles: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let mut runs: Vec<Rect> = Vec::new();
    for tile in tiles {
        match runs.last_mut().filter(|run| (run.right(), run.y) == (tile.x, tile.y)) {
            Some(run) => run.width += tile.width,
            None => runs.push(tile),
        }
    }
    let mut blocks: Vec<Rect> = Vec::new();
    for run in runs {
        match blocks.iter_mut().find(|block| block.columns() == run.columns() && block.bottom() == run.y) {
            Some(block) => block.height += run.height,
            None => blocks.push(run),
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::Size;

    #[test]
    fn what_a_diagonal_pan_uncovers_is_two_rectangles() {
        let uncovered = |tile: &Rect| tile.x >= 768 || tile.y >= 512;
        let blocks = merged(Rect::new(0, 0, 1000, 700).tiles(Size::new(256, 256)).filter(uncovered));
        assert_eq!(blocks, [Rect::new(768, 0, 232, 512), Rect::new(0, 512, 1000, 188)]);
    }
}
