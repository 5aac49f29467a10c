//! A step's spots in order: which patches a rectangle needs, and which of them can be made at once.

use std::sync::Arc;

use super::repair::Repair;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::graph::{Effort, PastePart, Patches};
use crate::raster::RowsMut;
use crate::retouch::area::Area;
use crate::retouch::view::View;
use crate::retouch::workers::for_each;

/// About what a thread holds while it works on a spot of any size.
const THREAD_BYTES: usize = 2 << 20;

pub(in crate::retouch) struct Healing {
    view: Arc<View>,
    repairs: Vec<Arc<Repair>>,
    /// Of each, side by side, as they are searched often.
    bounds: Vec<Rect>,
}

/// The cells that one spot must still make.
struct Work {
    index: usize,
    cells: Vec<Rect>,
    reads: [Rect; 2],
}

impl Healing {
    pub fn new(view: Arc<View>, repairs: Vec<Arc<Repair>>) -> Self {
        Self { view, bounds: repairs.iter().map(|repair| repair.outline.bounds).collect(), repairs }
    }

    pub fn parts(&self) -> Arc<[PastePart]> {
        self.repairs.iter().map(|repair| PastePart { id: repair.id, bounds: repair.outline.bounds }).collect()
    }

    /// Those of the first `count` spots that overlap `rect`, each with the overlap.
    fn spots_on(&self, rect: Rect, count: usize) -> impl Iterator<Item = (usize, Rect)> {
        let overlaps = self.bounds[..count].iter().map(move |bounds| bounds.intersection(rect));
        overlaps.enumerate().filter(|(_, overlap)| overlap.area() > 0)
    }

    fn lay_first(&self, count: usize, target: &mut RowsMut) -> Result<()> {
        self.spots_on(target.rect, count).try_for_each(|(index, _)| self.repairs[index].lay_on(target))
    }

    /// The picture as the spots ahead of this one leave it.
    fn read_before(&self, index: usize, rect: Rect, effort: Effort) -> Result<Area> {
        effort.control.check()?;
        let mut pixels = self.view.stored(rect)?;
        self.lay_first(index, &mut RowsMut::over(&mut pixels.bytes, rect))?;
        Ok(Area::new(&pixels, rect))
    }

    /// All that `rect` lacks, in the order of the spots. A spot needs the earlier ones that it reads.
    fn work_for(&self, rect: Rect, effort: Effort) -> Result<Vec<Work>> {
        let mut wanted = vec![None; self.repairs.len()];
        let want = |wanted: &mut [Option<Rect>], rect: Rect, count: usize| {
            for (index, overlap) in self.spots_on(rect, count) {
                wanted[index] = Some(wanted[index].map_or(overlap, |other| other.union(overlap)));
            }
        };
        want(&mut wanted, rect, self.repairs.len());
        let mut work = Vec::new();
        for (index, repair) in self.repairs.iter().enumerate().rev() {
            let cells = wanted[index].map(|rect| repair.missing_cells(rect)).unwrap_or_default();
            if !cells.is_empty() {
                repair.find_offset(&self.view, effort.control)?;
                let reads = repair.reads(&cells);
                for rect in reads {
                    want(&mut wanted, rect, index);
                }
                work.push(Work { index, cells, reads });
            }
        }
        work.reverse();
        Ok(work)
    }

    /// Groups the work so that each group reads only what the groups before it make.
    fn waves(&self, work: Vec<Work>) -> Vec<Vec<Work>> {
        let mut waves: Vec<Vec<Work>> = Vec::new();
        // For each spot, how many waves must be over before it can be read.
        let mut ready_after = vec![0; self.repairs.len()];
        for work in work {
            let read = work.reads.iter().flat_map(|&rect| self.spots_on(rect, work.index));
            let wave = read.map(|(earlier, _)| ready_after[earlier]).max().unwrap_or(0);
            ready_after[work.index] = wave + 1;
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(work);
        }
        waves
    }
}

impl Patches for Healing {
    fn prepare(&self, rect: Rect, effort: Effort) -> Result<()> {
        let untracked = Effort { share: 0.0, ..effort };
        let spots = self.spots_on(rect, self.repairs.len()).map(|(index, _)| &self.repairs[index]);
        let searching: Vec<_> = spots.filter(|repair| !repair.has_offset()).collect();
        for_each(&searching, THREAD_BYTES, untracked, |repair| {
            repair.find_offset(&self.view, effort.control)
        })?;
        for wave in self.waves(self.work_for(rect, effort)?) {
            for_each(&wave, THREAD_BYTES, untracked, |&Work { index, .. }| {
                self.repairs[index].measure(|rect| self.read_before(index, rect, effort))
            })?;
            let cells: Vec<_> =
                wave.iter().flat_map(|work| work.cells.iter().map(|&cell| (work.index, cell))).collect();
            for_each(&cells, THREAD_BYTES, untracked, |&(index, cell)| {
                self.repairs[index].make(cell, &self.view, |rect| self.read_before(index, rect, effort))
            })?;
        }
        effort.control.advance(effort.share);
        Ok(())
    }

    fn lay_on(&self, rows: &mut RowsMut) -> Result<()> {
        self.lay_first(self.repairs.len(), rows)
    }
}
