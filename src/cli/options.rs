//! The options that several commands share.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::backend::{Backends, Caps, Choice};
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::colour::Profile;
use crate::job::Resources;
use crate::recipe::{self, OUTPUT_OPTIONS, OptionKind, OptionValue, OutputOption, OutputSettings, Recipe};
use crate::system::Workspace;

/// What to do to each picture.
#[derive(Args)]
pub(super) struct Edit {
    /// name, name:value or name:key=value,key=value; "tilewright filters" lists them
    #[arg(value_name = "STEP")]
    steps: Vec<String>,
    /// Steps and output settings from a file; typed steps follow its steps, and options win over its settings
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Read the input as srgb, linear, display-p3, adobe-rgb or an ICC file, whatever it says itself
    #[arg(long, value_name = "PROFILE", value_parser = |name: &str| Profile::named(name, Path::new("")), help_heading = "Input")]
    assume_profile: Option<Profile>,
    /// The page of a multi-page input, from 1
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Input")]
    page: Option<usize>,
    #[command(flatten)]
    output: OutputFlags,
}

/// A flag for each entry of [`OUTPUT_OPTIONS`].
#[derive(Default)]
struct OutputFlags {
    settings: OutputSettings,
}

impl Args for OutputFlags {
    fn augment_args(command: Command) -> Command {
        command.args(OUTPUT_OPTIONS.iter().map(output_flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn output_flag(option: &'static OutputOption) -> Arg {
    let flag = Arg::new(option.key).long(option.key).help(option.help).help_heading("Output");
    match option.value_name {
        None => flag.action(ArgAction::SetTrue),
        Some(value_name) => {
            flag.value_name(value_name).value_parser(|typed: &str| option.kind().parse(typed))
        }
    }
}

impl FromArgMatches for OutputFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in OUTPUT_OPTIONS {
            let value = match option.kind() {
                OptionKind::Switch => matches.get_flag(option.key).then_some(OptionValue::Switch(true)),
                _ => matches.get_one::<OptionValue>(option.key).copied(),
            };
            if let Some(value) = value {
                option.set(&mut self.settings, value);
            }
        }
        Ok(())
    }
}

impl Edit {
    /// The recipe file with the typed steps and options laid over it, all checked.
    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe = self.recipe.as_deref().map(Recipe::load).transpose()?.unwrap_or_default();
        for step in &self.steps {
            recipe.push(recipe::parse_step(step, Path::new(""))?)?;
        }
        recipe.input.profile = self.assume_profile.clone().or(recipe.input.profile);
        recipe.input.page = self.page.or(recipe.input.page);
        recipe.output.overlay(&self.output.settings);
        Ok(recipe)
    }
}

/// What the work may use.
#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub(super) struct Machine {
    /// auto: whatever finishes first; cpu; gpu; opencl: the best device of any type; or an index from "tilewright devices" [default: auto]
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<Choice>,
    /// The budget for pixels in memory (256MiB, 2G); beyond it they go to a scratch file [default: a quarter of memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Lower the device's limit for one allocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_alloc: Option<usize>,
    /// Lower the total that may be allocated on the device
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    device_memory: Option<usize>,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<usize>,
    /// Where scratch files go [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
}

impl Machine {
    /// Sets the number of threads for the whole process.
    pub fn start(&self) -> Result<Resources> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(1024)).build_global();
            pool.map_err(|error| Error::failed(format!("cannot start {threads} threads: {error}")))?;
        }
        let mut workspace = Workspace::default();
        workspace.memory = self.memory.unwrap_or(workspace.memory);
        workspace.scratch = self.scratch.clone().unwrap_or(workspace.scratch);
        let backends = Backends::new(Caps { max_alloc: self.max_alloc, device_memory: self.device_memory });
        Ok(Resources::new(backends.into(), self.device.unwrap_or_default(), workspace))
    }
}

pub(super) fn parse_count(typed: &str) -> Result<usize> {
    typed
        .parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| Error::usage("must be a whole number from 1 up"))
}

pub(super) fn parse_dimensions(typed: &str) -> Result<Size> {
    let (width, height) =
        typed.split_once(['x', 'X', '×']).ok_or_else(|| Error::usage("must be like 8165x4915"))?;
    Size::new(parse_count(width)?, parse_count(height)?).within_limits()
}

/// `K`, `KiB` and `KB` all mean 1024, as they do for memory.
fn parse_size(typed: &str) -> Result<usize> {
    let lower = typed.trim().to_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    let bytes = bytes.filter(|bytes| (1.0..1e18).contains(bytes));
    bytes.map(|bytes| bytes as usize).ok_or_else(|| Error::usage("must be a size such as 256MiB or 2G"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_however_they_are_spelled() {
        let sizes = ["4096", "4k", "4 KiB", "1.5MB", "2G"].map(|typed| parse_size(typed).unwrap());
        assert_eq!(sizes, [4096, 4096, 4096, 3 << 19, 2 << 30]);
        assert!(["", "0", "-1G", "lots", "2X", "1e99"].iter().all(|typed| parse_size(typed).is_err()));
    }
}
