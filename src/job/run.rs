//! One picture, through a recipe, into one file.

use std::path::Path;
use std::time::Instant;

use super::analyse::{FileAnalyst, QueryCounter};
use super::colour::{colour_space_of, fit_to_depth, unclipped};
use super::lower::{lower, start_chain};
use super::maps::follow_values;
use super::original;
use super::report::{Description, Plan, Report, StageSummary};
use super::resources::Resources;
use crate::base::control::Control;
use crate::base::error::{Error, InFile, Kind, Result, contain_panic};
use crate::base::warning::{Topic, Warning};
use crate::codec::{self, Finished, Format, Metadata, Picture, Reframing, WriteOptions};
use crate::colour::ColourSpace;
use crate::engine::{Engine, access_of};
use crate::filters::{Analyst, Chain};
use crate::plan::{Access, Pipeline};
use crate::raster::{Layout, Shape, Sink};
use crate::recipe::Recipe;
use crate::system::Workspace;

/// The share of the progress bar that is kept for getting the file safely onto the disk.
const FINISHING: f64 = 0.02;

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub picture: &'a Picture,
    pub recipe: &'a Recipe,
}

/// A job lowered without reading a pixel: the steps that look at the picture have blank answers.
struct Outline {
    /// The picture, read in the way that the steps need.
    source: Picture,
    source_colour: ColourSpace,
    chain: Chain,
    /// Of the output.
    shape: Shape,
    metadata: Metadata,
    options: WriteOptions,
    warnings: Vec<Warning>,
    /// What the output's format takes from the pixels although nothing asked for it.
    losses: Vec<Warning>,
    /// How many queries the steps ask, and how many files they read. With none, `chain` is final.
    queries: usize,
    files: usize,
}

