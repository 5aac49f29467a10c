//! `tilewright demo`: the main job on a generated picture.

use std::path::{Path, PathBuf};

use crate::backend::Choice;
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::geometry::Size;
use crate::cli::options::machine::Machine;
use crate::cli::options::values::parse_dimensions;
use crate::cli::output::print::{self, Json};
use crate::cli::output::progress;
use crate::cli::output::tile_plan::TilePlanSummary;
use crate::demo::sample;
use crate::job::Job;
use crate::recipe::{self, Recipe};
use crate::system::{self, Workspace, interrupt};
use crate::{codec, ui};

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    /// Where sample.tif and inverted.tif go [default: a folder in the user's cache]
    dir: Option<PathBuf>,
    /// The sample's size [default: 8165x4915]
    #[arg(long, value_name = "WxH", value_parser = parse_dimensions)]
    size: Option<Size>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    machine: Machine,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { dir, size, json, machine } = arguments;
    let mut resources = machine.start()?;
    let workspace = resources.workspace.clone();
    interrupt::cancel(&workspace.control);
    let folder = dir.clone().unwrap_or_else(|| system::cache_folder().join("demo"));
    std::fs::create_dir_all(&folder).in_file(&folder)?;
    let (source, output) = (folder.join("sample.tif"), folder.join("inverted.tif"));
    let mark = folder.join(".tilewright-demo");
    if let Some(path) = [&source, &output].into_iter().find(|path| path.exists() && !mark.exists()) {
        return Err(Error::failed(
            "this file is not from an earlier demo, so it stays; choose another folder",
        )
        .in_file(path));
    }
    std::fs::write(&mark, "The demo may replace sample.tif and inverted.tif here.\n").in_file(&mark)?;

    let size = size.unwrap_or(sample::DEFAULT_SIZE);
    let painting = Workspace { control: workspace.control.child(), ..workspace.clone() };
    progress::with_bar("Painting", size.area(), &painting.control, || {
        sample::write(&source, size, true, &painting)
    })?;

    if matches!(machine.device, None | Some(Choice::Auto)) {
        let best = if machine.device.is_none() { Choice::OpenCl } else { Choice::Gpu };
        resources.device = if resources.backends.get(best).is_ok() { best } else { Choice::Cpu };
    }
    let picture = codec::open(&source, None)?;
    let recipe = Recipe { steps: vec![recipe::parse_step("invert", Path::new(""))?], ..Recipe::default() };
    let job = Job { picture: &picture, recipe: &recipe };
    let plans = job.plan(picture.format, &resources)?.stages;
    let report = progress::with_bar("Inverting", size.area(), &workspace.control, || {
        job.save(&output, true, &resources)
    })?;
    print::warnings(&source, &report.warnings.iter().map(ToString::to_string).collect::<Vec<_>>());
    json.print(&super::run::document(&report), || {
        let speed = size.area() as f64 / report.seconds / 1e6;
        let rows =
            [("Sample", format!("{}, {size}", print::path(&source))), ("Device", report.device.clone())]
                .into_iter()
                .chain(plans.iter().map(|plan| TilePlanSummary::new(plan).row()))
                .chain([(
                    "Inverted",
                    format!("{}, in {:.2} s ({speed:.0} MP/s)", print::path(&output), report.seconds),
                )]);
        print::table(rows)
    })?;
    if json.json || !system::has_display() {
        return Ok(());
    }
    match ui::run(vec![source]) {
        // The job is done, and a display that cannot be used takes nothing from that.
        Err(error) if error.kind != Kind::Cancelled => {
            print::warnings(&output, &[format!("it was not shown: {error}")]);
            Ok(())
        }
        outcome => outcome,
    }
}
