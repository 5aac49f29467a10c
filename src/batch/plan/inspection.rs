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
use crate::codec::{self, Format, Picture};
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
    /// Which of the batch's targets it is for, and the fingerprint of what that asks for all pages.
    pub target: usize,
    asked: u32,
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
    /// One for each target, or for each page where a target names those. `recipes` is from [`recipes_for`].
    pub fn of(
        source: &SourceFile,
        targets: &[Target],
        recipes: &Result<Vec<Arc<ItemRecipe>>>,
    ) -> Vec<Arc<Self>> {
        let page = recipes.as_ref().ok().and_then(|recipes| recipes[0].whole.input.page);
        let picture = source.stat.clone().and_then(|_| codec::open(&source.path, page));
        let mut all = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            let recipe = recipes.as_ref().map(|recipes| recipes[index].clone()).map_err(Clone::clone);
            let asked = recipe.as_ref().map_or(0, |recipe| recipe.fingerprint);
            let mut inspect = |picture: &Result<Picture>, recipe| {
                all.push(Arc::new(Self {
                    target: index,
                    asked,
                    ..Self::of_page(source, target, picture, recipe)
                }));
            };
            match (&picture, &recipe) {
                (Ok(first), Ok(recipe)) if recipe.whole.input.all_pages && target.name.has_page() => {
                    for (own, page) in
                        (*recipe.whole).clone().for_each_page(&target.name, first.pages).into_iter().zip(1..)
                    {
                        inspect(&first.page(page), Ok(item_recipe(own, recipe.shared_steps)));
                    }
                }
                _ => inspect(&picture, recipe),
            }
        }
        all
    }

    fn of_page(
        source: &SourceFile,
        target: &Target,
        picture: &Result<Picture>,
        recipe: Result<Arc<ItemRecipe>>,
    ) -> Self {
        let opened = picture.as_ref().ok();
        let output_extension = output_extension(target, &source.path, opened.map(|picture| picture.format));
        let estimate = contain_panic(|| {
            let job =
                Job { picture: picture.as_ref().map_err(Clone::clone)?, recipe: &recipe.clone()?.whole };
            Estimate::of(job, codec::writable_format(&output_extension)?)
        });
        Self {
            stat: source.stat.clone().ok(),
            input_size: opened.map(|picture| picture.orientation.apply(picture.shape.size)),
            captured: opened.map(|picture| picture.capture_time().unwrap_or_default()),
            output_extension,
            target: 0,
            asked: 0,
            recipe: recipe.unwrap_or_default(),
            estimate: estimate.in_file(&source.path),
            trial: OnceLock::new(),
        }
    }

    /// Whether inspecting `source` again would find the same. A job that would fail is always tried again.
    pub fn is_current(&self, source: &SourceFile, recipe: &ItemRecipe) -> bool {
        self.estimate.is_ok()
            && self.stat.as_ref() == source.stat.as_ref().ok()
            && self.asked == recipe.fingerprint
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
    let recipe =
        |target: &Target| Ok(item_recipe(shared.for_delivery(&target.delivery)?, shared.steps.len()));
    targets.iter().map(recipe).collect()
}

fn item_recipe(whole: Recipe, shared_steps: usize) -> Arc<ItemRecipe> {
    Arc::new(ItemRecipe { shared_steps, fingerprint: recipe_fingerprint(&whole), whole: Arc::new(whole) })
}

pub(super) fn output_extension(target: &Target, input: &Path, content: Option<&Format>) -> OsString {
    target.format.as_ref().map_or_else(|| codec::kept_extension(input, content), Into::into)
}
