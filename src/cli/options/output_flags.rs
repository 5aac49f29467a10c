//! The flags that say how the result is to be written.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::recipe::{OUTPUT_OPTIONS, OptionKind, OptionValue, OutputOption, OutputSettings};

/// A flag for each entry of [`OUTPUT_OPTIONS`].
#[derive(Default)]
pub(super) struct OutputFlags {
    pub settings: OutputSettings,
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
                _ => matches.get_one::<OptionValue>(option.key).cloned(),
            };
            if let Some(value) = value {
                option.set(&mut self.settings, value);
            }
        }
        Ok(())
    }
}
