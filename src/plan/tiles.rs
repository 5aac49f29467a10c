//! Chooses the tile for a device, and the size of every buffer that a tile goes through.

use super::search::largest;
use super::stage::Stage;
use crate::base::geometry::Size;

/// Preferred sizes give way until halos add no more than this much work.
const TOLERATED_OVERHEAD: f64 = 1.3;
/// Memory gives way only to bring the work down to this much.
const ENDURED_OVERHEAD: f64 = 4.0;
/// Each row has a fixed cost too, of about as much as this many pixels.
const ROW_COST: f64 = 48.0;
/// A turned tile reads a row for each of its columns, and a longer list of rows would be larger than their pixels.
const TURNED_WIDTH: usize = 4096;
/// Preferred sizes are never exceeded by more than this factor.
const MOST_GROWTH: usize = 1 << 19;

/// What a backend can take, and what suits it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    /// For any one buffer: `CL_DEVICE_MAX_MEM_ALLOC_SIZE`.
    pub max_alloc: usize,
    /// For all slots and tables together.
    pub device_memory: usize,
    /// For the pinned buffers of all slots.
    pub pinned_memory: usize,
    /// For the buffers of all the threads that compute on the host. One thread may always run.
    pub thread_memory: usize,
    /// For the work of one pass over one tile, in the units of `Pass::cost`.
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
}

/// The buffers of one slot, in bytes. On a device, each input and the output exist twice: there,
/// and pinned on the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Buffers {
    pub inputs: Vec<usize>,
    pub output: usize,
    pub work: Vec<usize>,
}

impl Buffers {
    pub fn pinned(&self) -> usize {
        self.inputs.iter().sum::<usize>() + self.output
    }

    pub fn total(&self) -> usize {
        2 * self.pinned() + self.work.iter().sum::<usize>()
    }

    pub fn largest(&self) -> usize {
        self.work.iter().copied().fold(self.largest_transfer(), usize::max)
    }

    /// Large enough to stand in for either.
    pub fn covering(&self, other: &Self) -> Self {
        let larger = |ours: &[usize], theirs: &[usize]| {
            let size = |index: usize| ours.get(index).max(theirs.get(index)).copied();
            (0..).map_while(size).collect()
        };
        Self {
            inputs: larger(&self.inputs, &other.inputs),
            output: self.output.max(other.output),
            work: larger(&self.work, &other.work),
        }
    }

    fn largest_transfer(&self) -> usize {
        self.inputs.iter().copied().fold(self.output, usize::max)
    }

    /// What a thread holds that computes on the host: a copy of the inputs if it reads them by
    /// itself, the work buffers, and a padded copy of one of those.
    fn for_a_thread(&self) -> usize {
        self.inputs.iter().chain(&self.work).sum::<usize>() + self.largest()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TilePlan {
    pub tile: Size,
    /// Two or more.
    pub slots: usize,
    /// How many threads may work on tiles at once, within [`Limits::thread_memory`].
    pub threads: usize,
    pub buffers: Buffers,
}

impl TilePlan {
    /// Plans an output `area` as at least about `pieces` tiles, or finds that none fits the limits.
    pub fn new(stage: &Stage, area: Size, pieces: usize, limits: &Limits) -> Option<Self> {
        if stage.table_bytes().any(|bytes| bytes > limits.max_alloc) {
            return None;
        }
        let search = TileSearch {
            stage,
            area,
            pieces,
            limits,
            work_buffers: stage.work_buffers(),
            slot_memory: limits.device_memory.checked_sub(stage.table_bytes().sum())?,
            least_cost: stage.cost(area) / area.area() as f64,
            is_turned: stage.rows_for_a_row(0).is_none(),
        };
        let tile = search.best()?;
        let buffers = search.buffers(tile);
        let slots = search.slots(tile, &buffers).min(limits.slots).max(2);
        Some(Self { tile, slots, threads: search.threads(tile).max(1), buffers })
    }

    /// Limits under which the next plan takes half the memory of this one, and half the largest buffer.
    pub fn halved(&self, stage: &Stage, limits: Limits) -> Limits {
        Limits {
            max_alloc: stage.table_bytes().fold(self.buffers.largest() / 2, usize::max),
            device_memory: stage.table_bytes().sum::<usize>() + self.slots * self.buffers.total() / 2,
            ..limits
        }
    }
}

struct TileSearch<'a> {
    stage: &'a Stage,
    area: Size,
    pieces: usize,
    limits: &'a Limits,
    work_buffers: Vec<usize>,
    /// What the tables leave of the device's memory.
    slot_memory: usize,
    /// The work for a pixel if the whole area were one tile.
    least_cost: f64,
    is_turned: bool,
}

impl TileSearch<'_> {
    /// Starts from the preferred sizes, and doubles them while that saves enough work on halos.
    fn best(&self) -> Option<Size> {
        let mut best: Option<Size> = None;
        let mut growth = 1;
        while growth <= MOST_GROWTH && best.is_none_or(|tile| self.overhead(tile) > TOLERATED_OVERHEAD) {
            if let Some(larger) = self.cheapest(growth) {
                match best {
                    Some(tile) if !self.is_worth_growing(tile, larger) => break,
                    _ => best = Some(larger),
                }
            }
            growth *= 2;
        }
        best
    }

