//! `tilewright run`: one file.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::options::tracing::Tracing;
use crate::cli::output::job_json::JobJson;
use crate::cli::output::print::{self, Json};
use crate::cli::output::{progress, unused_options};
use crate::codec;
use crate::job::{Job, Resources};
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct RunArguments {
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
    let mut help = format!("{INPUT_HELP}:");
    for format in codec::FORMATS.iter().filter(|format| format.can_read()) {
        help += &format!("\n\n{}: {}", format.name, format.reads);
    }
    help
}

fn output_help() -> String {
    let written = codec::FORMATS.iter().filter(|format| format.can_write());
    let extensions: Vec<&str> = written.flat_map(|format| format.extensions).copied().collect();
    format!("Its extension picks the format: {}", extensions.join(", "))
}

pub(in crate::cli) fn run(arguments: &RunArguments) -> Result<()> {
    let RunArguments { input, output, overwrite, json, edit, machine, tracing } = arguments;
    let recipe = edit.recipe()?;
    let format = codec::output_format(output)?;
    let resources = Resources { trace: tracing.begin()?, ..machine.start()? };
    let control = &resources.workspace.control;
    interrupt::cancel(control);

    let picture = codec::open(input, recipe.input.page)?;
    let job = Job { picture: &picture, recipe: &recipe };
    let mut report = progress::with_bar(&print::path(output), picture.shape.size.area(), control, || {
        job.save(output, *overwrite, &resources)
    })?;
    report.warnings.extend(unused_options::for_format(&recipe.output, format));
    print::warnings(input, &report.warnings);
    tracing.save(resources.trace.as_deref())?;
    json.print_if_on(&JobJson::new(&report))
}
