//! A recipe in memory, and its limits.

use std::path::Path;

use super::input::InputSettings;
use super::output::OutputSettings;
use super::syntax::{self, Typed};
use super::template::Template;
use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::filters::Step;

pub(crate) const MAX_STEPS: usize = 256;
const MAX_SHAPES: usize = 10_000;
const MAX_SPOTS: usize = 10_000;
const MAX_POINTS: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    pub input: InputSettings,
    pub steps: Vec<Step>,
    pub output: OutputSettings,
    /// Empty unless it lists outputs.
    pub deliveries: Vec<Delivery>,
    /// Only a picture's own edit has one.
    pub rating: Rating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rating {
    Rejected,
    /// Up to 5. With none, it has not been rated.
    Stars(u8),
}

impl Default for Rating {
    fn default() -> Self {
        Self::Stars(0)
    }
}

impl Rating {
    pub fn stars(self) -> u8 {
        if let Self::Stars(stars) = self { stars } else { 0 }
    }

    /// As XMP and recipes write it, or `None` if it has not been rated.
    pub fn number(self) -> Option<i8> {
        Some(if self == Self::Rejected { -1 } else { self.stars() as i8 }).filter(|&number| number != 0)
    }
}

/// One of several outputs. What it leaves out is as the command or the dialog has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Delivery {
    pub name: Option<Template>,
    /// An extension from [`super::parse_format`].
    pub format: Option<String>,
    /// Its own steps, which follow the shared ones, and its settings.
    pub own: Recipe,
}

impl Recipe {
    pub fn push(&mut self, step: Step) -> Result<()> {
        check_limits(self.steps.iter().chain([&step]))?;
        self.steps.push(step);
        Ok(())
    }

    /// Adds a step as it is typed, or a shape to the last step's mask. Paths may be relative to `base`.
    pub fn push_typed(&mut self, text: &str, base: &Path) -> Result<()> {
        match syntax::parse(text, base)? {
            Typed::Step(step) => self.push(step),
            Typed::Shape(shape) => {
                let mut step = self
                    .steps
                    .pop()
                    .ok_or_else(|| Error::usage("a mask comes after the step that it is for"))?;
                step.add_to_mask(shape).map_err(|error| error.at(step.filter.name))?;
                self.push(step)
            }
        }
    }
}

/// Fails if one recipe cannot hold these steps.
pub(crate) fn check_limits<'a>(steps: impl Iterator<Item = &'a Step> + Clone) -> Result<()> {
    let (shapes, spots) = (steps.clone().flat_map(Step::mask), steps.clone().flat_map(Step::spots));
    let points =
        shapes.clone().map(|shape| shape.points()).chain(spots.clone().map(|spot| spot.points())).sum();
    for (count, limit, what) in [
        (steps.count(), MAX_STEPS, "steps"),
        (shapes.count(), MAX_SHAPES, "shapes"),
        (spots.count(), MAX_SPOTS, "spots"),
        (points, MAX_POINTS, "points"),
    ] {
        if count > limit {
            return Err(Error::usage(format!("past the limit of {} {what}", grouped(limit))));
        }
    }
    Ok(())
}
