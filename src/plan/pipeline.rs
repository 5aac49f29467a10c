//! A whole recipe, scheduled.

use super::stage::{Origin, Pass, Stage, StageInput};
use crate::base::geometry::Rect;
use crate::graph::Operation;
use crate::raster::Shape;

/// Stages in an order in which each reads only earlier ones. The last makes the output.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pipeline {
    pub source: Shape,
    pub stages: Vec<Stage>,
}

/// The parts that are needed for some of the output.
pub(crate) struct Regions {
    pub source: Rect,
    /// Of each stage's output.
    pub stages: Vec<Rect>,
}

impl Pipeline {
    /// Passes the source on as it is.
    pub fn copy(source: Shape) -> Self {
        let copy = Pass {
            operation: Operation::Point(Vec::new()),
            operands: vec![0],
            input: source,
            output: source,
        };
        let inputs = vec![StageInput { origin: Origin::Source, shape: source }];
        Self { source, stages: vec![Stage { inputs, passes: vec![copy] }] }
    }

    pub fn output(&self) -> Shape {
        self.stages[self.stages.len() - 1].output()
    }

    pub fn regions(&self, output: Rect) -> Regions {
        let mut source: Option<Rect> = None;
        let mut stages = vec![None; self.stages.len() - 1];
        stages.push(Some(output));
        for (index, stage) in self.stages.iter().enumerate().rev() {
            let region = stages[index].expect("the output depends on every stage");
            for (input, needed) in stage.inputs.iter().zip(stage.needs(region)) {
                let so_far = match input.origin {
                    Origin::Source => &mut source,
                    Origin::Stage(earlier) => &mut stages[earlier],
                    Origin::Side(_) => continue,
                };
                *so_far = Some(so_far.map_or(needed, |other| other.union(needed)));
            }
        }
        Regions {
            source: source.expect("the output depends on the source"),
            stages: stages.into_iter().flatten().collect(),
        }
    }

    /// The work for a rectangle of the output.
    pub fn cost_of(&self, output: Rect) -> f64 {
        let regions = self.regions(output).stages;
        self.stages.iter().zip(regions).map(|(stage, region)| stage.cost(region.size())).sum()
    }

    /// The work for the whole picture.
    #[cfg(any(test, fuzzing))]
    pub fn cost(&self) -> f64 {
        self.cost_of(self.output().size.rect())
    }

    /// The work of a backend for the whole picture.
    pub fn backend_cost(&self) -> f64 {
        let regions = self.regions(self.output().size.rect()).stages;
        let stages = self.stages.iter().zip(regions).filter(|(stage, _)| stage.paste().is_none());
        stages.map(|(stage, region)| stage.cost(region.size())).sum()
    }

    /// The bytes that go to a device and back for the whole picture, without halos.
    pub fn transfer_bytes(&self) -> usize {
        let stages = self.stages.iter().filter(|stage| stage.paste().is_none());
        let inputs = stages.clone().flat_map(|stage| &stage.inputs).map(|input| input.shape.bytes());
        inputs.chain(stages.map(|stage| stage.output().bytes())).sum()
    }
}
