//! Chooses the height of a band, and how many are in flight, within the host's memory budget.

use super::tiles::largest;
use crate::base::geometry::{Rect, Size};
use crate::graph::Stage;

/// Bands grow until their halos add no more than this much work.
const TOLERATED_OVERHEAD: f64 = 1.15;
/// More than this for each thread buys no speed, however large the budget.
const USEFUL_FOR_A_THREAD: usize = 24 << 20;
/// A turned band is a column of the store, and reads whole columns of this width.
const TURNED_ROWS: usize = 128;

/// What surrounds a stage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Streaming {
    pub memory: usize,
    /// The most bands that are worth having in flight.
    pub lanes: usize,
    /// The size of band that suits the backend.
    pub best_band: usize,
    /// The input comes in rows this wide, and in multiples of this many of them.
    pub input_block: Size,
    /// Bands must start at multiples of this row.
    pub row_multiple: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bands {
    pub rows: usize,
    pub lanes: usize,
    /// The input is held as slabs of this many rows, while any band needs them. If `None`, it goes
    /// into a store first, as the stage reads it out of order or needs too many rows at once.
    pub slab_rows: Option<usize>,
}

impl Bands {
    pub fn new(stage: &Stage, output: Size, around: &Streaming) -> Self {
        let windowed = stage.reads_in_order().then(|| Self::fitted(stage, output, around, true));
        match windowed {
            Some((bands, true)) => bands,
            // A store cannot help where the output's or the input's own blocks are what is too large.
            Some((bands, false)) if halo_bytes(stage, output, around) <= around.memory / 2 => bands,
            _ => Self::fitted(stage, output, &Streaming { memory: around.memory / 2, ..*around }, false).0,
        }
    }

    /// The bands of `region`. They break at multiples of the height, wherever the region starts.
    pub fn cover(self, region: Rect) -> Vec<Rect> {
        let tops = (region.y / self.rows * self.rows..region.bottom()).step_by(self.rows);
        tops.map(|top| Rect::new(region.x, top, region.width, self.rows).intersection(region)).collect()
    }

    /// The best bands that fit, or the smallest there are and `false`.
    fn fitted(stage: &Stage, output: Size, around: &Streaming, windowed: bool) -> (Self, bool) {
        let input_row = around.input_block.width * stage.input().layout.bytes();
        let output_row = output.width * stage.output().layout.bytes();
        let needed = |rows: usize| stage.largest_needs(Size::new(output.width, rows))[0].height;
        let inputs_for_a_row = stage.input_rows_for_a_row();
        let slab_rows = |rows: usize| {
            let advance = (rows as f64 * inputs_for_a_row) as usize;
            advance.min(2 * around.best_band / input_row).max(1).next_multiple_of(around.input_block.height)
        };
        let held = |rows: usize, lanes: usize| {
            let window = needed(rows * lanes) + (lanes + 1) * slab_rows(rows);
            lanes * rows * output_row
                + if windowed { window.min(stage.input().size.height) * input_row } else { 0 }
        };

        let cost = |rows: usize| stage.cost(Size::new(output.width, rows)) / rows as f64;
        let wasteful = largest(output.height, |rows| cost(rows) > TOLERATED_OVERHEAD * cost(output.height));
        let widest_row = output_row.max((input_row as f64 * inputs_for_a_row) as usize);
        let by_size = (around.best_band / widest_row).min(output.height.div_ceil(around.lanes)).max(1);
        let wanted = match windowed {
            true if inputs_for_a_row == 1.0 => {
                by_size.max(wasteful.unwrap_or(1)).next_multiple_of(around.input_block.height)
            }
            true => by_size.max(wasteful.unwrap_or(1)),
            false => by_size.max(TURNED_ROWS),
        };

        let rows_of = |steps: usize| steps * around.row_multiple;
        let most_steps = wanted.min(output.height).div_ceil(around.row_multiple);
        let fitting = |lanes| largest(most_steps, |steps| held(rows_of(steps), lanes) <= around.memory);
        let steps = fitting(around.lanes.min(2)).or_else(|| fitting(1));
        let rows = rows_of(steps.unwrap_or(1));
        let useful = |lanes: usize| lanes <= 2 || held(rows, lanes) <= USEFUL_FOR_A_THREAD * around.lanes;
        let lanes = largest(around.lanes, |lanes| held(rows, lanes) <= around.memory && useful(lanes));
        (
            Self { rows, lanes: lanes.unwrap_or(1), slab_rows: windowed.then(|| slab_rows(rows)) },
            steps.is_some(),
        )
    }
}

/// The input that the smallest band needs.
fn halo_bytes(stage: &Stage, output: Size, around: &Streaming) -> usize {
    let rows = stage.largest_needs(Size::new(output.width, around.row_multiple))[0].height;
    rows.saturating_sub(around.row_multiple) * around.input_block.width * stage.input().layout.bytes()
}
