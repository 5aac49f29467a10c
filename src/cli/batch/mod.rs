//! `tilewright batch`: a folder.

mod bars;
mod report;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use self::bars::Bars;
use super::options::{Edit, Machine};
use super::print::{self, Json};
use super::tracing::Tracing;
use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::batch::{self, Batch, Conflict, Glob, News, Order, Planner, Shard, Template};
use crate::job::Resources;
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Files that are not pictures, and hidden ones, are passed over
    input_dir: PathBuf,
    /// Made if need be. Running a batch into it again does only what has changed
    output_dir: PathBuf,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    tracing: Tracing,
}

#[derive(clap::Args)]
struct Options {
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

pub(super) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { input_dir, output_dir, json, options, edit, machine, tracing } = arguments;
    let start = Instant::now();
    let order = Arc::new(Order {
        recipe: edit.recipe()?,
        sources: vec![input_dir.clone()],
        recursive: options.recursive,
        include: options.include,
        exclude: options.exclude,
        shard: options.shard,

        folder: output_dir,
        format: options.format,
        name: options.name.unwrap_or_default(),
        on_conflict: options.on_conflict.unwrap_or_default(),
    });
    let resources = Resources { trace: tracing.begin()?, ..machine.start()? };
    if input_dir.is_file() {
        return Err(Error::failed("this is a file, not a folder; \"tilewright run\" does one file")
            .in_file(&input_dir));
    }
    interrupt::cancel(&resources.workspace.control);

    let (batch, outcome) = if options.watch {
        watch(&order, &resources, json)
    } else {
        let batch = Arc::new(Planner::default().plan(&order, &resources.workspace.control)?);
        print::warnings(&order.folder, &batch.warnings);
        let outcome = if options.dry_run {
            Ok(())
        } else {
            let _bars = Bars::show(&batch);
            batch.run(&resources)
        };
        if !options.dry_run || json.json {
            report::troubles(batch.items.iter());
        }
        (Some(batch), outcome)
    };
    let seconds = start.elapsed().as_secs_f64();
    let text = || {
        batch
            .as_deref()
            .map_or_else(|| report::NOTHING.into(), |batch| report::text(batch, options.dry_run, seconds))
    };
    json.print(&report::Document::new(batch.as_deref(), seconds), text)?;
    if !options.dry_run {
        tracing.save(resources.trace.as_deref())?;
    }
    outcome?;
    batch.map_or(Ok(()), |batch| verdict(&batch, options.dry_run))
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
fn watch(order: &Arc<Order>, resources: &Resources, json: Json) -> (Option<Arc<Batch>>, Result<()>) {
    let (mut last, mut bars, mut trouble) = (None::<Arc<Batch>>, None, None);
    let outcome = batch::watch(order, resources, |news| match news {
        News::Starting(batch) => {
            print::warnings(&order.folder, &batch.warnings);
            bars = Bars::show(batch);
        }
        News::Finished(batch) => {
            drop(bars.take());
            let fresh = report::changed_since(batch, last.as_deref());
            report::troubles(fresh.iter().copied());
            if !json.json {
                report::arrivals(batch, &fresh);
            }
            trouble.take_if(|_| batch.totals().planned == 0);
            last = Some(batch.clone());
        }
        News::Trouble(error) if trouble.as_ref() != Some(error) => {
            print::error(trouble.insert(error.clone()))
        }
        News::Trouble(_) => {}
    });
    (last, outcome)
}
