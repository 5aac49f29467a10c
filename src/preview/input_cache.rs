//! The input of the step in hand, kept so that its slider does not pay for the steps before it.
//!
//! It is kept as the floats that would have passed between two kernels, so nothing is rounded, and
//! the preview is still the export.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::merge::merged;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::plan::Pipeline;
use crate::raster::{Pixels, Rows, Shape, Source};

/// Small, so that a narrow halo round the view adds little.
const CELL: Size = Size::new(64, 64);
/// It holds a 4K view, with room for that view's overview and draft.
const BUDGET: usize = 144 << 20;

/// The steps ahead of the one in hand, on one level of the source.
#[derive(PartialEq)]
pub(super) struct Upstream {
    pub source_level: u32,
    pub pipeline: Pipeline,
}

/// Parts of one upstream's output.
pub(super) struct Cells {
    upstream: Arc<Upstream>,
    cells: HashMap<Rect, Pixels>,
}

#[derive(Default)]
pub(super) struct InputCache {
    /// The most recently used comes last.
    entries: Vec<Cells>,
}

impl InputCache {
    /// What must still be rendered for `region`, or `None` if that is too large to keep.
    pub fn missing(&self, upstream: &Upstream, region: Rect) -> Option<Vec<Rect>> {
        let shape = upstream.pipeline.output();
        let area = whole_cells(region, shape);
        let kept = self.entries.iter().find(|entry| *entry.upstream == *upstream);
        let is_missing = |cell: &Rect| kept.is_none_or(|kept| !kept.cells.contains_key(cell));
        (area.area() * shape.layout.bytes() <= BUDGET).then(|| merged(area.tiles(CELL).filter(is_missing)))
    }

    /// A source for `region`, whose `missing` parts `render` makes.
    pub fn fill(
        &mut self,
        upstream: &Arc<Upstream>,
        region: Rect,
        missing: &[Rect],
        render: impl Fn(Rect) -> Result<Pixels>,
    ) -> Result<&Cells> {
        let entry = match self.entries.iter().position(|entry| entry.upstream == *upstream) {
            Some(index) => self.entries.remove(index),
            None => Cells { upstream: upstream.clone(), cells: HashMap::new() },
        };
        self.entries.push(entry);
        let shape = upstream.pipeline.output();
        self.make_room(
            missing.iter().map(|rect| rect.area() * shape.layout.bytes()).sum(),
            whole_cells(region, shape),
        );
        let entry = self.entries.last_mut().expect("it was just added");
        for &rect in missing {
            let rendered = render(rect)?;
            let rows = Rows::over(&rendered.bytes, rect);
            entry.cells.par_extend(rect.tiles(CELL).collect::<Vec<_>>().into_par_iter().map(|cell| {
                let mut pixels = Pixels::zeroed(Shape { size: cell.size(), ..shape });
                rows.paste_into(&mut pixels.bytes, cell);
                (cell, pixels)
            }));
        }
        Ok(entry)
    }

    /// Gives up the other entries, the oldest first, and then the newest one's cells outside `wanted`.
    fn make_room(&mut self, added: usize, wanted: Rect) {
        /// A few, as the view, its draft and the overview each have one.
        const MOST_ENTRIES: usize = 8;
        let is_full = |entries: &[Cells]| added + entries.iter().map(Cells::bytes).sum::<usize>() > BUDGET;
        while self.entries.len() > MOST_ENTRIES || (self.entries.len() > 1 && is_full(&self.entries)) {
            self.entries.remove(0);
        }
        if is_full(&self.entries) {
            self.entries[0].cells.retain(|cell, _| cell.intersection(wanted).area() > 0);
        }
    }
}

fn whole_cells(region: Rect, shape: Shape) -> Rect {
    region.aligned_to(CELL).intersection(shape.size.rect())
}

impl Cells {
    fn bytes(&self) -> usize {
        self.cells.values().map(|pixels| pixels.shape.bytes()).sum()
    }
}

impl Source for Cells {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        for cell in whole_cells(rect, self.upstream.pipeline.output()).tiles(CELL) {
            Rows::over(&self.cells[&cell].bytes, cell).paste_into(out, rect);
        }
        Ok(())
    }
}
