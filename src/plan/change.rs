//! Which parts of a picture an edit changes, so that a preview renders only those again.

use super::pipeline::Pipeline;
use crate::base::geometry::Rect;
use crate::graph::Difference;

/// Where the outputs of two pipelines may differ.
pub(crate) struct Change<'a> {
    pipeline: &'a Pipeline,
    /// Each with the index of its stage, and the number of its value there.
    differences: Vec<(usize, usize, Difference)>,
}

impl<'a> Change<'a> {
    /// `None` if they may differ anywhere.
    pub fn between(old: &Pipeline, new: &'a Pipeline) -> Option<Self> {
        (old.stages.len() == new.stages.len()).then_some(())?;
        let mut differences = Vec::new();
        for (index, (old, new)) in old.stages.iter().zip(&new.stages).enumerate() {
            (old.inputs == new.inputs && old.passes.len() == new.passes.len()).then_some(())?;
            for (old, (value, new)) in old.passes.iter().zip(new.numbered_passes()) {
                (old.operands == new.operands && old.output == new.output).then_some(())?;
                let difference = Difference::between(&old.operation, &new.operation)?;
                if !difference.is_empty() {
                    differences.push((index, value, difference));
                }
            }
        }
        Some(Self { pipeline: new, differences })
    }

    /// False only if the two agree all over this rectangle of the output.
    pub fn touches(&self, output: Rect) -> bool {
        let regions = self.pipeline.regions(output).stages;
        self.differences.iter().any(|(stage, value, difference)| {
            difference.touches(self.pipeline.stages[*stage].needs_of_values(regions[*stage])[*value])
        })
    }
}
