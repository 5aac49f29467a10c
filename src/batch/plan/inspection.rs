//! What one input's headers say about its job: the output's extension and size, and the cost.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::items::{Cost, ItemRecipe};
use super::scan::SourceFile;
use crate::base::error::{InFile, Result, contain_panic};
use crate::base::geometry::Size;
use crate::base::warning::Warning;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::recipe_fingerprint::recipe_fingerprint;
use crate::batch::request::options::Target;
use crate::codec::{self, Format};
use crate::job::Job;
use crate::recipe::Recipe;

/// A format that does not stream holds the picture about this many times while it is coded.
const HELD_COPIES: usize = 3;

pub(super) struct Inspection {
    /// The state of the file that was inspected.
    stat: Option<FileStat>,
    /// Upright. `None` if the headers cannot be read.
    pub input_size: Option<Size>,
    /// When it was taken, or empty if it does not say. `None` if the headers cannot be read.
    pub captured: Option<String>,
    pub output_extension: OsString,
    pub recipe: Arc<ItemRecipe>,
    /// An error if the job is sure to fail.
    pub estimate: Result<Estimate>,
    /// The output's bytes by a trial, once one has been made. `None` if that gave no answer.
    pub trial: OnceLock<Option<usize>>,
}

pub(super) struct Estimate {
    pub output_size: Size,
    pub cost: Cost,
    pub warnings: Vec<Warning>,
}

impl Inspection {
    /// One for each target. `recipes` is from [`recipes_for`].
    pub fn of(
        source: &SourceFile,
        targets: &[Target],
        recipes: &Result<Vec<Arc<ItemRecipe>>>,
    ) -> Vec<Arc<Self>> {
        let page = recipes.as_ref().ok().and_then(|recipes| recipes[0].whole.input.page);
        let picture = source.stat.clone().and_then(|_| codec::open(&source.path, page));
        let opened = picture.as_ref().ok();
        let inspect = |(index, target): (usize, &Target)| {
            let output_extension =
                output_extension(target, &source.path, opened.map(|picture| picture.format));
            let recipe = recipes.as_ref().map(|recipes| recipes[index].clone()).map_err(Clone::clone);
            let estimate = contain_panic(|| {
                let job =
                    Job { picture: picture.as_ref().map_err(Clone::clone)?, recipe: &recipe.clone()?.whole };
                Estimate::of(job, codec::writable_format(&output_extension)?)
            });
            Arc::new(Self {
                stat: source.stat.clone().ok(),
                input_size: opened.map(|picture| picture.orientation.apply(picture.shape.size)),
                captured: opened.map(|picture| picture.capture_time().unwrap_or_default()),
                output_extension,
                recipe: recipe.unwrap_or_default(),
                estimate: estimate.in_file(&source.path),
                trial: OnceLock::new(),
            })
        };
        targets.iter().enumerate().map(inspect).collect()
    }

    /// Whether inspecting `source` again would find the same. A job that would fail is always tried again.
    pub fn is_current(&self, source: &SourceFile, recipe: &ItemRecipe) -> bool {
        self.estimate.is_ok()
            && self.stat.as_ref() == source.stat.as_ref().ok()
            && self.recipe.fingerprint == recipe.fingerprint
    }

    /// What `{width}` and `{height}` stand for: the output's size, or the nearest that is known.
    pub fn size_for_name(&self) -> Size {
        match &self.estimate {
            Ok(estimate) => estimate.output_size,
            Err(_) => self.input_size.unwrap_or_default(),
        }
    }
}

impl Estimate {
    fn of(job: Job, format: &Format) -> Result<Self> {
        let (picture, description) = (job.picture, job.describe(format)?);
        let input = picture.shape;
        let output = description.shape;
        let held_input = if picture.streams { 0 } else { input.bytes() };
        let held_output =
            if format.streams && !job.recipe.output.write.progressive { 0 } else { output.bytes() };
        let cost = Cost {
            pixels: input.size.area().max(output.size.area()),
            held_bytes: HELD_COPIES * (held_input + held_output),
            output_bytes: description.bytes,
        };
        Ok(Self { output_size: output.size, cost, warnings: description.warnings })
    }
}

/// For each target, all that makes it from the steps that the targets share.
pub(super) fn recipes_for(shared: &Recipe, targets: &[Target]) -> Result<Vec<Arc<ItemRecipe>>> {
    let recipe = |target: &Target| {
        let whole = shared.for_delivery(&target.delivery)?;
        Ok(Arc::new(ItemRecipe {
            shared_steps: shared.steps.len(),
            fingerprint: recipe_fingerprint(&whole),
            whole: Arc::new(whole),
        }))
    };
    targets.iter().map(recipe).collect()
}

pub(super) fn output_extension(target: &Target, input: &Path, content: Option<&Format>) -> OsString {
    target.format.as_ref().map_or_else(|| codec::kept_extension(input, content), Into::into)
}
