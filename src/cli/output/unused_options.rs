//! Warnings for the output options that have no effect on a format. The window needs none, since it
//! hides their controls.

use crate::base::warning::{Topic, Warning};
use crate::batch::{Batch, BatchItem, Status};
use crate::codec::{self, Format};
use crate::raster::Depth;
use crate::recipe::{OutputSettings, OutputTarget};

pub(in crate::cli) fn for_format(settings: &OutputSettings, format: &Format) -> Vec<Warning> {
    // The input's depth decides only an option's default.
    let target = OutputTarget { format: Some(format), settings, input_depth: Depth::U8 };
    let mut warnings = Vec::new();
    for (option, _) in settings.given().filter(|(option, _)| !option.applies_to(&target)) {
        let text = format!("--{} has no effect on this {} output", option.key, format.name);
        warnings.push(Warning::new(Topic::UnusedOption, text));
    }
    warnings
}

/// A file that this run does not write has none.
pub(in crate::cli) fn for_item(item: &BatchItem) -> Vec<Warning> {
    match (item.status(), codec::output_format(&item.name)) {
        (Status::Planned | Status::Done { .. }, Ok(format)) => for_format(&item.recipe.whole.output, format),
        _ => Vec::new(),
    }
}

/// Each warning once, however many files it is for.
pub(in crate::cli) fn for_batch(batch: &Batch) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for warning in batch.items.iter().flat_map(for_item) {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}
