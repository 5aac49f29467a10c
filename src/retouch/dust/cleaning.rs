//! One search for dust on one subject: its cells, and their patches.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::dips;
use super::fill::Filler;
use super::in_infrared::Calibration;
use super::in_picture::{self, Tones};
use super::plane::{Plane, around};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::identity::new_id;
use crate::graph::{Effort, Patches};
use crate::raster::{Depth, Layout, RowsMut, Source};
use crate::retouch::area::{ALPHA, Area};
use crate::retouch::patch::Patch;
use crate::retouch::view::Subject;
use crate::retouch::workers::for_each;

const CELL: Size = Size::new(384, 384);
/// About what a thread holds for each pixel of a cell and its margin.
const BYTES_FOR_A_PIXEL: usize = 64;
/// A speck's mark is an outline at this distance from it.
const MARK_DISTANCE: usize = 6;

/// What dust is recognised by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// The infrared, if there is one and the film lets it through.
    Best,
    Infrared,
    Picture,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DustSearch {
    pub evidence: Evidence,
    /// From 0 to 1.
    pub strength: f32,
    /// The width of the largest speck, in the subject's pixels.
    pub size: usize,
    pub is_linear: bool,
    /// Whether dust is light in this picture, as it is once a negative has been turned.
    pub is_light: bool,
    /// Whether the patches only mark the specks. They are then for a mask: one channel of floats.
    pub only_marks: bool,
}

pub(in crate::retouch) struct Cleaning {
    pub search: DustSearch,
    pub id: u64,
    subject: Arc<Subject>,
    /// `None` if the infrared is not used.
    calibration: OnceLock<Option<Calibration>>,
    patches: RwLock<HashMap<Rect, Patch>>,
}

impl Cleaning {
    pub fn new(subject: Arc<Subject>, search: DustSearch) -> Self {
        Self { search, id: new_id(), subject, calibration: OnceLock::new(), patches: RwLock::default() }
    }

    /// Infrared cannot mistake the picture for dust, so it may look for twice the size.
    fn radius(&self, by_infrared: bool) -> usize {
        self.search.size / if by_infrared { 1 } else { 2 } + 1
    }

    fn calibrate(&self) -> Result<Option<&Calibration>> {
        if self.calibration.get().is_none() {
            let evidence = self.search.evidence;
            let infrared = self.subject.infrared.as_deref().filter(|_| evidence != Evidence::Picture);
            let measured = infrared
                .map(|infrared| Calibration::measure(self.subject.view(None), infrared, self.radius(true)))
                .transpose()?;
            self.calibration.get_or_init(|| {
                measured.filter(|measured| measured.is_clear || evidence == Evidence::Infrared)
            });
        }
        Ok(self.calibration.wait().as_ref())
    }

    fn cells_on(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        self.subject.clip(rect.aligned_to(CELL)).tiles(CELL)
    }

    fn make(&self, cell: Rect, calibration: Option<&Calibration>) -> Result<Patch> {
        let DustSearch { strength, is_linear, is_light, .. } = self.search;
        let radius = self.radius(calibration.is_some());
        let area = self.subject.view(None).area(self.subject.clip(cell.widened(dips::margin(radius))))?;
        let specks = match calibration.zip(self.subject.infrared.as_deref()) {
            Some((calibration, infrared)) => {
                calibration.specks(&area, infrared, self.subject.shape.size, radius, strength)?
            }
            None => in_picture::specks(&area, Tones { is_linear, is_reversed: is_light }, radius, strength),
        };
        if specks.is_empty() {
            Ok(Patch::default())
        } else if self.search.only_marks {
            self.mark(cell, &area, &specks)
        } else {
            self.fill(cell, &area, &specks, radius)
        }
    }

    fn mark(&self, cell: Rect, area: &Area, specks: &[Vec<usize>]) -> Result<Patch> {
        let mut dust = Plane::new(area.rect.size(), vec![0.0; area.pixels.len()]);
        for &index in specks.iter().flatten() {
            dust.values[index] = 1.0;
        }
        let blob = dust.dilated(MARK_DISTANCE).smoothed(12);
        Patch::new(cell, Layout::new(Depth::F32, 1), &self.subject.shelf, |x, y| {
            // The outline is where the blurred blob is at half its height.
            let mark = (1.6 - 7.0 * (blob.values[area.index(x, y)] - 0.5).abs()).min(1.0);
            (mark > 0.0).then_some([mark; 4])
        })
    }

    fn fill(&self, cell: Rect, area: &Area, specks: &[Vec<usize>], radius: usize) -> Result<Patch> {
        // A speck's soft edge is too faint to be found, but would show as a ring round its fill.
        let fringe = 1 + self.search.size / 20;
        let mut is_clean: Vec<bool> = area.pixels.iter().map(|pixel| pixel[ALPHA] > 0.0).collect();
        let is_in_cell = |index: &usize| {
            let (x, y) = (area.rect.x + index % area.rect.width, area.rect.y + index / area.rect.width);
            cell.columns().contains(&x) && cell.rows().contains(&y)
        };
        let mut widened: Vec<Vec<usize>> = Vec::new();
        for speck in specks {
            let near = speck.iter().flat_map(|&index| around(area.rect.size(), index, fringe));
            widened.push(
                near.filter(|&index| std::mem::take(&mut is_clean[index])).filter(is_in_cell).collect(),
            );
        }
        let filler = Filler { area, is_clean: &is_clean, reach: 2 * (radius + fringe) + 2 };
        let mut filled = vec![None; area.pixels.len()];
        for (index, pixel) in
            widened.iter().filter(|speck| !speck.is_empty()).flat_map(|speck| filler.fill(speck))
        {
            filled[index] = Some(pixel);
        }
        self.subject.view(None).patch(cell, |x, y| filled[area.index(x, y)])
    }
}

impl Patches for Cleaning {
    fn prepare(&self, rect: Rect, _: Option<&dyn Source>, effort: Effort) -> Result<()> {
        let calibration = self.calibrate()?;
        let missing: Vec<Rect> =
            self.cells_on(rect).filter(|cell| !self.patches.read().contains_key(cell)).collect();
        let side = CELL.width + 2 * dips::margin(self.radius(calibration.is_some()));
        for_each(&missing, side * side * BYTES_FOR_A_PIXEL, effort, |&cell| {
            let patch = self.make(cell, calibration)?;
            self.patches.write().insert(cell, patch);
            Ok(())
        })
    }

    fn lay_on(&self, rows: &mut RowsMut) -> Result<()> {
        let patches = self.patches.read();
        self.cells_on(rows.rect)
            .filter_map(|cell| patches.get(&cell))
            .try_for_each(|patch| patch.lay_on(rows))
    }
}
