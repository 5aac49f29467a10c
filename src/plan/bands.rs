//! Chooses the height of each stage's bands, how many are in flight, and how the pictures between
//! stages are held, all within the host's memory budget.
//!
//! *Pictures* are numbered here: 0 is the source, and `n + 1` is the output of stage `n`.

use std::collections::BTreeSet;

use super::pipeline::{Pipeline, Regions};
use super::search::largest;
use super::stage::{Origin, Stage};
use crate::base::geometry::Size;

/// Bands grow until their halos add no more than this much work.
const TOLERATED_OVERHEAD: f64 = 1.15;
/// That work is judged on a tile this wide, as a slanted halo grows with the width.
const TYPICAL_TILE_WIDTH: usize = 512;
/// More than this for each lane buys no speed, however large the budget.
const USEFUL_FOR_A_LANE: usize = 24 << 20;
/// A turned band is a column of the store, and reads whole columns of this width.
const TURNED_ROWS: usize = 128;
/// Where memory is short, bands are given so many parts in this of the rows that they would like.
const WHOLE_SHARE: usize = 1024;
/// Each stage of a sweep calls on the one before it, and planning a sweep takes the square of its length.
const MOST_STAGES_IN_A_SWEEP: usize = 32;

/// How the source can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// In full rows from the top, once.
    Sequential,
    /// In any order. Each block of this height should be read only once.
    Blocks { rows: usize },
    /// In any order, at the cost of a copy.
    Decoded,
    /// The same, and each tile is to read its own input.
    ByTile,
}

/// How a picture gets to the stages that read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holding {
    /// Nothing is held: tiles read the source for themselves, or bands go to the output.
    Direct,
    /// Bands of this many rows are made when first needed, and kept until their last use.
    Rows(usize),
    /// It is put whole into a store before its readers start.
    Store,
}

/// What surrounds a pipeline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Streaming {
    /// For bands and stores together.
    pub memory: usize,
    /// The most bands that are worth having in flight.
    pub lanes: usize,
    /// The size of band that suits the backend, in bytes.
    pub best_band: usize,
    pub source: Access,
    /// Bands of the output must start at multiples of this row.
    pub row_multiple: usize,
}

pub(super) struct Bands {
    /// For each stage.
    pub rows: Vec<usize>,
    /// For each picture.
    pub holdings: Vec<Holding>,
    /// For each stage, the last stage of its sweep. A sweep's stages stream into each other.
    pub sweeps: Vec<usize>,
    pub lanes: usize,
    /// For each store.
    pub store_memory: usize,
}

/// A stage that reads a picture, and which of its inputs that is.
#[derive(Clone, Copy)]
struct Reader {
    stage: usize,
    input: usize,
}

pub(super) struct BandPlanner<'a> {
    stages: &'a [Stage],
    around: Streaming,
    /// For each picture: the size that is held or made of it, the bytes in a row of that, the
    /// stages that read it, and whether it must be whole before they start.
    sizes: Vec<Size>,
    row_bytes: Vec<usize>,
    readers: Vec<Vec<Reader>>,
    is_whole: Vec<bool>,
    /// For each stage: the last stage of its sweep, and the rows that a band would ideally have.
    sweeps: Vec<usize>,
    wanted_rows: Vec<usize>,
}

impl<'a> BandPlanner<'a> {
    pub fn new(pipeline: &'a Pipeline, regions: &Regions, around: Streaming) -> Self {
        let stages = &pipeline.stages[..];
        let mut sizes = vec![regions.source.size()];
        if around.source == Access::Sequential {
            sizes[0].width = pipeline.source.size.width;
        }
        let mut row_bytes = vec![sizes[0].width * pipeline.source.layout.bytes()];
        let mut readers = vec![Vec::new(); stages.len() + 1];
        let mut is_whole = vec![false; stages.len() + 1];
        is_whole[0] = around.source == Access::ByTile;
        for (index, (stage, region)) in stages.iter().zip(&regions.stages).enumerate() {
            sizes.push(region.size());
            row_bytes.push(region.width * stage.output().layout.bytes());
            for (input, picture) in pictures_of(stage) {
                readers[picture].push(Reader { stage: index, input });
                is_whole[picture] |= stage.rows_for_a_row(input).is_none();
            }
        }
        Self {
            stages,
            around,
            sizes,
            row_bytes,
            readers,
            is_whole,
            sweeps: Vec::new(),
            wanted_rows: Vec::new(),
        }
    }

