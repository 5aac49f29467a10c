//! A recipe in memory, and its limits.

use std::path::Path;

use super::input::InputSettings;
use super::output::OutputSettings;
use super::syntax::{self, Typed};
use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::filters::{MaskShape, Step};

pub(crate) const MAX_STEPS: usize = 256;
const MAX_SHAPES: usize = 10_000;
const MAX_POINTS: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    pub input: InputSettings,
    pub steps: Vec<Step>,
    pub output: OutputSettings,
}

impl Recipe {
    pub fn push(&mut self, step: Step) -> Result<()> {
        if self.steps.len() >= MAX_STEPS {
            return Err(past_the_limit(MAX_STEPS, "steps"));
        }
        self.check_room_for(step.mask())?;
        self.steps.push(step);
        Ok(())
    }

    /// Adds a step as it is typed, or a shape to the last step's mask. Paths may be relative to `base`.
    pub fn push_typed(&mut self, text: &str, base: &Path) -> Result<()> {
        match syntax::parse(text, base)? {
            Typed::Step(step) => self.push(step),
            Typed::Shape(shape) => {
                self.check_room_for(std::slice::from_ref(&shape))?;
                let step = self
                    .steps
                    .last_mut()
                    .ok_or_else(|| Error::usage("a mask comes after the step that it is for"))?;
                step.add_to_mask(shape).map_err(|error| error.at(step.filter.name))
            }
        }
    }

    fn check_room_for(&self, added: &[MaskShape]) -> Result<()> {
        let shapes = self.steps.iter().flat_map(Step::mask).chain(added);
        if shapes.clone().count() > MAX_SHAPES {
            return Err(past_the_limit(MAX_SHAPES, "shapes"));
        }
        if shapes.map(MaskShape::points).sum::<usize>() > MAX_POINTS {
            return Err(past_the_limit(MAX_POINTS, "points"));
        }
        Ok(())
    }
}

fn past_the_limit(limit: usize, what: &str) -> Error {
    Error::usage(format!("past the limit of {} {what}", grouped(limit)))
}
