//! Takes one picture through its steps into an output, or into one page of a book.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::analyse::{FileAnalyst, region_of};
use super::delivery::{deliver, jpeg_work};
use super::original;
use super::outline::{Job, Outline};
use super::reduction::{ReducedStart, ReductionSearch};
use super::report::Report;
use super::resources::Resources;
use super::sharing::{Shared, SharingAnalyst};
use crate::backend::{Cpu, JpegWork};
use crate::base::error::{InFile, Result, contain_panic};
use crate::base::geometry::Rect;
use crate::base::warning::{Topic, Warning};
use crate::codec::{self, Format, PictureOutput};
use crate::engine::Engine;
use crate::filters::Analyst;
use crate::raster::Input;
use crate::recipe::Recipe;
use crate::system::Workspace;

impl<'a> Job<'a> {
    /// Writes every band into what `create` gives, which it may call more than once, and advances the
    /// progress by `share`. The report has no time yet.
    pub(super) fn fill(
        self,
        output: &Path,
        create: impl Fn(&Outline) -> Result<PictureOutput>,
        (resources, share): (&Resources, f64),
        shared: Option<&Shared>,
    ) -> Result<(PictureOutput, Report)> {
        let format = codec::output_format(output)?;
        let mut outline = self.outline(format).in_file(output)?;
        let read = outline.stored.as_ref().map_or(self.picture, |stored| &stored.picture);
        original::check_outside_folder(read, output, format)?;
        original::check_nothing_lost(read, self.is_book(), output, &outline.losses)?;
        let workspace = &resources.workspace;
        let pipeline = outline.chain.schedule(outline.shape.layout.depth);
        resources.check_device()?;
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
            let may_reduce =
                outline.is_final && shared.is_none() && !self.recipe.output.exact && outline.stored.is_none();
            let reduced = if may_reduce { search.find(&mut outline.chain)? } else { None };
            let share = share * (1.0 - search.spent);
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
            let engine = if outline.stored.is_some() {
                resources.engine_on(Arc::new(Cpu::default()))
            } else {
                resources
                    .engine_for(
                        &pipeline,
                        jpeg_work(&outline, &pipeline, format, workspace),
                        outline.queries,
                    )?
                    .0
            };
            let (outline, file) =
                self.stream(format, (outline, file), &create, &engine, (workspace, share), shared)?;
            Ok((outline, file, engine))
        });
        // A file that changed under us explains whatever else went wrong.
        let (outline, file, engine) =
            self.picture.check_unchanged().and(streamed).in_file(&self.picture.path)?;
        Ok((file, self.report(output, outline, &engine)))
    }

    fn report(self, output: &Path, Outline { shape, mut warnings, .. }: Outline, engine: &Engine) -> Report {
        let (tally, usage) = (engine.tally(), engine.backend.usage());
        let backend = match (engine.backend.device(), &tally.fallback) {
            (None, _) => "cpu",
            (Some(_), None) => "opencl",
            (Some(_), Some(_)) => "opencl+cpu",
        };
        if let Some(reason) = tally.fallback {
            warnings.push(Warning::new(Topic::Device, format!("{reason}, so the CPU finished the job")));
        }
        Report {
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
            seconds: 0.0,
            warnings,
        }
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
        let (mut chain, depth) = (self.answered(&outline, format, analyst)?, outline.shape.layout.depth);
        if let Some(stored) = &outline.stored {
            stored.write(&chain, &file, engine, workspace, whole_share - own.spent.get())?;
            return Ok((outline, file));
        }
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
}
