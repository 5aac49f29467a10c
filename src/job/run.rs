//! One picture, through a recipe, into one file.

use std::path::Path;
use std::time::Instant;

use super::report::{Description, Plan, Report, StageSummary};
use super::resources::Resources;
use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result, contain_panic};
use crate::base::warning::{Topic, Warning};
use crate::codec::{self, Finished, Format, Metadata, Picture};
use crate::colour::Profile;
use crate::filters::{Chain, Step};
use crate::graph::Pipeline;
use crate::raster::{Depth, Histogram, Shape};
use crate::recipe::Recipe;
use crate::system::Workspace;

/// The share of the progress bar that is kept for getting the file safely onto the disk.
const FINISHING: f64 = 0.02;

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub picture: &'a Picture,
    pub recipe: &'a Recipe,
}

struct Outline {
    /// Its steps that measure the picture have stand-in values.
    pipeline: Pipeline,
    warnings: Vec<Warning>,
    metadata: Metadata,
}

impl Job<'_> {
    /// Fails if the steps cannot apply to this picture, or if `format` cannot hold the result.
    pub fn describe(self, format: &Format) -> Result<Description> {
        let outline = self.outline(format)?;
        Ok(Description { shape: outline.pipeline.output(), warnings: outline.warnings })
    }

    fn outline(self, format: &Format) -> Result<Outline> {
        let mut warnings = Vec::from_iter(self.picture.warnings.iter().cloned().map(Warning::from));
        let source_profile = self.source_profile(&mut warnings);
        let mut chain =
            self.lower(source_profile.clone(), |chain| Ok(Histogram::new(chain.layout().colours)))?;

        let settings = &self.recipe.output;
        let wanted = chain.layout().with_depth(settings.depth.unwrap_or(self.picture.shape.layout.depth));
        let layout = format.fit(Shape { size: chain.size(), layout: wanted }, &settings.write)?;
        if wanted.alpha && !layout.alpha {
            warnings.push(Warning::new(
                Topic::Flattened,
                format!("{} has no transparency here, so the picture was put on white", format.name),
            ));
        }
        if settings.depth.is_some_and(|depth| depth != layout.depth) {
            warnings.push(Warning::new(
                Topic::Converted,
                format!("{} cannot hold {} here, so it is {}", format.name, wanted.depth, layout.depth),
            ));
        }
        chain.fit(layout);

        let mut metadata = self.picture.metadata.clone();
        if settings.strip {
            metadata.strip();
        }
        metadata.follow(chain.to_source(), chain.size());
        if self.recipe.input.profile.is_some() || chain.profile() != source_profile.as_ref() {
            metadata.profile_changed(chain.profile().map(|profile| profile.icc().to_vec()));
        }
        metadata.dpi = settings.dpi.map(|dpi| [dpi; 2]).or(metadata.dpi);
        warnings.extend(format.would_drop(&metadata).into_iter().map(Warning::from));
        Ok(Outline { pipeline: chain.finish(layout.depth), warnings, metadata })
    }

    /// Writes the output and gives it its name. Call it from a thread that is not rayon's.
    pub fn save(self, output: &Path, overwrite: bool, resources: &Resources) -> Result<Report> {
        let start = Instant::now();
        let (finished, report) = self.write(output, overwrite, resources)?;
        finished.commit()?;
        resources.workspace.control.advance(FINISHING);
        Ok(Report { seconds: start.elapsed().as_secs_f64(), ..report })
    }

    /// Writes the output whole, and leaves it to the caller to give it its name.
    pub fn write(self, output: &Path, overwrite: bool, resources: &Resources) -> Result<(Finished, Report)> {
        let outline = self.outline(codec::output_format(output)?).in_file(output)?;
        let (engine, _) = resources.engine_for(&outline.pipeline)?;
        let workspace = &resources.workspace;
        let start = Instant::now();
        let Outline { mut pipeline, mut warnings, metadata } = outline;
        let shape = pipeline.output();
        let file = codec::create(output, shape, &metadata, &self.recipe.output.write, overwrite, workspace)?;

        let measurings = self.recipe.steps.iter().filter(|step| step.needs_histogram()).count();
        let share = (1.0 - FINISHING) / (measurings + 1) as f64;
        // A layout that cannot stream is rearranged in a store, which leaves the engine the other half.
        let half = workspace.share(2);
        contain_panic(|| {
            if measurings > 0 {
                let measure = |chain: &Chain| {
                    engine.measure(
                        &chain.clone().finish(Depth::F32),
                        self.picture.decode(&half)?,
                        &half,
                        share,
                    )
                };
                let mut chain = self.lower(self.source_profile(&mut Vec::new()), measure)?;
                chain.fit(shape.layout);
                pipeline = chain.finish(shape.layout.depth);
            }
            engine.stream(&pipeline, self.picture.decode(&half)?, &file, &half, share)
        })
        // A file that changed under us explains whatever else went wrong.
        .map_or_else(
            |error| self.picture.check_unchanged().and(Err(error)),
            |()| self.picture.check_unchanged(),
        )
        .in_file(&self.picture.path)?;
        let finished = file.finish()?;
        workspace.control.check()?;
        if !self.picture.has_its_name() {
            warnings.push(Warning::new(Topic::InputChanged, self.lost_its_name(output)?));
        }

        let (tally, usage) = (engine.tally(), engine.backend.usage());
        let backend = match (engine.backend.device(), &tally.fallback) {
            (None, _) => "cpu",
            (Some(_), None) => "opencl",
            (Some(_), Some(_)) => "opencl+cpu",
        };
        warnings.extend(
            tally
                .fallback
                .map(|reason| Warning::new(Topic::Device, format!("{reason}, so the CPU finished the job"))),
        );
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
            seconds: start.elapsed().as_secs_f64(),
            warnings,
        };
        Ok((finished, report))
    }

    /// Where and how the job would run, for an output of this format.
    pub fn plan(self, format: &Format, resources: &Resources) -> Result<Plan> {
        let pipeline = self.outline(format)?.pipeline;
        let (engine, reason) = resources.engine_for(&pipeline)?;
        let workspace = &resources.workspace;
        // Cancelled from the start, so that a file that must be decoded to be opened is not.
        let idle = Workspace { control: Control::new(), ..workspace.share(2) };
        idle.control.cancel();
        let input = self.picture.streams.then(|| self.picture.decode(&idle).ok()).flatten();
        let stages = engine.plan(&pipeline, input.as_ref(), idle.memory);
        Ok(Plan {
            device: engine.backend.name(),
            reason,
            stages: stages.iter().map(StageSummary::new).collect(),
        })
    }

    /// The input is held open, so the result is sound, and may be all that is left of the picture.
    /// But it must not replace a newer save of the input.
    fn lost_its_name(self, output: &Path) -> Result<String> {
        match (self.picture.path.canonicalize(), output.canonicalize()) {
            (Ok(input), Ok(output)) if input == output => {
                Err(Error::failed("another file took this name during the job, so it was kept"))
                    .in_file(&self.picture.path)
            }
            _ => {
                Ok("it was moved, removed or replaced while in use; the result is made from it as it was"
                    .into())
            }
        }
    }

    fn source_profile(self, warnings: &mut Vec<Warning>) -> Option<Profile> {
        if self.recipe.input.profile.is_some() {
            return self.recipe.input.profile.clone();
        }
        let parsed = Profile::parse(self.picture.metadata.icc.clone()?);
        if let (Err(error), false) = (&parsed, self.recipe.steps.is_empty()) {
            warnings.push(Warning::new(
                Topic::Profile,
                format!("its colour profile is of no use, so the steps take it as sRGB: {error}"),
            ));
        }
        parsed.ok()
    }

    /// `measure` gives the histogram of the picture at the end of a chain.
    fn lower(self, profile: Option<Profile>, measure: impl Fn(&Chain) -> Result<Histogram>) -> Result<Chain> {
        let mut chain = Chain::new(self.picture.shape, profile, 0);
        chain.orient(self.picture.orientation);
        let add = |step: &Step| {
            let histogram = step.needs_histogram().then(|| measure(&chain)).transpose()?;
            step.lower(&mut chain, histogram.as_ref()).map_err(|error| error.at(step.filter.name))
        };
        self.recipe.steps.iter().try_for_each(add).in_file(&self.picture.path)?;
        Ok(chain)
    }
}
