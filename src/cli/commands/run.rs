//! `tilewright run`: one file.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::pipes::{Pipes, is_pipe};
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::warning::{Topic, Warning};
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::options::tracing::Tracing;
use crate::cli::output::job_json::JobJson;
use crate::cli::output::print::{self, Json};
use crate::cli::output::progress::Progress;
use crate::cli::output::unused_options;
use crate::codec::{self, Finished, Picture};
use crate::job::{Job, Report, Resources, Shared};
use crate::recipe::template::{self, NameFields};
use crate::recipe::{Recipe, parse_format};
use crate::storage::edits::saved_edit;
use crate::system::{Workspace, interrupt};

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
    /// The output's format, where it has no name to tell: for -, and for a recipe's outputs that give none
    #[arg(long, value_name = "EXT", value_parser = parse_format)]
    format: Option<String>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    progress: Progress,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    tracing: Tracing,
}

const INPUT_HELP: &str = "A file, or - for standard input. Its format is told from its content";

fn input_help() -> String {
    let mut help = format!("{INPUT_HELP}:");
    for format in codec::FORMATS.iter().filter(|format| format.can_read()) {
        help += &format!("\n\n{}: {}", format.name, format.reads);
    }
    help
}

fn output_help() -> String {
    let extensions: Vec<&str> =
        codec::FORMATS.iter().flat_map(|format| format.written_extensions()).copied().collect();
    format!(
        "A file, - for standard output, or a folder if the recipe lists outputs. Its extension picks the format: {}",
        extensions.join(", ")
    )
}

pub(in crate::cli) fn run(arguments: &RunArguments) -> Result<()> {
    let RunArguments { input, output, json, edit, machine, tracing, .. } = arguments;
    let mut recipe = edit.recipe()?;
    arguments.check(&recipe)?;
    let resources = Resources { trace: tracing.begin()?, ..machine.start()? };
    interrupt::cancel(&resources.workspace.control);
    if let Some(folders) = edit.saved_edits() {
        recipe = recipe.after_edit(&saved_edit(&folders, input)?).in_file(input)?;
    }

    let reports = if is_pipe(input) || is_pipe(output) {
        let pipes = Pipes::new(&resources.workspace)?;
        arguments.run_piped(&recipe, &pipes, &resources).map_err(|error| pipes.renamed(error))?
    } else {
        arguments.deliver(input, output, &recipe, &resources)?
    };
    resources.backends.rest();
    let mut warnings = Vec::new();
    for warning in reports.iter().flat_map(|report| &report.warnings) {
        if !warnings.contains(warning) {
            warnings.push(warning.clone());
        }
    }
    print::warnings(input, &warnings);
    tracing.save(resources.trace.as_deref())?;
    let files = Vec::from_iter(reports.iter().map(JobJson::new));
    if recipe.deliveries.is_empty() {
        json.print_if_on(&files[0])
    } else {
        json.print_if_on(&serde_json::json!({"files": files}))
    }
}

