//! One picture, through a recipe, into one file.

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

use super::analyse::{FileAnalyst, region_of};
use super::delivery::{deliver, idle_input, jpeg_work};
use super::original;
use super::outline::{Job, Outline};
use super::reduction::{ReducedStart, ReductionSearch};
use super::report::{Description, Plan, Report, StageSummary};
use super::resources::Resources;
use super::sharing::{Shared, SharingAnalyst};
use crate::backend::JpegWork;
use crate::base::error::{Error, InFile, Kind, Result, contain_panic};
use crate::base::geometry::Rect;
use crate::base::warning::{Topic, Warning};
use crate::codec::{self, Finished, Format, PictureOutput};
use crate::engine::{Engine, access_of};
use crate::filters::Analyst;
use crate::plan::Access;
use crate::raster::Input;
use crate::recipe::Recipe;
use crate::system::Workspace;

/// The share of the progress bar that is kept for getting the file safely onto the disk.
const FINISHING: f64 = 0.02;

impl<'a> Job<'a> {
    /// Fails if the steps cannot apply to this picture, or if `format` cannot hold the result.
    pub fn describe(self, format: &Format) -> Result<Description> {
        let Outline { shape, metadata, options, warnings, .. } = self.outline(format)?;
        let shape = format.stored_shape(shape, &metadata);
        Ok(Description { shape, bytes: format.estimate_bytes(shape, &options), warnings })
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
        let start = Instant::now();
        let format = codec::output_format(output)?;
        let mut outline = self.outline(format).in_file(output)?;
        original::check_outside_folder(self.picture, output, format)?;
        original::check_nothing_lost(self.picture, output, &outline.losses)?;
        let workspace = &resources.workspace;
        let pipeline = outline.chain.schedule(outline.shape.layout.depth);
        resources.check_device()?;
        let create = |outline: &Outline| {
            codec::create(output, outline.shape, &outline.metadata, &outline.options, overwrite, workspace)
        };
        // Whatever is wrong with the output is said before a pixel is read, even if its size may yet change.
        let file = create(&outline)?;
        let streamed = contain_panic(|| {
            let half = workspace.share(2);
            let mut search = ReductionSearch {
                picture: &outline.source,
                exact: &pipeline,
                threads: resources.threads,
                workspace: &half,
                spent: 0.0,
            };
            // Steps that measure must see the whole picture, and several outputs decode it once for all.
            let may_reduce = outline.is_final && shared.is_none() && !self.recipe.output.exact;
            let reduced = if may_reduce { search.find(&mut outline.chain)? } else { None };
            let share = 1.0 - FINISHING - search.spent;
            if let Some(ReducedStart { pipeline, source }) = reduced {
                let (engine, _) = resources.engine_for(&pipeline, JpegWork::Neither, 0)?;
                let file = deliver(
                    &engine,
                    (&pipeline, Input::Random(source)),
                    file,
                    || create(&outline),
                    (&half, share),
                )?;
                return Ok((outline, file, engine));
            }
            let (engine, _) = resources.engine_for(
                &pipeline,
                jpeg_work(&outline, &pipeline, format, workspace),
                outline.queries,
            )?;
            let (outline, file) =
                self.stream(format, (outline, file), create, &engine, (workspace, share), shared)?;
            Ok((outline, file, engine))
        });
        // A file that changed under us explains whatever else went wrong.
        let (outline, file, engine) =
            self.picture.check_unchanged().and(streamed).in_file(&self.picture.path)?;
        let shape = outline.shape;
        let finished = file.finish()?;
        if self.recipe.output.keep_dates {
            finished.file().set_modified(self.picture.modified()?).in_file(output)?;
        }
        workspace.control.check()?;

        let mut warnings = outline.warnings;
        warnings.extend(self.picture.decoding_warnings());
        warnings.extend(finished.warning());
        warnings.extend(self.check_name(output)?);
        let (tally, usage) = (engine.tally(), engine.backend.usage());
        let backend = match (engine.backend.device(), &tally.fallback) {
            (None, _) => "cpu",
            (Some(_), None) => "opencl",
            (Some(_), Some(_)) => "opencl+cpu",
        };
        if let Some(reason) = tally.fallback {
            warnings.push(Warning::new(Topic::Device, format!("{reason}, so the CPU finished the job")));
        }
        let report = Report {
            input: self.picture.path.clone(),
            output: output.to_owned(),
            width: shape.size.width,
            height: shape.size.height,
            backend,
            device: engine.backend.name(),
            tiles: tally.tiles,
            largest_buffer_bytes: usage.largest_buffer,
            device_bytes: usage.peak_total,
            device_jpeg: tally.device_jpeg,
            seconds: start.elapsed().as_secs_f64(),
            warnings,
        };
        Ok((finished, report))
    }

    /// Answers the steps' queries, and then streams the picture. If the answers change its size, the
    /// outline and the file are made anew.
    fn stream(
        self,
        format: &Format,
        (mut outline, mut file): (Outline<'a>, PictureOutput),
        create: impl Fn(&Outline) -> Result<PictureOutput>,
        engine: &Engine,
        (workspace, whole_share): (&Workspace, f64),
        shared: Option<&Shared>,
    ) -> Result<(Outline<'a>, PictureOutput)> {
        let share = whole_share / (outline.queries + 1) as f64;
        // A layout that cannot stream is rearranged in a store, which leaves the engine the other half.
        let (half, source) = (workspace.share(2), outline.source.clone());
        let own = FileAnalyst::new(&source, engine, &half, share, outline.files);
        // Inks that are read in a way of this output's own are no use to the others.
        let sharing = shared.filter(|_| matches!(source, Cow::Borrowed(_))).map(|shared| SharingAnalyst {
            own: &own,
            shared,
            region: self.region_read(shared.steps, format),
        });
        let analyst = sharing.as_ref().map_or(&own as &dyn Analyst, |sharing| sharing);
        if !outline.has_its_size {
            drop(file);
            outline = self.outline_by(format, analyst)?;
            file = create(&outline)?;
        }
        let (mut chain, depth) = (self.answered(&outline, analyst)?, outline.shape.layout.depth);
        let (pipeline, input) = match &sharing {
            Some(sharing) => sharing.remainder(&mut chain, depth)?,
            None => (chain.schedule(depth), own.source()?),
        };
        let file = deliver(
            engine,
            (&pipeline, input),
            file,
            || create(&outline),
            (&half, whole_share - own.spent.get()),
        )?;
        Ok((outline, file))
    }

    /// The part of the file that the first so many steps read, or all of it if they must look first.
    fn region_read(self, steps: usize, format: &Format) -> Rect {
        let first = Recipe { steps: self.recipe.steps[..steps].to_vec(), ..self.recipe.clone() };
        match (Job { recipe: &first, ..self }).outline(format) {
            Ok(outline) if outline.is_final => region_of(&outline.chain),
            _ => self.picture.shape.size.rect(),
        }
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
