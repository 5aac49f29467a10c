//! The passes that a tile goes through with one upload and one download.
//!
//! A stage's *values* are numbered: first its inputs, and then the output of each pass. The last
//! value is the stage's output.

use crate::base::geometry::{Rect, Size};
use crate::graph::{Formula, Operation, Paste, SidePicture};
use crate::raster::Shape;

/// Where a stage gets one of its inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    Source,
    /// The output of an earlier stage.
    Stage(usize),
    Side(SidePicture),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StageInput {
    pub origin: Origin,
    pub shape: Shape,
}

/// One run of one kernel over a tile.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pass {
    pub operation: Operation,
    /// The values that it reads.
    pub operands: Vec<usize>,
    /// The shape of the first of them. The others have its size.
    pub input: Shape,
    pub output: Shape,
}

impl Pass {
    pub fn needs(&self, output: Rect) -> Rect {
        self.operation.needs(output, self.input.size)
    }

    /// The work for one output pixel, in multiply-adds or their like.
    pub fn cost(&self) -> f64 {
        self.operation.cost(self.output.layout)
    }

    /// The operands that matter to `output`. Where a mask is 0 or a mark is not, only the first does.
    pub fn operands_for(&self, output: Rect) -> &[usize] {
        match &self.operation {
            Operation::Combine(Formula::Blend(mask)) if !mask.touches(output) => &self.operands[..1],
            Operation::Combine(Formula::Over { area, .. }) if area.intersection(output).area() == 0 => {
                &self.operands[..1]
            }
            _ => &self.operands,
        }
    }
}

/// It has at least one input and one pass, and the output depends on all of them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stage {
    pub inputs: Vec<StageInput>,
    pub passes: Vec<Pass>,
}

impl Stage {
    pub fn output(&self) -> Shape {
        self.passes[self.passes.len() - 1].output
    }

    /// Its only operation, if it is a stage that the host runs in place of a backend.
    pub fn paste(&self) -> Option<&Paste> {
        if let Operation::Paste(paste) = &self.passes[0].operation { Some(paste) } else { None }
    }

    pub fn shape_of(&self, value: usize) -> Shape {
        match value.checked_sub(self.inputs.len()) {
            Some(pass) => self.passes[pass].output,
            None => self.inputs[value].shape,
        }
    }

    /// Each pass, with the number of the value that it makes.
    pub fn numbered_passes(&self) -> impl DoubleEndedIterator<Item = (usize, &Pass)> {
        self.passes.iter().enumerate().map(|(index, pass)| (self.inputs.len() + index, pass))
    }

    /// The rectangle of each input that this output may need.
    pub fn needs(&self, output: Rect) -> Vec<Rect> {
        let mut rects = self.needs_of_values(output);
        rects.truncate(self.inputs.len());
        rects
    }

    /// The same of each value.
    pub fn needs_of_values(&self, output: Rect) -> Vec<Rect> {
        self.sweep_back(output, false)
            .into_iter()
            .map(|rect| rect.expect("the output depends on every value"))
            .collect()
    }

    /// The rectangle of each value that this output is made from, or `None` for one that a mask
    /// leaves unused.
    pub fn rects(&self, output: Rect) -> Vec<Option<Rect>> {
        self.sweep_back(output, true)
    }

    fn sweep_back(&self, output: Rect, skips_masked: bool) -> Vec<Option<Rect>> {
        let mut rects: Vec<Option<Rect>> = vec![None; self.inputs.len() + self.passes.len() - 1];
        rects.push(Some(output));
        for (value, pass) in self.numbered_passes().rev() {
            let Some(made) = rects[value] else { continue };
            let needed = pass.needs(made);
            for &operand in if skips_masked { pass.operands_for(made) } else { &pass.operands } {
                rects[operand] = Some(rects[operand].map_or(needed, |other| other.union(needed)));
            }
        }
        rects
    }

    /// Upper bounds on the size of each value, for any output of this size.
    pub fn largest_needs(&self, output: Size) -> Vec<Size> {
        let mut needs = vec![ForkNeed::default(); self.inputs.len() + self.passes.len()];
        needs[self.inputs.len() + self.passes.len() - 1].add(output);
        for (value, pass) in self.numbered_passes().rev() {
            let needed = pass.operation.largest_need(needs[value].within(pass.output.size), pass.input.size);
            for &operand in &pass.operands {
                needs[operand].add(needed);
            }
        }
        needs.iter().enumerate().map(|(value, need)| need.within(self.shape_of(value).size)).collect()
    }

    /// The work of each pass for an output of this size, halos included.
    pub fn pass_costs(&self, output: Size) -> impl Iterator<Item = f64> {
        let sizes = self.largest_needs(output);
        self.numbered_passes().map(move |(value, pass)| {
            let Size { width, height } = sizes[value];
            let made = width * height.next_multiple_of(pass.operation.rows_together());
            pass.cost() * made as f64
                + pass.operation.gathering_cost(pass.input.layout) * sizes[pass.operands[0]].area() as f64
        })
    }

    pub fn cost(&self, output: Size) -> f64 {
        self.pass_costs(output).sum()
    }

    pub fn table_bytes(&self) -> impl Iterator<Item = usize> {
        self.passes.iter().map(|pass| pass.operation.table_bytes())
    }

    /// How far an input moves on for each row of output, or `None` if it is read out of order.
    pub fn rows_for_a_row(&self, input: usize) -> Option<f64> {
        let mut rates = vec![None; self.inputs.len() + self.passes.len()];
        rates[input] = Some(1.0);
        for (value, pass) in self.numbered_passes() {
            // The branches of a fork come together at one size, so any of them gives the rate.
            let Some(rate) = pass.operands.iter().find_map(|&operand| rates[operand]) else { continue };
            if !pass.operation.keeps_row_order() {
                return None;
            }
            rates[value] = Some(rate * pass.operation.input_rows_for_a_row());
        }
        rates.pop()?
    }

    /// For each pass but the last, the number of the work buffer that takes its output. A buffer
    /// is used again once the last pass that reads it has run.
    pub fn work_buffers(&self) -> Vec<usize> {
        let mut last_reader = vec![0; self.inputs.len() + self.passes.len()];
        for (value, pass) in self.numbered_passes() {
            for &operand in &pass.operands {
                last_reader[operand] = value;
            }
        }
        let (mut chosen, mut busy_until) = (Vec::new(), Vec::new());
        for (value, _) in self.numbered_passes().take(self.passes.len() - 1) {
            let buffer = busy_until.iter().position(|&reader| reader < value).unwrap_or(busy_until.len());
            if buffer == busy_until.len() {
                busy_until.push(0);
            }
            busy_until[buffer] = last_reader[value];
            chosen.push(buffer);
        }
        chosen
    }
}

/// A bound on the size of all that several readers need of one value.
///
/// The branches of a fork come together again without moving the picture, so each reader needs the
/// smallest one's rectangle and a halo round it. At worst the halos lie on different sides.
#[derive(Clone, Copy, Default)]
struct ForkNeed {
    smallest: Option<Size>,
    bound: Size,
}

impl ForkNeed {
    fn add(&mut self, need: Size) {
        let Some(smallest) = self.smallest else {
            *self = Self { smallest: Some(need), bound: need };
            return;
        };
        let shared = Size::new(smallest.width.min(need.width), smallest.height.min(need.height));
        self.bound.width += need.width - shared.width;
        self.bound.height += need.height - shared.height;
        self.smallest = Some(shared);
    }

    fn within(self, picture: Size) -> Size {
        Size::new(self.bound.width.min(picture.width), self.bound.height.min(picture.height))
    }
}
