//! The command line: a thin front on jobs, batches and the window.

mod output;

mod options;

mod commands;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::commands::{batch, bench, demo, devices, filters, generate, info, run};
use self::output::print;
use crate::base::error::{Error, Kind, Result, contain_panic};
use crate::base::text::{alternatives, printable};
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
    Filters(filters::FiltersArguments),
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
    system::survive_file_size_limit();
    contain_panic(|| check_command_name().and_then(|()| dispatch(parse()))).unwrap_or_else(|error| {
        print::error(&error);
        ExitCode::from(match error.kind {
            Kind::Usage => 2,
            Kind::Cancelled => system::interrupt::STATUS,
            _ => 1,
        })
    })
}

/// Refuses a first argument that was meant as a command, which would otherwise open the window: a
/// plain word that names no file, and is near a command's name or has more arguments after it.
fn check_command_name() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let word = arguments.next().and_then(|word| word.into_string().ok()).unwrap_or_default();
    let is_plain = !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphabetic());
    if !is_plain || word == "help" || CliCommand::has_subcommand(&word) || Path::new(&word).exists() {
        return Ok(());
    }
    let line = CommandLine::command();
    let names: Vec<&str> = line.get_subcommands().map(clap::Command::get_name).chain(["help"]).collect();
    // Two letters that changed places count as one slip.
    let slips = |name: &str| strsim::osa_distance(&word.to_lowercase(), name);
    let advice = match names.iter().min_by_key(|name| slips(name)) {
        Some(name) if slips(name) <= name.len().div_ceil(3) => format!("did you mean \"{name}\"?"),
        _ if arguments.next().is_some() => format!("choose {}", alternatives(names.iter().copied())),
        _ => return Ok(()),
    };
    Err(Error::usage(format!("\"{word}\" is neither a command nor a file; {advice}")))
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
        Some(CliCommand::Filters(arguments)) => filters::run(arguments)?,
        Some(CliCommand::Bench(arguments)) => bench::run(&arguments)?,
        Some(CliCommand::Generate { what }) => generate::run(what, CommandLine::command())?,
        Some(CliCommand::Demo(arguments)) => demo::run(&arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
