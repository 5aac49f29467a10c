//! What a job will make, worked out without reading a pixel.

use std::borrow::Cow;

use super::analyse::QueryCounter;
use super::colour::{colour_space_of, fit_to_depth, unclipped};
use super::lower::{lower, start_chain};
use super::maps::follow_values;
use crate::base::error::{InFile, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::{Format, Metadata, Picture, Reframing, WriteOptions};
use crate::colour::ColourSpace;
use crate::filters::{Analyst, Chain};
use crate::plan::Pipeline;
use crate::raster::{Layout, Shape};
use crate::recipe::Recipe;

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub picture: &'a Picture,
    pub recipe: &'a Recipe,
}

/// A job lowered without reading a pixel: the steps that look at the picture have blank answers.
pub(super) struct Outline<'a> {
    /// The picture, read in the way that the steps need.
    pub source: Cow<'a, Picture>,
    pub source_colour: ColourSpace,
    pub chain: Chain,
    /// Of the output.
    pub shape: Shape,
    pub metadata: Metadata,
    pub options: WriteOptions,
    pub warnings: Vec<Warning>,
    /// What the output's format takes from the pixels although nothing asked for it.
    pub losses: Vec<Warning>,
    /// How many queries the steps ask, and how many files they read.
    pub queries: usize,
    pub files: usize,
    /// Whether no step needs any pixels to be lowered, so that `chain` has no blanks.
    pub is_final: bool,
}

impl<'a> Job<'a> {
    pub(super) fn outline(self, format: &Format) -> Result<Outline<'a>> {
        let (picture, settings) = (self.picture, &self.recipe.output);
        let mut warnings = picture.warnings.clone();
        let assumed = self.recipe.input.profile.as_ref();
        let source = unclipped(picture, &self.recipe.steps).filter(|_| assumed.is_none());
        let source = source.map_or(Cow::Borrowed(picture), Cow::Owned);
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
            is_final: queries + counter.files.get() == 0 && !counter.retouches.get(),
        })
    }

    /// The pipeline that makes the output, with the analyst's answers in place of the outline's blank ones.
    pub(super) fn answered(self, outline: &Outline, analyst: &dyn Analyst) -> Result<Pipeline> {
        let mut chain = self.lower(&outline.source, &outline.source_colour, analyst)?;
        self.fit_to_output(&mut chain, outline.shape.layout)?;
        Ok(chain.schedule(outline.shape.layout.depth))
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
}
