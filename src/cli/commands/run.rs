//! `tilewright run`: one file.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::options::tracing::Tracing;
use crate::cli::output::print::{self, Json};
use crate::cli::output::progress;
use crate::codec;
use crate::job::{Job, Report, Resources};
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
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

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { input, output, overwrite, json, edit, machine, tracing } = arguments;
    let recipe = edit.recipe()?;
    codec::output_format(output)?;
    let resources = Resources { trace: tracing.begin()?, ..machine.start()? };
    let control = &resources.workspace.control;
    interrupt::cancel(control);

    let picture = codec::open(input, recipe.input.page)?;
    let job = Job { picture: &picture, recipe: &recipe };
    let report = progress::with_bar(&print::path(output), picture.shape.size.area(), control, || {
        job.save(output, *overwrite, &resources)
    })?;
    let document = document(&report);
    print::warnings(input, &report.warnings.iter().map(ToString::to_string).collect::<Vec<_>>());
    tracing.save(resources.trace.as_deref())?;
    if json.json { json.print(&document, String::new) } else { Ok(()) }
}

/// What `--json` prints.
pub(in crate::cli) fn document(report: &Report) -> serde_json::Value {
    let warnings: Vec<String> = report.warnings.iter().map(ToString::to_string).collect();
    serde_json::json!({
        "input": report.input.to_string_lossy(), "output": report.output.to_string_lossy(),
        "width": report.width, "height": report.height, "backend": report.backend, "device": report.device,
        "tiles": report.tiles, "largest_buffer_bytes": report.largest_buffer_bytes,
        "device_bytes": report.device_bytes, "seconds": report.seconds, "warnings": warnings,
    })
}