    /// Lower bands come before fewer than two lanes, and both come before a store.
    pub fn plan(mut self) -> Bands {
        let share = loop {
            self.arrange_sweeps();
            let fitting = |lanes| largest(WHOLE_SHARE, |share| self.held(share, lanes) <= self.band_memory());
            if let Some(share) = fitting(self.around.lanes.min(2)).or_else(|| fitting(1)) {
                break share;
            }
            let pictures = self.worth_storing();
            if pictures.is_empty() {
                break 1;
            }
            for picture in pictures {
                self.is_whole[picture] = true;
            }
        };
        // The threads can share one huge row of an output's tiles, unless one of them must read ahead.
        let tile_row = self.around.row_multiple * self.row_bytes[self.stages.len()];
        let is_shared = tile_row > 2 * USEFUL_FOR_A_LANE && self.around.source != Access::Sequential;
        let at_any_size = if is_shared { 1 } else { 2 };
        let lanes = largest(self.around.lanes, |lanes| {
            let held = self.held(share, lanes);
            held <= self.band_memory()
                && (lanes <= at_any_size || held <= USEFUL_FOR_A_LANE * self.around.lanes)
        });
        let rows = self.band_rows(share);
        Bands {
            holdings: (0..self.sizes.len()).map(|picture| self.holding(picture, &rows)).collect(),
            lanes: lanes.unwrap_or(1),
            store_memory: (self.around.memory - self.band_memory()) / self.most_stores_at_once().max(1),
            rows,
            sweeps: self.sweeps,
        }
    }

    /// A picture whose readers are in different sweeps must be whole too, as rows pass only once.
    fn arrange_sweeps(&mut self) {
        self.sweeps = (0..self.stages.len()).collect();
        let mut lengths = vec![1; self.stages.len()];
        for picture in (0..self.stages.len()).rev() {
            let sweep = self.sweeps[self.readers[picture][0].stage];
            self.is_whole[picture] |=
                self.readers[picture].iter().any(|reader| self.sweeps[reader.stage] != sweep)
                    || picture > 0 && lengths[sweep] == MOST_STAGES_IN_A_SWEEP;
            if picture > 0 && !self.is_whole[picture] {
                self.sweeps[picture - 1] = sweep;
                lengths[sweep] += 1;
            }
        }
        self.wanted_rows.clear();
        for stage in 0..self.stages.len() {
            self.wanted_rows.push(self.ideal_rows(stage));
        }
    }

    /// `wanted_rows` is known for the stages before this one.
    fn ideal_rows(&self, index: usize) -> usize {
        let (stage, Size { width, height }) = (&self.stages[index], self.sizes[index + 1]);
        let (mut widest_row, mut least_rows, mut multiple) = (self.row_bytes[index + 1], 1, 1);
        let together = stage.passes[stage.passes.len().saturating_sub(2)..]
            .iter()
            .map(|pass| pass.operation.rows_together());
        multiple = together.fold(multiple, usize::max);
        for (input, picture) in pictures_of(stage) {
            let rate = stage.rows_for_a_row(input).unwrap_or(1.0);
            widest_row = widest_row.max((self.row_bytes[picture] as f64 * rate) as usize);
            if self.is_whole[picture] {
                least_rows = TURNED_ROWS;
            } else if rate == 1.0 {
                multiple = if picture == 0 { self.block_rows() } else { self.wanted_rows[picture - 1] };
            }
        }
        let cost = |rows: usize| stage.cost(Size::new(width.min(TYPICAL_TILE_WIDTH), rows)) / rows as f64;
        let wasteful = largest(height, |rows| cost(rows) > TOLERATED_OVERHEAD * cost(height)).unwrap_or(1);
        let by_size = (self.around.best_band / widest_row).min(height.div_ceil(self.around.lanes));
        by_size.max(wasteful).max(least_rows).next_multiple_of(multiple).min(height)
    }

    fn band_rows(&self, share: usize) -> Vec<usize> {
        let mut rows: Vec<usize> =
            self.wanted_rows.iter().map(|rows| (rows * share / WHOLE_SHARE).max(1)).collect();
        let last = rows.len() - 1;
        rows[last] = rows[last].next_multiple_of(self.around.row_multiple);
        rows
    }

    fn block_rows(&self) -> usize {
        if let Access::Blocks { rows } = self.around.source { rows } else { 1 }
    }

    fn needs_store(&self, picture: usize) -> bool {
        let is_decoded = picture == 0 && matches!(self.around.source, Access::Decoded | Access::ByTile);
        self.is_whole[picture] && !is_decoded
    }

    fn holding(&self, picture: usize, rows: &[usize]) -> Holding {
        if self.needs_store(picture) {
            Holding::Store
        } else if self.is_whole[picture] || picture == self.stages.len() {
            Holding::Direct
        } else if picture > 0 {
            Holding::Rows(rows[picture - 1])
        } else {
            // The source is read in bands that keep pace with its first reader's.
            let Reader { stage, input } = self.readers[0][0];
            let advance =
                (rows[stage] as f64 * self.stages[stage].rows_for_a_row(input).unwrap_or(1.0)) as usize;
            let by_size = 2 * self.around.best_band / self.row_bytes[0];
            Holding::Rows(advance.min(by_size).max(1).next_multiple_of(self.block_rows()))
        }
    }

    /// Stores take two thirds of the memory, if there are any.
    fn band_memory(&self) -> usize {
        let has_store = (0..self.stages.len()).any(|picture| self.needs_store(picture));
        if has_store { self.around.memory / 3 } else { self.around.memory }
    }

