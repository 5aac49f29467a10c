//! Steps and output settings, from TOML and from the command line.
//!
//! A recipe that exists has been checked whole, its table files read, before any pixel is.

mod file;
mod input;
mod output;
mod syntax;

mod salvage;

pub(crate) use input::InputSettings;
pub(crate) use output::{
    DialogSection, OUTPUT_OPTIONS, OptionKind, OptionValue, OutputOption, OutputSettings, OutputTarget,
};
pub(crate) use syntax::parse_step;

use crate::base::error::{Error, Result};
use crate::filters::Step;

pub(crate) const MAX_STEPS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    pub input: InputSettings,
    pub steps: Vec<Step>,
    pub output: OutputSettings,
}

impl Recipe {
    pub fn push(&mut self, step: Step) -> Result<()> {
        if self.steps.len() >= MAX_STEPS {
            return Err(Error::usage(format!("past the limit of {MAX_STEPS} steps")));
        }
        self.steps.push(step);
        Ok(())
    }
}
