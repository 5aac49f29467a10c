//! One picture, through a recipe, into one file.

use std::path::Path;
use std::time::Instant;

use super::delivery::{idle_input, jpeg_work};
use super::original::check_decoded_whole;
use super::outline::{Job, Outline};
use super::report::{Description, Plan, Report, StageSummary};
use super::resources::Resources;
use super::sharing::Shared;
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::{self, Book, Finished, Format};
use crate::engine::access_of;
use crate::plan::Access;
use crate::raster::Shape;

/// The share of the progress bar that is kept for getting the file safely onto the disk.
const FINISHING: f64 = 0.02;

impl<'a> Job<'a> {
    /// Fails if the steps cannot apply to this picture, or if `format` cannot hold the result.
    pub fn describe(self, format: &Format) -> Result<Description> {
        let Outline { shape, metadata, options, warnings, .. } = self.outline(format)?;
        let shape = match options.special_samples() {
            Some(samples) => Shape { layout: samples.layout(), ..shape },
            None => format.stored_shape(shape, &metadata),
        };
        let pages = if self.is_book() { self.check_book(format).map(|()| self.picture.pages)? } else { 1 };
        Ok(Description { shape, bytes: pages * format.estimate_bytes(shape, &options), warnings })
    }

    /// Where and how the job would run, for an output of this format.
    pub fn plan(self, format: &Format, resources: &Resources) -> Result<Plan> {
        let mut outline = self.outline(format)?;
        let pipeline = outline.chain.schedule(outline.shape.layout.depth);
        let workspace = &resources.workspace;
        let (engine, reason) = resources.engine_for(
            &pipeline,
            jpeg_work(&outline, &pipeline, format, workspace),
            outline.queries,
        )?;
        let access = idle_input(&outline, workspace).as_ref().map_or(Access::Decoded, access_of);
        let plan = engine.plan(&pipeline, access, workspace.share(2).memory);
        Ok(Plan {
            device: engine.backend.name(),
            reason,
            stages: plan.stages.iter().map(|stage| StageSummary::new(stage, plan.lanes)).collect(),
        })
    }

    /// Writes the output and gives it its name. Call it from a thread that is not rayon's.
    pub fn save(self, output: &Path, overwrite: bool, resources: &Resources) -> Result<Report> {
        let start = Instant::now();
        let (finished, report) = self.write(output, overwrite, resources, None)?;
        finished.commit()?;
        resources.workspace.control.advance(FINISHING);
        Ok(Report { seconds: start.elapsed().as_secs_f64(), ..report })
    }

    /// Writes the output whole, and leaves it to the caller to give it its name. `shared` is for one of
    /// several outputs of the picture.
    pub fn write(
        self,
        output: &Path,
        overwrite: bool,
        resources: &Resources,
        shared: Option<&Shared>,
    ) -> Result<(Finished, Report)> {
        let (start, workspace) = (Instant::now(), &resources.workspace);
        let (finished, mut report) = if self.is_book() {
            self.write_book(output, overwrite, resources)?
        } else {
            let create = |outline: &Outline| {
                codec::create(
                    output,
                    outline.shape,
                    &outline.metadata,
                    &outline.options,
                    overwrite,
                    workspace,
                )
            };
            let (file, report) = self.fill(output, create, (resources, 1.0 - FINISHING), shared)?;
            (file.finish()?, report)
        };
        if self.recipe.output.keep_dates {
            finished.file().set_modified(self.picture.modified()?).in_file(output)?;
        }
        workspace.control.check()?;
        check_decoded_whole(self.picture, output)?;
        report.warnings.extend(self.picture.decoding_warnings());
        report.warnings.extend(finished.warning());
        report.warnings.extend(self.check_name(output)?);
        Ok((finished, Report { seconds: start.elapsed().as_secs_f64(), ..report }))
    }

    fn check_book(self, format: &Format) -> Result<()> {
        if Book::suits(format, &self.recipe.output.write) {
            return Ok(());
        }
        Err(Error::usage(format!(
            "its {} pages need a TIFF that is not cloud-optimised, or a name for each, such as {{stem}}-{{page}} in a batch",
            self.picture.pages
        ))
        .in_file(&self.picture.path))
    }

    /// Each page is a job of its own, so the steps measure it by itself. The report has the first one's size.
    fn write_book(self, output: &Path, overwrite: bool, resources: &Resources) -> Result<(Finished, Report)> {
        self.check_book(codec::output_format(output)?)?;
        let (book, pages) = (Book::create(output, overwrite)?, self.picture.pages);
        let resources = Resources { similar_jobs: resources.similar_jobs * pages, ..resources.clone() };
        let mut whole: Option<Report> = None;
        for page in 1..=pages {
            let write = || {
                let job = Job { picture: &self.picture.page(page)?, ..self };
                let create = |outline: &Outline| {
                    book.page(outline.shape, &outline.metadata, &outline.options, &resources.workspace)
                };
                let (file, report) =
                    job.fill(output, create, (&resources, (1.0 - FINISHING) / pages as f64), None)?;
                file.finish_page().map(|()| report)
            };
            let is_about_page =
                |error: &Error| !matches!(error.kind, Kind::Cancelled | Kind::NameTaken | Kind::Changed);
            let mut report = write().map_err(|error| {
                if is_about_page(&error) { error.at(format!("page {page}")) } else { error }
            })?;
            for warning in report.warnings.iter_mut().filter(|warning| warning.topic == Topic::Step) {
                warning.text = format!("page {page}: {}", warning.text);
            }
            match &mut whole {
                Some(whole) => whole.add_page(report),
                None => whole = Some(report),
            }
        }
        Ok((book.finish()?, whole.expect("a book has pages")))
    }

    /// If the input has lost its name, the result is still sound, as the file was held open, and may
    /// be all that is left of the picture. But it must not replace a newer save of the input.
    fn check_name(self, output: &Path) -> Result<Option<Warning>> {
        if self.picture.has_its_name() {
            return Ok(None);
        }
        if let (Ok(input), Ok(output)) = (self.picture.path.canonicalize(), output.canonicalize())
            && input == output
        {
            let cause = "another file took this name during the job, so it was kept";
            return Err(Error::new(Kind::Changed, cause).in_file(&self.picture.path));
        }
        let text = "it was moved, removed or replaced while in use; the result is made from it as it was";
        Ok(Some(Warning::new(Topic::InputChanged, text)))
    }
}
