//! A step's spots in order: which patches a rectangle needs, and which of them can be made at once.

use std::sync::Arc;

use super::repair::{Repair, Spot};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::graph::{Effort, PastePart, Patches};
use crate::raster::{RowsMut, Source};
use crate::retouch::area::Area;
use crate::retouch::view::{Subject, View};
use crate::retouch::workers::for_each;

/// About what a thread holds while it works on a spot of any size.
const THREAD_BYTES: usize = 2 << 20;

pub(in crate::retouch) struct Healing {
    subject: Arc<Subject>,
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
    pub fn new(subject: Arc<Subject>, repairs: Vec<Arc<Repair>>) -> Self {
        Self { subject, bounds: repairs.iter().map(|repair| repair.outline.bounds).collect(), repairs }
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
    fn read_before(&self, view: View, index: usize, rect: Rect, effort: Effort) -> Result<Area> {
        effort.control.check()?;
        let mut pixels = view.stored(rect)?;
        self.lay_first(index, &mut RowsMut::over(&mut pixels.bytes, rect))?;
        Ok(Area::new(&pixels, rect))
    }

    /// All that `rect` lacks, in the order of the spots. A spot needs the earlier ones that it reads.
    fn work_for(&self, view: View, rect: Rect, effort: Effort) -> Result<Vec<Work>> {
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
                repair.find_offset(view, effort.control)?;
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
    fn make_on_all_threads(&self, view: View, rect: Rect, effort: Effort) -> Result<()> {
        let spots = self.spots_on(rect, self.repairs.len()).map(|(index, _)| &self.repairs[index]);
        let searching: Vec<_> = spots.filter(|repair| !repair.has_offset()).collect();
        for_each(&searching, THREAD_BYTES, effort, |repair| repair.find_offset(view, effort.control))?;
        for wave in self.waves(self.work_for(view, rect, effort)?) {
            for_each(&wave, THREAD_BYTES, effort, |&Work { index, .. }| {
                self.repairs[index].measure(|rect| self.read_before(view, index, rect, effort))
            })?;
            let cells: Vec<_> =
                wave.iter().flat_map(|work| work.cells.iter().map(|&cell| (work.index, cell))).collect();
            for_each(&cells, THREAD_BYTES, effort, |&(index, cell)| {
                self.repairs[index].make(cell, view, |rect| self.read_before(view, index, rect, effort))
            })?;
        }
        Ok(())
    }

    /// For one of several lanes, which take turns at each spot. None waits for anything while it has a turn.
    fn make_in_turn(&self, view: View, rect: Rect, effort: Effort) -> Result<()> {
        for (index, _) in self.spots_on(rect, self.repairs.len()) {
            let _turn = self.repairs[index].turn.lock();
            self.repairs[index].find_offset(view, effort.control)?;
        }
        for Work { index, cells, .. } in self.work_for(view, rect, effort)? {
            let (repair, read) = (&self.repairs[index], |rect| self.read_before(view, index, rect, effort));
            let _turn = repair.turn.lock();
            repair.measure(read)?;
            for cell in cells.into_iter().filter(|&cell| !repair.has_cell(cell)) {
                repair.make(cell, view, read)?;
            }
        }
        Ok(())
    }
}

/// How far across and down from any pixel of these spots all lies that is read for it, in a picture of
/// this size. A spot reads round itself and its source, and through the earlier spots that lie there.
pub(crate) fn halo_of(spots: &[Spot], size: Size) -> Size {
    // For each spot so far: its bounds, and the rectangle round all that is read for it.
    let mut earlier: Vec<(Rect, Rect)> = Vec::new();
    let mut halo = Size::default();
    for repair in spots
        .iter()
        .map(|spot| Repair::new(spot.clone(), size))
        .filter(|repair| repair.outline.bounds.area() > 0)
    {
        let (bounds, reads) = (repair.outline.bounds, repair.may_read());
        let met =
            earlier.iter().filter(|(other, _)| reads.iter().any(|read| read.intersection(*other).area() > 0));
        let all = met.fold(reads[0].union(reads[1]), |all, (_, theirs)| all.union(*theirs));
        halo.width = halo.width.max(all.right() - bounds.x).max(bounds.right() - all.x);
        halo.height = halo.height.max(all.bottom() - bounds.y).max(bounds.bottom() - all.y);
        earlier.push((bounds, all));
    }
    halo
}

impl Patches for Healing {
    fn prepare(&self, rect: Rect, input: Option<&dyn Source>, effort: Effort) -> Result<()> {
        let (view, untracked) = (self.subject.view(input), Effort { share: 0.0, ..effort });
        match input {
            Some(_) => self.make_in_turn(view, rect, untracked)?,
            None => self.make_on_all_threads(view, rect, untracked)?,
        }
        effort.control.advance(effort.share);
        Ok(())
    }

    fn lay_on(&self, rows: &mut RowsMut) -> Result<()> {
        self.lay_first(self.repairs.len(), rows)
    }
}
