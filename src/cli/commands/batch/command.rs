//! The arguments of `tilewright batch`, and its run.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::bars::Bars;
use super::csv_report::{self, CsvReport};
use super::report::{self, BatchJson};
use super::watch_log::WatchLog;
use crate::base::error::{Error, InFile, Kind, Result};
use crate::batch::{self, Batch, BatchOptions, Conflict, Glob, Preflight, Shard, Trials};
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::options::tracing::Tracing;
use crate::cli::output::print::{self, Json};
use crate::cli::output::progress::Progress;
use crate::cli::output::unused_options;
use crate::job::Resources;
use crate::recipe::{Template, parse_format};
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct BatchArguments {
    /// Files that are not pictures, and hidden ones, are passed over
    input_dir: PathBuf,
    /// Made if need be. Running a batch into it again does only what has changed
    output_dir: PathBuf,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    progress: Progress,
    #[command(flatten)]
    flags: BatchFlags,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    tracing: Tracing,
}

#[derive(clap::Args)]
struct BatchFlags {
    /// Take subfolders too, and mirror them
    #[arg(long, help_heading = "Batch")]
    recursive: bool,
    /// Take only the files that match, in any letter case; may be given again
    #[arg(long, value_name = "GLOB", help_heading = "Batch")]
    include: Vec<Glob>,
    /// Leave out the files and folders that match; may be given again
    #[arg(long, value_name = "GLOB", help_heading = "Batch")]
    exclude: Vec<Glob>,
    /// The outputs' format [default: each input's own, or TIFF for one that is only read]
    #[arg(long, value_name = "EXT", value_parser = parse_format, help_heading = "Batch")]
    format: Option<String>,
    /// The outputs' names, from {stem}, {ext}, {folder}, {n:04}, {width}, {height}, {date} and {page} [default: {stem}]
    #[arg(long, value_name = "TEMPLATE", help_heading = "Batch")]
    name: Option<Template>,
    /// For a name that another file has: fail, skip, rename or overwrite [default: fail]
    #[arg(long, value_name = "ACTION", help_heading = "Batch")]
    on_conflict: Option<Conflict>,
    /// Write nothing; list what would happen, with conflicts, format limits and the disk space needed
    #[arg(long, help_heading = "Batch")]
    dry_run: bool,
    /// Keep going, and process each new file once it has stopped growing
    #[arg(long, conflicts_with = "dry_run", help_heading = "Batch")]
    watch: bool,
    /// Do share K of N, for a Slurm array or GNU parallel on a shared folder
    #[arg(long, value_name = "K/N", help_heading = "Batch")]
    shard: Option<Shard>,
    /// Write a row for each output, with its status, size and SHA-256
    #[arg(long, value_name = "FILE.csv", value_parser = csv_report::parse_path, conflicts_with = "dry_run", help_heading = "Batch")]
    report: Option<PathBuf>,
}

/// The status is a failure if any file failed.
pub(in crate::cli) fn run(arguments: BatchArguments) -> Result<ExitCode> {
    let BatchArguments { input_dir, output_dir, json, progress, flags, edit, machine, tracing } = arguments;
    let start = Instant::now();
    let options = Arc::new(BatchOptions {
        recipe: edit.recipe()?,
        saved_edits: edit.saved_edits(),
        without_rejected: false,
        sources: vec![input_dir.clone()],
        recursive: flags.recursive,
        include: flags.include,
        exclude: flags.exclude,
        shard: flags.shard,

        folder: output_dir,
        format: flags.format,
        name: flags.name.unwrap_or_default(),
        on_conflict: flags.on_conflict.unwrap_or_default(),
    });
    let resources = Resources { trace: tracing.begin()?, ..machine.start()? };
    if input_dir.is_file() {
        let cause = "this is a file, not a folder; \"tilewright run\" does one file";
        return Err(Error::new(Kind::Io, cause).in_file(&input_dir));
    }
    interrupt::cancel(&resources.workspace.control);
    if flags.report.as_ref().is_some_and(|report| report.parent() == Some(&options.folder)) {
        std::fs::create_dir_all(&options.folder).in_file(&options.folder)?;
    }
    let csv_report = flags.report.as_deref().map(CsvReport::begin).transpose()?;

    // An error that stops the batch is returned only after the report on what was done before it.
    let (batch, outcome) = if flags.watch {
        let mut log = WatchLog::new(json, progress);
        let outcome = batch::watch(&options, &resources, |event| log.show(event));
        (log.last_round, outcome)
    } else {
        let batch = Arc::new(plan(&options, &resources, flags.dry_run)?);
        let outcome = run_once(&batch, &resources, flags.dry_run, json, progress);
        (Some(batch), outcome)
    };
    if !progress.quiet || json.is_on || flags.dry_run {
        print_report(batch.as_deref(), start.elapsed().as_secs_f64(), flags.dry_run, json)?;
    }
    if let Some(csv_report) = csv_report {
        // Ctrl-C is how a watch ends, and is no reason to leave the checksums out.
        let control =
            if flags.watch { &crate::base::control::Control::new() } else { &resources.workspace.control };
        csv_report.write(batch.as_deref(), control)?;
    }
    if !flags.dry_run {
        tracing.save(resources.trace.as_deref())?;
    }
    outcome?;
    if let Some(failures) = batch.and_then(|batch| report::failure_count(&batch, flags.dry_run)) {
        print::failure(&failures);
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Trials take time, so a real run makes them only if the disk may be too small.
fn plan(options: &Arc<BatchOptions>, resources: &Resources, is_dry_run: bool) -> Result<Batch> {
    let (mut preflight, workspace) = (Preflight::default(), &resources.workspace);
    if !is_dry_run {
        let batch = preflight.plan(options, &workspace.control)?;
        if batch.free_bytes.is_none_or(|free| free / 4 > batch.needed_bytes) {
            return Ok(batch);
        }
    }
    preflight.trials = Some(Trials { workspace: workspace.clone(), patience: Duration::from_secs(3) });
    preflight.plan(options, &workspace.control)
}

fn run_once(
    batch: &Arc<Batch>,
    resources: &Resources,
    is_dry_run: bool,
    json: Json,
    progress: Progress,
) -> Result<()> {
    print::warnings(&batch.options.folder, &batch.warnings);
    print::warnings(&batch.options.folder, &unused_options::for_batch(batch));
    if is_dry_run {
        // The plan that is printed for people shows the problems already.
        if json.is_on {
            report::print_problems(&batch.items);
        }
        return Ok(());
    }
    let bars = Bars::show(batch, progress);
    let outcome = batch.run(resources);
    drop(bars);
    report::print_problems(&batch.items);
    outcome
}

/// `batch` is `None` for a watch that never saw a picture.
fn print_report(batch: Option<&Batch>, seconds: f64, is_dry_run: bool, json: Json) -> Result<()> {
    match batch {
        None => json.print(&BatchJson::empty(seconds), || report::NO_PICTURES.into()),
        Some(batch) if json.is_on => json.print_if_on(&BatchJson::new(batch, seconds)),
        Some(batch) if is_dry_run => print::line(&report::plan(batch)),
        Some(batch) => print::line(&report::summary(batch, seconds)),
    }
}