    /// A store lives from the sweep that fills it to the last that reads it.
    fn most_stores_at_once(&self) -> usize {
        let mut alive = vec![0; self.stages.len()];
        for picture in (0..self.stages.len()).filter(|&picture| self.needs_store(picture)) {
            let last =
                self.readers[picture].iter().map(|reader| self.sweeps[reader.stage]).max().unwrap_or(0);
            for count in &mut alive[picture.saturating_sub(1)..=last] {
                *count += 1;
            }
        }
        alive.into_iter().max().unwrap_or(0)
    }

    /// The most bytes that any sweep holds in bands.
    fn held(&self, share: usize, lanes: usize) -> usize {
        self.held_by_sweep(&self.band_rows(share), lanes).into_iter().max().unwrap_or(0)
    }

    fn held_by_sweep(&self, rows: &[usize], lanes: usize) -> Vec<usize> {
        let mut held = vec![0; self.stages.len()];
        for picture in 0..self.sizes.len() {
            held[self.sweep_of(picture)] += self.held_of(picture, rows, lanes);
        }
        held
    }

    /// The sweep in which a picture's bands are in flight.
    fn sweep_of(&self, picture: usize) -> usize {
        self.sweeps[if picture == 0 { self.readers[0][0].stage } else { picture - 1 }]
    }

    fn held_of(&self, picture: usize, rows: &[usize], lanes: usize) -> usize {
        let held_rows = match self.holding(picture, rows) {
            // Each lane may be reading a further band, and the first and last are only partly needed.
            Holding::Rows(band) => self.rows_in_use(picture, rows, lanes) + (lanes + 1) * band,
            Holding::Direct | Holding::Store if picture == 0 => 0,
            Holding::Direct | Holding::Store => lanes * rows[picture - 1],
        };
        held_rows.min(self.sizes[picture].height) * self.row_bytes[picture]
    }

    /// The rows of a picture that lie between the first and the last that the bands in flight need.
    fn rows_in_use(&self, picture: usize, rows: &[usize], lanes: usize) -> usize {
        let readers = &self.readers[picture];
        let own = |reader: &Reader| self.rows_needed(reader.stage, lanes * rows[reader.stage])[reader.input];
        let direct = readers.iter().map(own).max().unwrap_or(0);
        if readers.len() == 1 {
            return direct;
        }
        // A branch with a wide halo runs ahead of the others, by half of all that it needs.
        let join = self.join_of(picture);
        let mut needed = vec![0; join + 2];
        needed[join + 1] = lanes * rows[join];
        for stage in (readers[0].stage..=join).rev() {
            if needed[stage + 1] == 0 {
                continue;
            }
            let read_ahead = if stage == join { 0 } else { 2 * lanes * rows[stage] };
            let of_inputs = self.rows_needed(stage, needed[stage + 1] + read_ahead);
            for (input, earlier) in pictures_of(&self.stages[stage]) {
                needed[earlier] = needed[earlier].max(of_inputs[input]);
            }
        }
        direct.max((needed[picture] + direct) / 2)
    }

    /// The rows of each input that a stage needs for this many of its own.
    fn rows_needed(&self, index: usize, rows: usize) -> Vec<usize> {
        let stage = &self.stages[index];
        let needs = stage.largest_needs(Size::new(self.sizes[index + 1].width, rows));
        needs[..stage.inputs.len()].iter().map(|need| need.height).collect()
    }

    /// The first stage in which all the branches from a picture have come together.
    fn join_of(&self, picture: usize) -> usize {
        let mut open: BTreeSet<usize> = self.readers[picture].iter().map(|reader| reader.stage).collect();
        loop {
            let first = open.pop_first().expect("every branch leads to the last stage");
            if open.is_empty() {
                return first;
            }
            open.extend(self.readers[first + 1].iter().map(|reader| reader.stage));
        }
    }

    /// In each sweep that does not fit even with the lowest bands, the picture whose rows take the most.
    /// A store cannot help where it is the output's own bands that are too large.
    fn worth_storing(&self) -> Vec<usize> {
        let (rows, room) = (self.band_rows(1), self.band_memory());
        let mut pictures = Vec::new();
        for (sweep, _) in
            self.held_by_sweep(&rows, 1).into_iter().enumerate().filter(|(_, held)| *held > room)
        {
            let streamed = (0..self.stages.len())
                .filter(|&picture| !self.is_whole[picture] && self.sweep_of(picture) == sweep);
            let fullest = streamed.max_by_key(|&picture| self.held_of(picture, &rows, 1));
            let least_saving = 4 * self.held_of(sweep + 1, &rows, 1);
            pictures.extend(fullest.filter(|&picture| self.held_of(picture, &rows, 1) > least_saving));
        }
        pictures
    }
}

/// Each input of a stage that is the source or an earlier stage, with the number of that picture.
fn pictures_of(stage: &Stage) -> impl Iterator<Item = (usize, usize)> {
    stage.inputs.iter().enumerate().filter_map(|(index, input)| match input.origin {
        Origin::Source => Some((index, 0)),
        Origin::Stage(earlier) => Some((index, earlier + 1)),
        Origin::Side(_) => None,
    })
}