impl RunArguments {
    /// Refuses options that do not go together, before anything is read.
    fn check(&self, recipe: &Recipe) -> Result<()> {
        let is_listed = !recipe.deliveries.is_empty();
        let fault = match (is_pipe(&self.output), &self.format) {
            _ if is_pipe(&self.input) && self.edit.saved_edits().is_some() => {
                "standard input has no saved edit"
            }
            (true, _) if is_listed => "this recipe lists outputs, so it needs a folder for them",
            (true, _) if self.json.is_on => "--json and the picture cannot both go to standard output",
            (true, None) => "standard output needs --format, such as --format png",
            (true, Some(format)) if codec::writable_format(format)?.side_folder(&self.output).is_some() => {
                "this format is a folder of files, which cannot go to standard output"
            }
            (false, format) if !is_listed => {
                let named = codec::output_format(&self.output)?;
                if format.as_ref().is_none_or(|format| codec::writable_format(format) == Ok(named)) {
                    return Ok(());
                }
                "--format and the output's extension disagree"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(fault))
    }

    fn run_piped(&self, recipe: &Recipe, pipes: &Pipes, resources: &Resources) -> Result<Vec<Report>> {
        let output = self
            .format
            .as_ref()
            .filter(|_| is_pipe(&self.output))
            .map(|format| pipes.output(format))
            .transpose()?;
        let input =
            if is_pipe(&self.input) { pipes.receive(&resources.workspace)? } else { self.input.clone() };
        let Some(output) = output else { return self.deliver(&input, &self.output, recipe, resources) };
        let picture = codec::open(&input, recipe.input.page)?;
        let (finished, mut report) =
            self.write(Job { picture: &picture, recipe }, &output, resources, None)?;
        if finished.has_sidecars() {
            report.warnings.push(Warning::new(Topic::Metadata, "a pipe has no place for its world file"));
        }
        Pipes::send(&finished.file(), &resources.workspace)?;
        Ok(vec![report])
    }

    /// No output takes its name until all are whole.
    fn deliver(
        &self,
        input: &Path,
        output: &Path,
        recipe: &Recipe,
        resources: &Resources,
    ) -> Result<Vec<Report>> {
        let picture = codec::open(input, recipe.input.page)?;
        let outputs = if recipe.deliveries.is_empty() {
            vec![(output.to_owned(), recipe.clone())]
        } else {
            self.listed_outputs(&picture, output, recipe)?
        };
        let shared = (outputs.len() > 1).then(|| Shared::new(recipe.steps.len()));
        let (mut written, first_page) = (Vec::new(), recipe.input.page);
        for (path, recipe) in &outputs {
            written.push(match recipe.input.page.filter(|_| recipe.input.page != first_page) {
                Some(page) => {
                    self.write(Job { picture: &picture.page(page)?, recipe }, path, resources, None)?
                }
                None => self.write(Job { picture: &picture, recipe }, path, resources, shared.as_ref())?,
            });
        }
        let commit = |(finished, report): (Finished, Report)| {
            let start = Instant::now();
            finished.commit()?;
            Ok(Report {
                input: self.input.clone(),
                seconds: report.seconds + start.elapsed().as_secs_f64(),
                ..report
            })
        };
        written.into_iter().map(commit).collect()
    }

    fn write(
        &self,
        job: Job,
        path: &Path,
        resources: &Resources,
        shared: Option<&Shared>,
    ) -> Result<(Finished, Report)> {
        let control = resources.workspace.control.child();
        let resources = Resources {
            workspace: Workspace { control: control.clone(), ..resources.workspace.clone() },
            ..resources.clone()
        };
        let label = print::path(if is_pipe(&self.output) { &self.output } else { path });
        let (finished, mut report) =
            self.progress.during(&label, job.picture.shape.size.area(), &control, || {
                job.write(path, self.overwrite, &resources, shared)
                    .inspect(|_| control.advance(1.0 - control.progress()))
            })?;
        report.warnings.extend(unused_options::for_format(&job.recipe.output, codec::output_format(path)?));
        Ok((finished, report))
    }

    /// The path and the recipe of each output that a recipe lists. It makes their folders.
    fn listed_outputs(
        &self,
        picture: &Picture,
        folder: &Path,
        recipe: &Recipe,
    ) -> Result<Vec<(PathBuf, Recipe)>> {
        let (real, captured) =
            (std::path::absolute(&picture.path)?, picture.capture_time().unwrap_or_default());
        let mut outputs: Vec<(PathBuf, Recipe)> = Vec::new();
        let mut wanted = Vec::new();
        for delivery in &recipe.deliveries {
            let pages = recipe
                .for_delivery(delivery)?
                .for_each_page(&delivery.name.clone().unwrap_or_default(), picture.pages);
            wanted.extend(pages.into_iter().map(|own| (delivery, own)));
        }
        for (delivery, own) in wanted {
            let page = own.input.page.unwrap_or(1);
            let extension = match delivery.format.as_ref().or(self.format.as_ref()) {
                Some(chosen) => chosen.into(),
                None => codec::kept_extension(&picture.path, Some(picture.format)),
            };
            let fields = NameFields {
                stem: real.file_stem().unwrap_or_default(),
                extension: real.extension().unwrap_or_default(),
                folder: real.parent().and_then(Path::file_name).unwrap_or_default(),
                number: 1,
                size: Job { picture: &picture.page(page)?, recipe: &own }
                    .describe(codec::writable_format(&extension)?)
                    .in_file(&picture.path)?
                    .shape
                    .size,
                captured: &captured,
                page,
            };
            let name =
                delivery.name.clone().unwrap_or_default().fill(&fields).with_added_extension(extension);
            template::check(&name).in_file(&picture.path)?;
            let path = folder.join(name);
            if outputs.iter().any(|(other, _)| other.as_os_str().eq_ignore_ascii_case(&path)) {
                return Err(Error::usage("two of the recipe's outputs have this name").in_file(&path));
            } else if picture.is_at(&path) {
                return Err(
                    Error::new(Kind::NameTaken, "this is the input, so it is not replaced").in_file(&path)
                );
            }
            outputs.push((path, own));
        }
        for parent in outputs.iter().filter_map(|(path, _)| path.parent()) {
            std::fs::create_dir_all(parent).in_file(parent)?;
        }
        Ok(outputs)
    }
}
