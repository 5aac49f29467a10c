//! What a job will make, worked out without reading a pixel.

use std::borrow::Cow;

use super::analyse::QueryCounter;
use super::as_stored::StoredPicture;
use super::colour::{colour_space_of, fit_to_depth, unclipped};
use super::lower::{lower, start_chain};
use super::maps::follow_values;
use crate::base::error::{Error, InFile, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::{Format, Metadata, Picture, Reframing, Separation, WriteOptions};
use crate::colour::{ColourSpace, Profile};
use crate::filters::{Analyst, Chain, Lower, Note, Step};
use crate::raster::{Depth, Layout, Shape};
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
    /// Set if the samples stay as they are. The chain then only says where they go.
    pub stored: Option<StoredPicture>,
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
    /// False if the size is a guess, as a step has yet to find what it crops to.
    pub has_its_size: bool,
}

impl<'a> Job<'a> {
    pub(super) fn outline(self, format: &Format) -> Result<Outline<'a>> {
        let counter = QueryCounter::default();
        let outline = self.outline_by(format, &counter)?;
        let (queries, files) = (counter.queries.get(), counter.files.get());
        let is_measured_move =
            |step: &Step| step.filter.effect.moves_pixels() && !matches!(step.filter.lower, Lower::Direct(_));
        Ok(Outline {
            queries,
            files,
            is_final: queries + files == 0 && !counter.retouches.get(),
            has_its_size: !self.recipe.steps.iter().any(|step| step.enabled && is_measured_move(step)),
            ..outline
        })
    }

    /// With the analyst's answers, which are taken as final.
    pub(super) fn outline_by(self, format: &Format, analyst: &dyn Analyst) -> Result<Outline<'a>> {
        self.recipe.check(Some(format))?;
        let picture = self.picture;
        let mut warnings = Vec::new();
        let assumed = self.assumed_profile();
        let assumed = assumed.as_ref();
        if picture.camera.is_some() && assumed.is_some() {
            warnings
                .push(Warning::new(Topic::Profile, "it is a raw file, so no profile can be assumed for it"));
        }
        let source = unclipped(picture, &self.recipe.steps).filter(|_| assumed.is_none());
        let source = source.map_or(Cow::Borrowed(picture), Cow::Owned);
        let (source_colour, unusable_profile) = colour_space_of(&source, assumed);
        // A plain conversion passes the profile on as it is, for readers that may understand it.
        warnings.extend(unusable_profile.filter(|_| !self.recipe.steps.is_empty()));
        let mut chain = self.lower(&source, &source_colour, analyst)?;
        for (step, note) in &chain.notes {
            if let Note::Warning(text) = note {
                warnings.push(Warning::new(
                    Topic::Step,
                    format!("{}: {text}", self.recipe.steps[*step].filter.name),
                ));
            }
        }

        let mut options = self.write_options(format);
        let stored = match self.recipe.output.as_stored {
            true => StoredPicture::plan(picture, &self.recipe.steps, &chain, format, &options)?,
            false => None,
        };
        let (read, mut losses) = (stored.as_ref().map_or(picture, |stored| &stored.picture), Vec::new());
        warnings.splice(0..0, read.warnings.iter().cloned());
        let mut metadata = self.moved_metadata(read, &chain, &options);
        let layout = if let Some(stored) = &stored {
            options.samples = Some(stored.samples.clone());
            format.check_size(Shape { size: chain.size(), layout: stored.samples.layout() }, &options)?;
            metadata.icc = assumed.map(|profile| profile.icc().to_vec()).or(metadata.icc);
            stored.samples.layout()
        } else {
            let layout = self.output_layout(&chain, format, &mut options, &mut warnings, &mut losses)?;
            warnings.extend(self.fit_to_output(&mut chain, layout, format, &options)?);
            self.state_colour(&mut metadata, &chain, &source_colour, (layout, format, &options));
            warnings.extend(follow_values(&mut metadata, &mut chain, picture.shape.layout, layout));
            layout
        };
        warnings.extend(metadata.left_out.warning());
        warnings.extend(format.would_drop(&metadata));
        warnings.extend(format.warning(&options));
        let shape = Shape { size: chain.size(), layout };

        Ok(Outline {
            source,
            source_colour,
            chain,
            stored,
            shape,
            metadata,
            options,
            warnings,
            losses,
            queries: 0,
            files: 0,
            is_final: true,
            has_its_size: true,
        })
    }

    /// The layout that the graph is to make. For a press, it sets the options' separation.
    fn output_layout(
        self,
        chain: &Chain,
        format: &Format,
        options: &mut WriteOptions,
        warnings: &mut Vec<Warning>,
        losses: &mut Vec<Warning>,
    ) -> Result<Layout> {
        let (picture, settings, is_bilevel) = (self.picture, &self.recipe.output, format.is_bilevel(options));
        let depth = if is_bilevel { Depth::U8 } else { settings.depth.unwrap_or(picture.shape.layout.depth) };
        let wanted = chain.layout().with_depth(depth);
        let mut layout = format.fit_with_holes(
            Shape { size: chain.size(), layout: wanted },
            &picture.metadata,
            options,
        )?;
        if let Some(press) = chain.press() {
            layout = Layout { depth: layout.depth.min(Depth::U16), colours: 3, alpha: false };
            let separation = press.separation(layout.depth);
            if is_bilevel || !format.holds(&separation.model(), options) {
                let cause = format!(
                    "this {} cannot hold CMYK; JPEG can, and TIFF with lossless compression",
                    format.name
                );
                return Err(Error::usage(cause));
            }
            options.separation = Some(separation);
        }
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
        let unmet = settings.depth.filter(|&depth| depth != layout.depth).map(|depth| depth.to_string());
        if let Some(depth) = unmet.or((options.bilevel && !is_bilevel).then(|| "1-bit".into())) {
            let text = format!("{} cannot hold {depth} here, so it is {}", format.name, layout.depth);
            warnings.push(Warning::new(Topic::Converted, text));
        }
        Ok(if options.separation.is_some() { Separation::LAB } else { layout })
    }

    /// The chain that makes the output, with the analyst's answers in place of the outline's blank ones.
    pub(super) fn answered(self, outline: &Outline, format: &Format, analyst: &dyn Analyst) -> Result<Chain> {
        if outline.is_final {
            return Ok(outline.chain.clone());
        }
        let mut chain = self.lower(&outline.source, &outline.source_colour, analyst)?;
        if outline.stored.is_none() {
            self.fit_to_output(&mut chain, outline.shape.layout, format, &outline.options)?;
        }
        Ok(chain)
    }

    /// A print that was made the first way was made from a linear scan's numbers as if they were sRGB's.
    fn assumed_profile(self) -> Option<Profile> {
        let is_old_print = self.picture.is_linear_scan
            && self.recipe.steps.iter().any(|step| step.enabled && step.has_former_value());
        self.recipe.input.profile.clone().or(is_old_print.then(Profile::srgb))
    }

    /// A lossless input stays lossless in its own format, unless a quality is given.
    fn write_options(self, format: &Format) -> WriteOptions {
        let mut options = self.recipe.output.write.clone();
        if self.recipe.output.lossless {
            options.quality = format.lossless_quality().or(options.quality);
        }
        if self.picture.lossless && self.picture.format == format {
            options.quality = options.quality.or(format.lossless_quality());
        }
        options
    }

    fn lower(self, source: &Picture, colour: &ColourSpace, analyst: &dyn Analyst) -> Result<Chain> {
        let mut chain =
            start_chain(source, source.shape.size, colour.clone(), self.recipe.input.development, 0);
        // The steps see the same values whether or not integers were read as linear floats.
        if source.shape != self.picture.shape {
            chain.encode_as_srgb();
        }
        lower(&mut chain, &self.recipe.steps, analyst).in_file(&source.path)?;
        Ok(chain)
    }

    fn fit_to_output(
        self,
        chain: &mut Chain,
        layout: Layout,
        format: &Format,
        options: &WriteOptions,
    ) -> Result<Option<Warning>> {
        // This is no part of the last step, which other outputs may share.
        chain.graph.step = self.recipe.steps.len() + 1;
        let mut warning = None;
        if format.is_linear() {
            chain.decode_to_light()?;
        } else if options.separation.is_none() {
            warning = fit_to_depth(chain, &self.recipe.steps, self.picture, layout.depth)?;
        }
        chain.fit(layout);
        let depth = options.separation.as_ref().map_or(layout.depth, |inks| inks.depth);
        if self.recipe.output.dither && depth != Depth::F32 {
            crate::filters::dither(chain, if format.is_bilevel(options) { 1.0 } else { depth.white() });
        }
        if let Some(press) = chain.press() {
            chain.convert(|source| press.to_lab(source))?;
        }
        Ok(warning)
    }

    /// The metadata of `picture`, as far as it is wanted, and moved with the pixels.
    fn moved_metadata(self, picture: &Picture, chain: &Chain, options: &WriteOptions) -> Metadata {
        let (mut metadata, settings) = (picture.metadata.clone(), &self.recipe.output);
        if let Some(rating) = self.recipe.rating.number() {
            metadata.set_rating(rating);
        }
        metadata.reduce_to(settings.metadata_level());
        metadata.set_credits(&settings.creator, &settings.copyright);
        if options.cog || self.is_book() {
            metadata.drop_pinned_note();
        }
        metadata.follow(Reframing {
            source: picture.shape.size,
            output: chain.size(),
            to_source: chain.to_source().near(chain.size().centre()),
            is_bent: chain.to_source().as_affine().is_none(),
        });
        metadata.dpi = settings.dpi.or(chain.dpi()).map(|dpi| [dpi; 2]).or(metadata.dpi);
        metadata
    }

    fn state_colour(
        self,
        metadata: &mut Metadata,
        chain: &Chain,
        source_colour: &ColourSpace,
        (layout, format, options): (Layout, &Format, &WriteOptions),
    ) {
        // Without a profile, a reader would go by the depth, and misjudge a picture whose depth changed.
        let colour = chain.colour();
        let is_implied = *colour == ColourSpace::implied_by(layout.depth);
        let is_as_read =
            colour == source_colour && self.assumed_profile().is_none() && colour.stated_profile().is_some();
        if let Some(separation) = &options.separation {
            metadata.profile_changed(Some(separation.icc.to_vec()));
            metadata.holes = None;
        } else if format.is_bilevel(options) {
            (metadata.icc, metadata.holes) = (None, None);
        } else if !is_implied && !is_as_read {
            metadata.profile_changed(Some(colour.profile().for_colours(layout.colours).icc().to_vec()));
        }
    }

    /// Whether it writes several pages into one file.
    pub(super) fn is_book(self) -> bool {
        self.recipe.input.all_pages && self.picture.pages > 1
    }
}
