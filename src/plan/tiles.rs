//! Chooses the tile for a device, and the size of every buffer that a tile goes through.

use crate::base::geometry::Size;
use crate::graph::{Pass, Stage};

/// Preferred sizes give way once halos add more than this much work.
const TOLERATED_OVERHEAD: f64 = 1.3;
/// The same, when memory is short.
const ENDURED_OVERHEAD: f64 = 4.0;
/// Each row has a fixed cost too, of about as much as this many pixels.
const ROW_COST: f64 = 48.0;

/// What a backend can take, and what suits it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    /// For any one buffer: `CL_DEVICE_MAX_MEM_ALLOC_SIZE`.
    pub max_alloc: usize,
    /// For all slots and tables together.
    pub device_memory: usize,
    /// For the pinned buffers of all slots.
    pub host_memory: usize,
    /// For the work of one pass over one tile, in the units of [`Pass::cost`].
    pub kernel_cost: f64,
    /// For the work of all the tiles in flight, which a cancel has to wait for.
    pub queue_cost: f64,
    /// The most tiles that are worth having in flight.
    pub slots: usize,
    /// The size at which a tile's input or output moves fastest.
    pub best_transfer: usize,
    /// The size below which a tile is not split just to share the work out.
    pub least_transfer: usize,
    /// The size at which the buffers between passes work fastest.
    pub best_work: usize,
    /// The size past which they grow only to avoid doing the work several times over.
    pub most_work: usize,
}

/// The buffers of one slot, in bytes. `input` and `output` each exist twice: on the device, and
/// pinned on the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Buffers {
    pub input: usize,
    pub output: usize,
    pub work: [usize; 3],
}

impl Buffers {
    fn for_tile(stage: &Stage, work_buffers: &[usize], tile: Size) -> Self {
        let sizes = stage.largest_needs(tile);
        let mut work = [0; 3];
        for ((pass, size), &buffer) in stage.passes.iter().zip(&sizes[1..]).zip(work_buffers) {
            work[buffer] = work[buffer].max(size.area() * pass.output.layout.bytes());
        }
        let [input, output] = [(sizes[0], stage.input()), (tile, stage.output())]
            .map(|(size, shape)| size.area() * shape.layout.bytes());
        Self { input, output, work }
    }

    pub fn pinned(self) -> usize {
        self.input + self.output
    }

    pub fn total(self) -> usize {
        2 * self.pinned() + self.work.iter().sum::<usize>()
    }

    pub fn largest(self) -> usize {
        self.work.into_iter().fold(self.input.max(self.output), usize::max)
    }

    /// Large enough to stand in for either.
    pub fn covering(self, other: Self) -> Self {
        Self {
            input: self.input.max(other.input),
            output: self.output.max(other.output),
            work: [0, 1, 2].map(|index| self.work[index].max(other.work[index])),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TilePlan {
    pub tile: Size,
    /// Two or more.
    pub slots: usize,
    pub buffers: Buffers,
}

impl TilePlan {
    /// Plans an output `area` as at least about `pieces` tiles, or finds that none fits the limits.
    pub fn new(stage: &Stage, area: Size, pieces: usize, limits: &Limits) -> Option<Self> {
        let tables = stage.passes.iter().map(Pass::table_bytes);
        if tables.clone().any(|bytes| bytes > limits.max_alloc) {
            return None;
        }
        let memory = limits.device_memory.checked_sub(tables.sum())?;
        let slots_for = |tile: Size, buffers: Buffers| {
            let by_time = (limits.queue_cost / stage.cost(tile)) as usize;
            (memory / buffers.total()).min(limits.host_memory / buffers.pinned()).min(by_time)
        };
        let work_buffers = stage.work_buffers();
        let buffers = |tile| Buffers::for_tile(stage, &work_buffers, tile);
        let allowed = |tile: Size| {
            let outputs = stage.largest_needs(tile).into_iter().skip(1);
            let mut kernels =
                stage.passes.iter().zip(outputs).map(|(pass, size)| pass.cost() * size.area() as f64);
            let buffers = buffers(tile);
            buffers.largest() <= limits.max_alloc
                && slots_for(tile, buffers) >= 2
                && kernels.all(|cost| cost <= limits.kernel_cost)
        };
        let ideal = stage.cost(area) / area.area() as f64;
        let overhead = |tile: Size| stage.cost(tile) / tile.area() as f64 / ideal;
        let in_order = stage.reads_in_order();
        let score = |tile: Size| {
            // A wide tile that is turned is read as a tall one.
            let rows =
                if in_order { tile.height } else { tile.height.max(stage.largest_needs(tile)[0].height) };
            overhead(tile) * (1.0 + ROW_COST * rows as f64 / tile.area() as f64)
        };

        let mut best = None;
        for doublings in 0..20 {
            let preferred = |tile: Size| {
                let buffers = buffers(tile);
                let transfer = buffers.input.max(buffers.output);
                transfer >> doublings <= limits.best_transfer
                    && buffers.work.iter().all(|bytes| bytes >> doublings <= limits.best_work)
                    && (tile.area() >> doublings <= area.area().div_ceil(pieces)
                        || transfer <= limits.least_transfer)
            };
            best = cheapest(area, |tile| allowed(tile) && preferred(tile), score).or(best);
            let short = limits.best_work << (doublings + 1) > limits.most_work;
            if best.is_some_and(|tile| {
                overhead(tile) <= if short { ENDURED_OVERHEAD } else { TOLERATED_OVERHEAD }
            }) {
                break;
            }
        }
        let (tile, buffers) = (best?, buffers(best?));
        Some(Self { tile, slots: slots_for(tile, buffers).min(limits.slots).max(2), buffers })
    }

    /// Limits under which the next plan takes half the memory of this one, and half the largest buffer.
    pub fn halved(&self, stage: &Stage, limits: Limits) -> Limits {
        let tables = stage.passes.iter().map(Pass::table_bytes);
        Limits {
            max_alloc: tables.clone().fold(self.buffers.largest() / 2, usize::max),
            device_memory: tables.sum::<usize>() + self.slots * self.buffers.total() / 2,
            ..limits
        }
    }
}

/// Tries tiles of halving heights, each as wide as fits, and evened out so that none is a sliver.
fn cheapest(area: Size, fits: impl Fn(Size) -> bool, score: impl Fn(Size) -> f64) -> Option<Size> {
    let evened = |length: usize, most: usize| length.div_ceil(length.div_ceil(most));
    let widest = |height: usize| {
        let width = largest(area.width, |width| fits(Size::new(width, height)))?;
        let height = if width == area.width {
            largest(area.height, |height| fits(Size::new(width, height)))?
        } else {
            height
        };
        Some(Size::new(evened(area.width, width), evened(area.height, height)))
    };
    let heights =
        std::iter::successors(Some(area.height), |&height| (height > 1).then(|| height.div_ceil(2)));
    heights.filter_map(widest).min_by(|&a, &b| score(a).total_cmp(&score(b)))
}

/// The largest number from 1 to `most` that `fits`, given that all below it fit too.
pub(super) fn largest(most: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = (low + high).div_ceil(2);
        if fits(middle) { low = middle } else { high = middle - 1 }
    }
    (low > 0).then_some(low)
}
