//! One spot, and the making of its patches.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};

use super::membrane::{self, Membrane};
use super::outline::Outline;
use super::search::{self, Offset, best_offset};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::identity::new_id;
use crate::graph::math::{blend, smoothstep};
use crate::raster::RowsMut;
use crate::retouch::area::{ALPHA, Area};
use crate::retouch::patch::Patch;
use crate::retouch::view::View;

/// A spot has a patch in each cell of this grid that it covers.
const CELL: Size = Size::new(128, 128);

/// A spot, in the pixels of a view.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spot {
    /// One, or those of a stroke.
    pub points: Vec<[f64; 2]>,
    pub radius: f64,
    /// The share of the radius over which it fades.
    pub feather: f64,
    /// The way to its source. It is whole, so that grain is copied as sharp as it is.
    pub offset: Option<[isize; 2]>,
    /// Whether the source is copied as it is.
    pub is_clone: bool,
}

/// See [`crate::retouch::Retoucher::find_source`].
pub(in crate::retouch) fn find_source(view: View, spot: &Spot, control: &Control) -> Result<Offset> {
    best_offset(view, &Outline::new(&spot.points, spot.radius, view.shape.size), spot.offset, control)
}

/// What has been worked out for a spot so far. Two threads may work out the same, and will agree.
pub(in crate::retouch) struct Repair {
    pub spot: Spot,
    pub(super) id: u64,
    pub(super) outline: Outline,
    size: Size,
    offset: OnceLock<Offset>,
    membrane: OnceLock<Membrane>,
    patches: RwLock<HashMap<Rect, Patch>>,
    /// Held by a lane that works on it, as the next lane mostly wants the same spot.
    pub(super) turn: Mutex<()>,
}

impl Repair {
    /// In a picture of this size.
    pub fn new(spot: Spot, size: Size) -> Arc<Self> {
        Arc::new(Self {
            id: new_id(),
            outline: Outline::new(&spot.points, spot.radius, size),
            size,
            offset: spot.offset.map_or_else(OnceLock::new, OnceLock::from),
            membrane: OnceLock::new(),
            patches: RwLock::default(),
            turn: Mutex::default(),
            spot,
        })
    }

    /// The search looks at the step's input. What earlier spots have healed is still to be seen
    /// there, so it keeps away from them.
    pub(super) fn find_offset(&self, view: View, control: &Control) -> Result<()> {
        if self.offset.get().is_none() {
            let found = best_offset(view, &self.outline, None, control)?;
            self.offset.get_or_init(|| found);
        }
        Ok(())
    }

    pub(super) fn has_offset(&self) -> bool {
        self.offset.get().is_some()
    }

    /// Its cells that overlap `rect`, which overlaps its bounds.
    fn cells_on(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        rect.aligned_to(CELL).intersection(self.outline.bounds).cells(CELL)
    }

    /// Those of them that still need a patch.
    pub(super) fn missing_cells(&self, rect: Rect) -> Vec<Rect> {
        let patches = self.patches.read();
        self.cells_on(rect)
            .filter(|cell| !patches.contains_key(cell) && self.outline.touches(*cell))
            .collect()
    }

    /// What is read to make these cells: round the spot, and round its source, which has been found.
    pub(super) fn reads(&self, cells: &[Rect]) -> [Rect; 2] {
        let target = match cells.iter().copied().reduce(Rect::union) {
            Some(cells) if !self.lacks_membrane() => cells,
            _ => membrane::footprint(&self.outline, self.size),
        };
        [target, self.source_of(target).0]
    }

    /// All that may be read for any of its cells, before its source has been looked for.
    pub(super) fn may_read(&self) -> [Rect; 2] {
        let target = membrane::footprint(&self.outline, self.size);
        let searched = || target.widened(search::reach(&self.outline)).intersection(self.size.rect());
        [target, if self.has_offset() { self.source_of(target).0 } else { searched() }]
    }

    pub(super) fn has_cell(&self, cell: Rect) -> bool {
        self.patches.read().contains_key(&cell)
    }

    fn lacks_membrane(&self) -> bool {
        !self.spot.is_clone && self.membrane.get().is_none()
    }

    /// `read` gives the picture as the spots before this one leave it.
    pub(super) fn measure(&self, read: impl Fn(Rect) -> Result<Area>) -> Result<()> {
        if self.lacks_membrane() {
            let measured =
                Membrane::measure(&self.outline, self.size, &read, |rect| self.read_source(rect, &read))?;
            self.membrane.get_or_init(|| measured);
        }
        Ok(())
    }

    /// It must have been measured.
    pub(super) fn make(&self, cell: Rect, view: View, read: impl Fn(Rect) -> Result<Area>) -> Result<()> {
        let (target, source) = (read(cell)?, self.read_source(cell, &read)?);
        let Spot { radius, feather, .. } = self.spot;
        let nearby = self.outline.near(cell, radius);
        let mut correction = self.membrane.get().map(|membrane| membrane.over(cell));
        let patch = view.patch(cell, |x, y| {
            let inwards = 1.0 - nearby.distance([x as f64 + 0.5, y as f64 + 0.5]) / radius;
            let (mut pixel, copied) = (target.at(x, y), source.at(x, y));
            if inwards <= 0.0 || pixel[ALPHA] == 0.0 || copied[ALPHA] == 0.0 {
                return None;
            }
            let share = smoothstep((inwards / feather) as f32) * (copied[ALPHA] / pixel[ALPHA]).min(1.0);
            let correction = correction.as_mut().map_or([0.0; 4], |at| at(x, y));
            for channel in 0..3 {
                pixel[channel] = blend(pixel[channel], copied[channel] + correction[channel], share);
            }
            Some(pixel)
        })?;
        self.patches.write().insert(cell, patch);
        Ok(())
    }

    /// `target` overlaps its bounds.
    pub(super) fn lay_on(&self, target: &mut RowsMut) -> Result<()> {
        let patches = self.patches.read();
        self.cells_on(target.rect)
            .filter_map(|cell| patches.get(&cell))
            .try_for_each(|patch| patch.lay_on(target))
    }

    /// The columns and the rows that those of `rect` are copied from, and the rectangle round them.
    fn source_of(&self, rect: Rect) -> (Rect, [Vec<usize>; 2]) {
        let offset = self.offset.get().expect("the source has been found");
        let (columns, rows) = (
            mirrored(rect.columns(), offset[0], self.size.width),
            mirrored(rect.rows(), offset[1], self.size.height),
        );
        let span = |indices: &[usize]| {
            indices.iter().fold(indices[0]..0, |span, &index| span.start.min(index)..span.end.max(index + 1))
        };
        (Rect::spanning(span(&columns), span(&rows)), [columns, rows])
    }

    /// What is copied onto `rect`, as if it lay there.
    fn read_source(&self, rect: Rect, read: impl Fn(Rect) -> Result<Area>) -> Result<Area> {
        let (around, [columns, rows]) = self.source_of(rect);
        let area = read(around)?;
        let mut pixels = Vec::with_capacity(rect.area());
        for y in rows {
            pixels.extend(columns.iter().map(|&x| area.at(x, y)));
        }
        Ok(Area { rect, pixels })
    }
}

/// Indices moved by `offset`. Beyond its edges, a picture of this length is mirrored.
fn mirrored(indices: Range<usize>, offset: isize, length: usize) -> Vec<usize> {
    let folded = indices.map(|index| (index as isize + offset).rem_euclid(2 * length as isize) as usize);
    folded.map(|index| index.min(2 * length - 1 - index)).collect()
}
