//! `tilewright demo`: the main job on a generated picture.

use std::path::{Path, PathBuf};

use super::window;
use crate::backend::{Backends, Choice};
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::cli::options::machine::Machine;
use crate::cli::options::values::parse_dimensions;
use crate::cli::output::job_json::JobJson;
use crate::cli::output::print::{self, Json};
use crate::cli::output::progress;
use crate::cli::output::tile_plan::StageJson;
use crate::codec;
use crate::demo::sample;
use crate::job::{Job, Report, StageSummary};
use crate::recipe::{self, Recipe};
use crate::system::{self, Workspace, interrupt};

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct DemoArguments {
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

const SAMPLE: &str = "sample.tif";
const INVERTED: &str = "inverted.tif";

pub(in crate::cli) fn run(arguments: &DemoArguments) -> Result<()> {
    let DemoArguments { dir, size, json, machine } = arguments;
    let mut resources = machine.start()?;
    interrupt::cancel(&resources.workspace.control);
    let folder = dir.clone().unwrap_or_else(|| system::cache_folder().join("demo"));
    claim_folder(&folder)?;
    let source = folder.join(SAMPLE);
    let output = folder.join(INVERTED);
    let size = size.unwrap_or(sample::DEFAULT_SIZE);
    paint(&source, size, &resources.workspace)?;

    resources.device = choose_device(machine.device, &resources.backends);
    let picture = codec::open(&source, None)?;
    let recipe = Recipe { steps: vec![recipe::parse_step("invert", Path::new(""))?], ..Recipe::default() };
    let job = Job { picture: &picture, recipe: &recipe };
    let stages = job.plan(picture.format, &resources)?.stages;
    let report = progress::Progress::default().during(
        "Inverting",
        size.area(),
        &resources.workspace.control,
        || job.save(&output, true, &resources),
    )?;
    print::warnings(&source, &report.warnings);
    json.print(&JobJson::new(&report), || summary(&report, &stages))?;

    if json.is_on || !cfg!(feature = "window") || !system::has_display() {
        return Ok(());
    }
    match window::open(vec![source]) {
        // The job is done, and a display that cannot be used takes nothing from that.
        Err(error) if error.kind != Kind::Cancelled => {
            print::warnings(&output, &[Warning::new(Topic::Device, format!("it was not shown: {error}"))]);
            Ok(())
        }
        outcome => outcome,
    }
}

/// Marks the folder as the demo's, unless the demo would replace a file that it did not write.
fn claim_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).in_file(folder)?;
    let mark = folder.join(".tilewright-demo");
    for path in [folder.join(SAMPLE), folder.join(INVERTED)] {
        if path.exists() && !mark.exists() {
            let cause = "this file is not from an earlier demo, so it stays; choose another folder";
            return Err(Error::new(Kind::NameTaken, cause).in_file(&path));
        }
    }
    std::fs::write(&mark, format!("The demo may replace {SAMPLE} and {INVERTED} here.\n")).in_file(&mark)
}

fn paint(path: &Path, size: Size, workspace: &Workspace) -> Result<()> {
    // Painting has a progress bar of its own.
    let workspace = Workspace { control: workspace.control.child(), ..workspace.clone() };
    progress::Progress::default()
        .during("Painting", size.area(), &workspace.control, || sample::write(path, size, true, &workspace))
}

/// The demo is there to show OpenCL at work, so it does not ask whether the CPU would finish first.
fn choose_device(asked: Option<Choice>, backends: &Backends) -> Choice {
    let preferred = match asked {
        None => Choice::OpenCl,
        Some(Choice::Auto) => Choice::Gpu,
        Some(named) => return named,
    };
    if backends.get(preferred).is_ok() { preferred } else { Choice::Cpu }
}

fn summary(report: &Report, stages: &[StageSummary]) -> String {
    let size = Size::new(report.width, report.height);
    let speed = size.area() as f64 / report.seconds / 1e6;
    let mut rows = vec![
        ("Sample", format!("{}, {size}", print::path(&report.input))),
        ("Device", report.device.clone()),
    ];
    rows.extend(stages.iter().map(|stage| StageJson::new(stage).row()));
    let output = print::path(&report.output);
    rows.push(("Inverted", format!("{output}, in {:.2} s ({speed:.0} MP/s)", report.seconds)));
    print::table(rows)
}
