//! The arguments of `tilewright batch`, and its run.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::bars::Bars;
use super::report;
use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::batch::{self, Batch, BatchOptions, Conflict, Glob, Preflight, Shard, Template, WatchEvent};
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::options::tracing::Tracing;
use crate::cli::output::print::{self, Json};
use crate::job::Resources;
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    /// Files that are not pictures, and hidden ones, are passed over
    input_dir: PathBuf,
    /// Made if need be. Running a batch into it again does only what has changed
    output_dir: PathBuf,
    #[command(flatten)]
    json: Json,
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
    #[arg(long, value_name = "EXT", value_parser = batch::parse_format, help_heading = "Batch")]
    format: Option<String>,
    /// The outputs' names, from {stem}, {ext}, {folder}, {n:04}, {width} and {height} [default: {stem}]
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
}

pub(in crate::cli) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { input_dir, output_dir, json, flags, edit, machine, tracing } = arguments;
    let start = Instant::now();
    let options = Arc::new(BatchOptions {
        recipe: edit.recipe()?,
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
        return Err(Error::failed("this is a file, not a folder; \"tilewright run\" does one file")
            .in_file(&input_dir));
    }
    interrupt::cancel(&resources.workspace.control);

    let (batch, outcome) = if flags.watch {
        watch(&options, &resources, json)
    } else {
        let batch = Arc::new(Preflight::default().plan(&options, &resources.workspace.control)?);
        print::warnings(&options.folder, &batch.warnings);
        let outcome = if flags.dry_run {
            Ok(())
        } else {
            let _bars = Bars::show(&batch);
            batch.run(&resources)
        };
        if !flags.dry_run || json.json {
            report::troubles(batch.items.iter());
        }
        (Some(batch), outcome)
    };
    let seconds = start.elapsed().as_secs_f64();
    let text = || {
        batch
            .as_deref()
            .map_or_else(|| report::NOTHING.into(), |batch| report::text(batch, flags.dry_run, seconds))
    };
    json.print(&report::BatchJson::new(batch.as_deref(), seconds), text)?;
    if !flags.dry_run {
        tracing.save(resources.trace.as_deref())?;
    }
    outcome?;
    batch.map_or(Ok(()), |batch| verdict(&batch, flags.dry_run))
}

fn verdict(batch: &Batch, is_dry_run: bool) -> Result<()> {
    let failed = batch.totals().failed;
    if failed == 0 {
        return Ok(());
    }
    let verb = if is_dry_run { "would fail" } else { "failed" };
    let advice = match batch.items.iter().any(|item| item.is_conflict) {
        true => "; for names that are taken, choose another folder or --name, or --on-conflict rename",
        false => "",
    };
    Err(Error::failed(format!("{} of {} {verb}{advice}", grouped(failed), grouped(batch.items.len()))))
}

/// Reports each file as its round ends. Returns the last round.
fn watch(options: &Arc<BatchOptions>, resources: &Resources, json: Json) -> (Option<Arc<Batch>>, Result<()>) {
    let (mut last, mut bars, mut trouble) = (None::<Arc<Batch>>, None, None);
    let outcome = batch::watch(options, resources, |news| match news {
        WatchEvent::Starting(batch) => {
            print::warnings(&options.folder, &batch.warnings);
            bars = Bars::show(batch);
        }
        WatchEvent::Finished(batch) => {
            drop(bars.take());
            let fresh = report::changed_since(batch, last.as_deref());
            report::troubles(fresh.iter().copied());
            if !json.json {
                report::arrivals(batch, &fresh);
            }
            trouble.take_if(|_| batch.totals().planned == 0);
            last = Some(batch.clone());
        }
        WatchEvent::Unreachable(error) if trouble.as_ref() != Some(error) => {
            print::error(trouble.insert(error.clone()))
        }
        WatchEvent::Unreachable(_) => {}
    });
    (last, outcome)
}
