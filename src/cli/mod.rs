//! The command line: a thin front on jobs, batches and the window.

mod output;

mod options;

mod commands;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::commands::{batch, bench, demo, devices, filters, generate, info, run};
use self::output::print;
use crate::base::error::{Kind, Result, contain_panic};
use crate::base::text::printable;
use crate::system;

/// Edits pictures that are too big for other editors. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "tilewright", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<CliCommand>,
    /// Pictures, a folder or a recipe to open in the window
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Process one file
    Run(run::RunArguments),
    /// Process a folder
    Batch(batch::BatchArguments),
    /// Describe a file: size, format, depth, pages, profile, metadata and tile plan
    Info(info::InfoArguments),
    /// List every OpenCL device with its limits
    Devices(print::Json),
    /// List every filter with its parameters, ranges and defaults
    Filters(print::Json),
    /// Measure this machine's devices
    Bench(bench::BenchArguments),
    /// Make a large sample, invert it and show it
    Demo(demo::DemoArguments),
    /// Print the man page, or completions for a shell
    Generate { what: generate::Artifact },
}

pub(crate) fn main() -> ExitCode {
    // A panic is reported as the failure of the file that caused it.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    contain_panic(|| dispatch(parse())).unwrap_or_else(|error| {
        print::error(&error);
        ExitCode::from(match error.kind {
            Kind::Usage => 2,
            Kind::Cancelled => system::interrupt::STATUS,
            _ => 1,
        })
    })
}

/// Ends the process if the arguments are wrong, or ask for help.
fn parse() -> CommandLine {
    let refusal = match CommandLine::try_parse() {
        Ok(line) => return line,
        Err(refusal) => refusal,
    };
    if !refusal.use_stderr() || std::env::args_os().all(|argument| is_printable(&argument)) {
        refusal.exit();
    }
    // Clap quotes arguments as they are, and a shell's pattern can make any file's name an argument.
    for line in refusal.to_string().lines() {
        print::error_line(line);
    }
    std::process::exit(refusal.exit_code())
}

fn is_printable(argument: &OsStr) -> bool {
    let text = argument.to_string_lossy();
    printable(&text) == text
}

fn dispatch(line: CommandLine) -> Result<ExitCode> {
    match line.command {
        None => {
            system::close_own_console();
            system::avoid_full_shader_cache();
            commands::window::open(line.paths)?;
        }
        Some(CliCommand::Run(arguments)) => run::run(&arguments)?,
        Some(CliCommand::Batch(arguments)) => return batch::run(arguments),
        Some(CliCommand::Info(arguments)) => info::run(&arguments)?,
        Some(CliCommand::Devices(json)) => devices::run(json)?,
        Some(CliCommand::Filters(json)) => filters::run(json)?,
        Some(CliCommand::Bench(arguments)) => bench::run(&arguments)?,
        Some(CliCommand::Generate { what }) => generate::run(what, CommandLine::command())?,
        Some(CliCommand::Demo(arguments)) => demo::run(&arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