impl Job<'_> {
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
        let (engine, reason) = resources.engine_for(&pipeline)?;
        // Cancelled from the start, so that a file that must be decoded to be opened is not.
        let idle = Workspace { control: Control::new(), ..resources.workspace.share(2) };
        idle.control.cancel();
        let input = if self.picture.streams { outline.source.decode(&idle).ok() } else { None };
        let plan = engine.plan(&pipeline, input.as_ref().map_or(Access::Decoded, access_of), idle.memory);
        Ok(Plan {
            device: engine.backend.name(),
            reason,
            stages: plan.stages.iter().map(|stage| StageSummary::new(stage, plan.lanes)).collect(),
        })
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
        let start = Instant::now();
        let format = codec::output_format(output)?;
        let mut outline = self.outline(format).in_file(output)?;
        original::check_outside_folder(self.picture, output, format)?;
        original::check_nothing_lost(self.picture, output, &outline.losses)?;
        let (shape, workspace) = (outline.shape, &resources.workspace);
        let pipeline = outline.chain.schedule(shape.layout.depth);
        let (engine, _) = resources.engine_for(&pipeline)?;
        let file = codec::create(output, shape, &outline.metadata, &outline.options, overwrite, workspace)?;
        let streamed = contain_panic(|| self.stream(&outline, pipeline, &engine, &file, workspace));
        // A file that changed under us explains whatever else went wrong.
        self.picture.check_unchanged().and(streamed).in_file(&self.picture.path)?;
        let finished = file.finish()?;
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
            seconds: start.elapsed().as_secs_f64(),
            warnings,
        };
        Ok((finished, report))
    }

    fn outline(self, format: &Format) -> Result<Outline> {
        let (picture, settings) = (self.picture, &self.recipe.output);
        let mut warnings = picture.warnings.clone();
        let assumed = self.recipe.input.profile.as_ref();
        let source = unclipped(picture, &self.recipe.steps).filter(|_| assumed.is_none());
        let source = source.unwrap_or_else(|| picture.clone());
        let (source_colour, unusable_profile) = colour_space_of(&source, assumed);
        // A plain conversion passes the profile on as it is, for readers that may understand it.
        warnings.extend(unusable_profile.filter(|_| !self.recipe.steps.is_empty()));
        let counter = QueryCounter::default();
        let mut chain = self.lower(&source, &source_colour, &counter)?;

        let wanted = chain.layout().with_depth(settings.depth.unwrap_or(picture.shape.layout.depth));
        let options = self.write_options(format);
        let layout = format.fit_with_holes(
            Shape { size: chain.size(), layout: wanted },
            &picture.metadata,
            &options,
        )?;
        let mut losses = Vec::new();
        if wanted.alpha && !layout.alpha {
            let text = format!("{} has no transparency here, so the picture was put on white", format.name);
            losses.push(Warning::new(Topic::Flattened, text));
        }
        if picture.lossless && picture.format == format && options.quality.is_none() {
            let text = format!(
                "it is lossless, but {} is always written lossy; TIFF and PNG lose nothing",
                format.name
            );
            losses.push(Warning::new(Topic::Converted, text));
        }
        warnings.extend(losses.iter().cloned());
        // The nearest depth is the documented default, so it gets no warning.
        if settings.depth.is_none() && layout.depth < wanted.depth {
            let text = format!("{} cannot hold {} here", format.name, wanted.depth);
            losses.push(Warning::new(Topic::Converted, text));
        }
        if settings.depth.is_some_and(|depth| depth != layout.depth) {
            let text =
                format!("{} cannot hold {} here, so it is {}", format.name, wanted.depth, layout.depth);
            warnings.push(Warning::new(Topic::Converted, text));
        }
        warnings.extend(self.fit_to_output(&mut chain, layout)?);

        let mut metadata = self.output_metadata(&chain, &source_colour, layout);
        warnings.extend(follow_values(&mut metadata, &mut chain, picture.shape.layout, layout));
        warnings.extend(metadata.left_out.warning());
        warnings.extend(format.would_drop(&metadata));
        let (queries, shape) = (counter.queries.get(), Shape { size: chain.size(), layout });

        Ok(Outline {
            source,
            source_colour,
            chain,
            shape,
            metadata,
            options,
            warnings,
            losses,
            queries,
            files: counter.files.get(),
        })
    }

    /// A lossless input stays lossless in its own format, unless a quality is given.
    fn write_options(self, format: &Format) -> WriteOptions {
        let mut options = self.recipe.output.write.clone();
        if self.picture.lossless && self.picture.format == format {
            options.quality = options.quality.or(format.lossless_quality());
        }
        options
    }

    fn lower(self, source: &Picture, colour: &ColourSpace, analyst: &dyn Analyst) -> Result<Chain> {
        let mut chain = start_chain(source, source.shape.size, colour.clone(), 0);
        // The steps see the same values whether or not integers were read as linear floats.
        if source.shape != self.picture.shape {
            chain.encode_as_srgb();
        }
        lower(&mut chain, &self.recipe.steps, analyst).in_file(&source.path)?;
        Ok(chain)
    }

    fn fit_to_output(self, chain: &mut Chain, layout: Layout) -> Result<Option<Warning>> {
        let warning = fit_to_depth(chain, &self.recipe.steps, self.picture.shape.layout.depth, layout.depth)?;
        chain.fit(layout);
        Ok(warning)
    }

    fn output_metadata(self, chain: &Chain, source_colour: &ColourSpace, layout: Layout) -> Metadata {
        let (mut metadata, settings, colour) =
            (self.picture.metadata.clone(), &self.recipe.output, chain.colour());
        metadata.reduce_to(settings.metadata_level());
        metadata.follow(Reframing {
            source: self.picture.shape.size,
            output: chain.size(),
            to_source: chain.to_source(),
        });
        // Without a profile, a reader would go by the depth, and misjudge a picture whose depth changed.
        let is_implied = *colour == ColourSpace::implied_by(layout.depth);
        let is_as_read = colour == source_colour
            && self.recipe.input.profile.is_none()
            && colour.stated_profile().is_some();
        if !is_implied && !is_as_read {
            metadata.profile_changed(Some(colour.profile().for_colours(layout.colours).icc().to_vec()));
        }
        metadata.dpi = settings.dpi.map(|dpi| [dpi; 2]).or(metadata.dpi);
        metadata
    }

    /// Answers the steps' queries, and then streams the picture. `pipeline` is the outline's.
    fn stream(
        self,
        outline: &Outline,
        mut pipeline: Pipeline,
        engine: &Engine,
        sink: &dyn Sink,
        workspace: &Workspace,
    ) -> Result<()> {
        let share = (1.0 - FINISHING) / (outline.queries + 1) as f64;
        // A layout that cannot stream is rearranged in a store, which leaves the engine the other half.
        let half = workspace.share(2);
        let analyst = FileAnalyst::new(&outline.source, engine, &half, share, outline.files);
        if outline.queries + outline.files > 0 {
            let mut chain = self.lower(&outline.source, &outline.source_colour, &analyst)?;
            self.fit_to_output(&mut chain, outline.shape.layout)?;
            pipeline = chain.schedule(outline.shape.layout.depth);
        }
        engine.stream(&pipeline, analyst.source()?, sink, &half, share)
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