    /// Where memory is short, a larger tile leaves room for fewer threads.
    fn is_worth_growing(&self, tile: Size, larger: Size) -> bool {
        let threads = |tile| self.threads(tile).min(self.limits.slots);
        let speed = |tile| threads(tile) as f64 / self.overhead(tile);
        if threads(larger) == 0 {
            return self.overhead(tile) > ENDURED_OVERHEAD;
        }
        threads(larger) == threads(tile) || speed(larger) >= speed(tile)
    }

    /// Tries tiles of halving heights, each as wide as fits, and evened out so that none is a sliver.
    fn cheapest(&self, growth: usize) -> Option<Size> {
        let mut candidates = Vec::new();
        let mut height = self.area.height;
        loop {
            candidates.extend(self.widest(height, growth));
            if height == 1 {
                return candidates.into_iter().min_by(|&a, &b| self.score(a).total_cmp(&self.score(b)));
            }
            height = height.div_ceil(2);
        }
    }

    fn widest(&self, mut height: usize, growth: usize) -> Option<Size> {
        let width = largest(self.area.width, |width| self.fits(Size::new(width, height), growth))?;
        if width == self.area.width {
            height = largest(self.area.height, |height| self.fits(Size::new(width, height), growth))?;
        }
        let evened = |length: usize, most: usize| length.div_ceil(length.div_ceil(most));
        Some(Size::new(evened(self.area.width, width), evened(self.area.height, height)))
    }

    /// Whether a tile is within the limits, and within `growth` times the preferred sizes.
    fn fits(&self, tile: Size, growth: usize) -> bool {
        let (buffers, limits) = (self.buffers(tile), self.limits);
        let transfer = buffers.largest_transfer();
        let is_preferred = transfer / growth <= limits.best_transfer
            && (!self.is_turned || tile.width / growth <= TURNED_WIDTH)
            && buffers.work.iter().all(|bytes| bytes / growth <= limits.best_work)
            && (tile.area() / growth <= self.area.area().div_ceil(self.pieces)
                || transfer <= limits.least_transfer);
        is_preferred
            && buffers.largest() <= limits.max_alloc
            && self.slots(tile, &buffers) >= 2
            && self.stage.pass_costs(tile).all(|cost| cost <= limits.kernel_cost)
    }

    fn buffers(&self, tile: Size) -> Buffers {
        let sizes = self.stage.largest_needs(tile);
        let bytes = |value: usize| sizes[value].area() * self.stage.shape_of(value).layout.bytes();
        let inputs = self.stage.inputs.len();
        let mut work = vec![0; self.work_buffers.iter().max().map_or(0, |last| last + 1)];
        for (pass, &buffer) in self.work_buffers.iter().enumerate() {
            work[buffer] = work[buffer].max(bytes(inputs + pass));
        }
        Buffers { inputs: (0..inputs).map(bytes).collect(), output: bytes(sizes.len() - 1), work }
    }

    fn slots(&self, tile: Size, buffers: &Buffers) -> usize {
        let by_time = (self.limits.queue_cost / self.stage.cost(tile)) as usize;
        (self.slot_memory / buffers.total()).min(self.limits.pinned_memory / buffers.pinned()).min(by_time)
    }

    fn threads(&self, tile: Size) -> usize {
        self.limits.thread_memory / self.buffers(tile).for_a_thread()
    }

    /// How many times the least work a pixel takes in tiles of this size.
    fn overhead(&self, tile: Size) -> f64 {
        self.stage.cost(tile) / tile.area() as f64 / self.least_cost
    }

    /// Lower is better.
    fn score(&self, tile: Size) -> f64 {
        // A wide tile that is turned is read as a tall one.
        let rows_read = if self.is_turned { self.stage.largest_needs(tile)[0].height } else { 0 };
        self.overhead(tile) * (1.0 + ROW_COST * tile.height.max(rows_read) as f64 / tile.area() as f64)
    }
}
