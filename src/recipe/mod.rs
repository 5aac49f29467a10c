//! Steps and output settings, from TOML and from the command line.
//!
//! A recipe that exists has been checked whole, its table files read, before any pixel is.

mod input;
mod output;
mod syntax;
pub(crate) mod template;

mod steps;

mod delivery;

mod file;
mod merge;
mod pasting;

mod salvage;

pub(crate) use delivery::parse_format;
pub(crate) use input::InputSettings;
pub(crate) use output::{
    DialogSection, OUTPUT_OPTIONS, OptionKind, OptionValue, OutputOption, OutputSettings, OutputTarget,
};
pub(crate) use pasting::OwnWork;
pub(crate) use steps::{Delivery, MAX_STEPS, Rating, Recipe, check_limits};
pub(crate) use syntax::{is_mask, parse_step};
pub(crate) use template::Template;
