//! `tilewright run`: one file.

use std::path::PathBuf;

use super::options::{Edit, Machine};
use super::print::{self, Json};
use super::progress;
use super::tracing::Tracing;
use crate::base::error::{InFile, Result};
use crate::codec;
use crate::engine::Engine;
use crate::job::Job;
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    #[arg(help = INPUT_HELP, long_help = input_help())]
    input: PathBuf,
    #[arg(help = output_help())]
    output: PathBuf,
    /// Replace an existing output, the input itself included
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    tracing: Tracing,
}

const INPUT_HELP: &str = "Its format is told from its content";

fn input_help() -> String {
    let read = codec::FORMATS.iter().filter(|format| format.can_read());
    read.fold(format!("{INPUT_HELP}:"), |text, format| format!("{text}\n\n{}: {}", format.name, format.reads))
}

fn output_help() -> String {
    let written = codec::FORMATS.iter().filter(|format| format.can_write());
    let extensions: Vec<&str> = written.flat_map(|format| format.extensions).copied().collect();
    format!("Its extension picks the format: {}", extensions.join(", "))
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { input, output, overwrite, json, edit, machine, tracing } = arguments;
    let (recipe, format, trace) = (edit.recipe()?, codec::output_format(output)?, tracing.begin()?);
    let (backends, workspace) = machine.start()?;
    interrupt::cancel(&workspace.control);

    let picture = codec::open(input, edit.page)?;
    let job = Job { picture: &picture, recipe: &recipe, assume_profile: edit.assume_profile.as_ref() };
    let outline = job.outline(format).in_file(output)?;
    let decision = backends.decide(
        machine.device.unwrap_or_default(),
        &outline.pipeline,
        1,
        rayon::current_num_threads(),
    )?;
    let mut engine = Engine::new(decision.backend);
    engine.trace = trace;

    let report =
        progress::with_bar(&print::path(output), picture.shape.size.area(), &workspace.control, || {
            job.run(outline, output, *overwrite, &engine, &workspace)
        })?;
    print::warnings(input, &report.warnings);
    tracing.save(engine.trace.as_deref())?;
    if json.json { json.print(&report, String::new) } else { Ok(()) }
}
