//! Works out what a batch would do, from headers and records alone. It writes nothing.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::items::{Batch, BatchItem, Cost, ItemState};
use super::names::{Assignment, Candidate, NameAssigner};
use super::scan::{self, SourceFile};
use super::status::Status;
use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result, contain_panic};
use crate::base::geometry::Size;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::index::Records;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::request::options::{BatchOptions, Conflict};
use crate::batch::request::template::{self, NameFields};
use crate::codec::{self, Picture};
use crate::filters::Value;

/// A format that does not stream holds the picture about this many times while it is coded.
const HELD_COPIES: usize = 3;

/// Remembers the headers that it has read, so that planning again opens only what has changed.
#[derive(Default)]
pub(crate) struct Preflight {
    /// The fingerprint and format that the surveys were made for.
    surveyed_for: (u32, Option<String>),
    surveys: HashMap<PathBuf, (FileStat, Arc<Inspection>)>,
}

/// What one file's headers say about its job.
struct Inspection {
    size: Option<Size>,
    extension: OsString,
    result: Result<Estimate>,
}

struct Estimate {
    size: Size,
    cost: Cost,
    warnings: Vec<String>,
}

impl Preflight {
    pub fn plan(&mut self, options: &Arc<BatchOptions>, control: &Control) -> Result<Batch> {
        let listing = scan::scan(options, control)?;
        self.plan_listed(
            options,
            &listing,
            &|_| true,
            LetterCase::of_disk(&scan::resolve(&options.folder)),
            control,
        )
    }

    /// Leaves out the files that are not `ready`, though they keep their places in the numbering.
    pub(in crate::batch) fn plan_listed(
        &mut self,
        options: &Arc<BatchOptions>,
        listing: &[SourceFile],
        ready: &(dyn Fn(&SourceFile) -> bool + Sync),
        case: LetterCase,
        control: &Control,
    ) -> Result<Batch> {
        let folder = scan::resolve(&options.folder);
        let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
        if !existing.is_dir() {
            return Err(Error::failed("this is a file, so it cannot hold the outputs").in_file(existing));
        }
        // Read after the listing, so that every output in that has its record.
        let records = Records::load(&options.folder, case)?;
        let inputs = without_outputs(listing, options, &folder, &records);

        let basis = (options.fingerprint(), options.format.clone());
        let known = if basis == self.surveyed_for { &self.surveys } else { &HashMap::new() };
        let sketch = sketch(options);
        let apply = |(index, found): (usize, &&SourceFile)| {
            control.check()?;
            let name = |size| stem_for(options, found, index + 1, size);
            let is_ours =
                ready(found) && options.shard.is_none_or(|shard| shard.owns(&name(Size::default())));
            let survey = is_ours.then(|| match known.get(&found.path) {
                Some((stat, survey)) if found.stat == Ok(*stat) && survey.size.is_some() => survey.clone(),
                _ => Arc::new(Inspection::of(&sketch, found)),
            });
            let size = survey
                .as_ref()
                .and_then(|survey| survey.result.as_ref().map(|result| result.size).ok().or(survey.size));
            let mut wanted = name(size.unwrap_or_default()).into_os_string();
            wanted.push(".");
            wanted.push(survey.as_ref().map_or_else(
                || extension_for(options, &found.path, None),
                |survey| survey.extension.clone(),
            ));
            Ok((PathBuf::from(wanted), survey))
        };
        let applications: Vec<_> = inputs.par_iter().enumerate().map(apply).collect::<Result<_>>()?;

        let (mut candidates, mut surveys) = (Vec::new(), Vec::new());
        for (&found, (wanted, survey)) in inputs.iter().zip(applications) {
            let is_active = survey.as_ref().is_some_and(|survey| survey.result.is_ok())
                && template::check(&wanted).is_ok();
            candidates.push(Candidate { found, wanted, is_active });
            surveys.push(survey);
        }
        let verdicts = NameAssigner { options, records: &records, case }.assign(&candidates);

        (self.surveyed_for, self.surveys) = (basis, HashMap::new());
        let mut items = Vec::new();
        for ((candidate, survey), verdict) in candidates.into_iter().zip(surveys).zip(verdicts) {
            let (found, Some(survey)) = (candidate.found, survey) else { continue };
            items.push(item(options, candidate, &survey, verdict));
            self.surveys.extend(found.stat.iter().map(|&stat| (found.path.clone(), (stat, survey.clone()))));
        }
        let planned = items.iter().filter(|item| matches!(item.status(), Status::Planned));
        let mut batch = Batch {
            options: options.clone(),
            needed_bytes: needed_bytes(planned),
            free_bytes: fs4::available_space(existing).ok().map(|free| free as usize),
            warnings: records.cleanup.warnings(),
            cleanup: records.cleanup,
            items,
        };
        if batch.lacks_space() {
            batch.warnings.push(format!("the disk may fill up: the outputs need {}", batch.space()));
        }
        Ok(batch)
    }
}

/// An order with the same outcome but for the pixels. Weighing a resize's kernel for every row and
/// column would take many times as long as reading a file's headers.
fn sketch(options: &BatchOptions) -> BatchOptions {
    let mut sketch = options.clone();
    for step in sketch.recipe.steps.iter_mut().filter(|step| step.filter.name == "resize") {
        step.set("kernel", Value::Choice("nearest")).expect("a resize has this kernel");
    }
    sketch
}

/// Where outputs go beside their sources, those of earlier runs are not inputs.
fn without_outputs<'a>(
    listing: &'a [SourceFile],
    options: &BatchOptions,
    folder: &Path,
    records: &Records,
) -> Vec<&'a SourceFile> {
    let roots: HashSet<PathBuf> = options.sources.iter().map(|source| scan::resolve(source)).collect();
    let is_from_here = |source: &Path| source.ancestors().any(|above| roots.contains(above));
    let is_recorded = |name: &Path| records.of(name).any(|record| is_from_here(record.source.path()));
    let is_output =
        |name: &Path| is_recorded(name) || codec::owner_of_tiles(name).is_some_and(|file| is_recorded(&file));
    listing.iter().filter(|found| !found.real.strip_prefix(folder).is_ok_and(is_output)).collect()
}

/// An old output is there until its successor is whole, so the largest of them counts twice.
fn needed_bytes<'a>(planned: impl Iterator<Item = &'a BatchItem>) -> usize {
    let (mut growth, mut overlap) = (0, 0);
    for item in planned {
        let freed = item.replaces.map_or(0, |old| old.bytes as usize).min(item.cost.output_bytes);
        growth += item.cost.output_bytes - freed;
        overlap = overlap.max(freed);
    }
    growth + overlap
}

/// The output's path below the output folder, without its extension.
fn stem_for(options: &BatchOptions, found: &SourceFile, number: usize, size: Size) -> PathBuf {
    let relative = &found.relative;
    // In `scan.001`, what follows the dot is part of the name.
    let (stem, extension) = match scan::has_picture_extension(relative) {
        true => (relative.file_stem(), relative.extension()),
        false => (relative.file_name(), None),
    };
    let folder = [&found.path, &found.real].into_iter().find_map(|path| path.parent()?.file_name());
    let [stem, extension, folder] = [stem, extension, folder].map(Option::unwrap_or_default);
    let name = options.name.fill(&NameFields { stem, extension, folder, number, size });
    relative.parent().unwrap_or(Path::new("")).join(name)
}

/// Without the picture, its name is taken at its word.
fn extension_for(options: &BatchOptions, input: &Path, picture: Option<&Picture>) -> OsString {
    let own = input.extension().unwrap_or_default();
    let named = codec::output_format(input).ok();
    match (&options.format, picture.map(|picture| picture.format).or(named)) {
        (Some(chosen), _) => chosen.as_ref(),
        (None, Some(format)) if named == Some(format) => own,
        (None, Some(format)) if format.can_write() => format.extensions[0].as_ref(),
        (None, _) => OsStr::new("tif"),
    }
    .to_owned()
}

impl Inspection {
    fn of(options: &BatchOptions, found: &SourceFile) -> Self {
        let picture = found.stat.clone().and_then(|_| codec::open(&found.path, options.recipe.input.page));
        let extension = extension_for(options, &found.path, picture.as_ref().ok());
        let size = picture.as_ref().ok().map(|picture| picture.orientation.apply(picture.shape.size));
        let forecast = |picture: Picture| {
            let format = codec::writable_format(&extension)?;
            let description = options.job(&picture).describe(format)?;
            let (input, output) = (picture.shape, description.shape);
            let held = |streams: bool, bytes: usize| if streams { 0 } else { HELD_COPIES * bytes };
            let cost = Cost {
                pixels: input.size.area().max(output.size.area()),
                held_bytes: held(picture.streams, input.bytes()) + held(format.streams, output.bytes()),
                output_bytes: format.estimate_bytes(output, &options.recipe.output.write),
            };
            Ok(Estimate {
                size: output.size,
                cost,
                warnings: description.warnings.iter().map(ToString::to_string).collect(),
            })
        };
        let result = contain_panic(|| picture.and_then(forecast)).in_file(&found.path);
        Self { size, extension, result }
    }
}

fn item(
    options: &BatchOptions,
    candidate: Candidate,
    survey: &Inspection,
    verdict: Option<Assignment>,
) -> BatchItem {
    let Candidate { found, wanted, .. } = candidate;
    let (mut name, mut replaces, mut warnings) = (wanted.clone(), None, Vec::new());
    let is_conflict =
        matches!(verdict, Some(Assignment::Refused(_))) && options.on_conflict != Conflict::Skip;
    let status = match (&survey.result, verdict) {
        (Err(error), _) => Status::Failed(error.clone()),
        (_, None) => {
            template::check(&wanted).in_file(&found.path).map_or_else(Status::Failed, |()| Status::Skipped)
        }
        (_, Some(Assignment::Failed(error))) => Status::Failed(error),
        (_, Some(Assignment::Refused(reason))) if options.on_conflict == Conflict::Skip => {
            warnings.push(format!("skipped, as {} {reason}", name.display()));
            Status::Skipped
        }
        (_, Some(Assignment::Refused(reason))) => {
            let cause = format!("\"{}\" {reason}", name.display());
            Status::Failed(Error::failed(cause).in_file(&found.path))
        }
        (_, Some(Assignment::Unchanged { name: kept })) => {
            name = kept;
            Status::Unchanged
        }
        (Ok(forecast), Some(Assignment::Write { name: given, replaces: old, warning })) => {
            (name, replaces) = (given, old);
            warnings.extend(warning.into_iter().chain(forecast.warnings.iter().cloned()));
            Status::Planned
        }
    };
    BatchItem {
        input: found.path.clone(),
        label: found.relative.clone(),
        size: survey.size,
        is_conflict,
        real: found.real.clone(),
        stat: found.stat.clone().ok(),
        wanted: (wanted != name).then_some(wanted),
        name,
        replaces,
        cost: survey.result.as_ref().map(|forecast| forecast.cost).unwrap_or_default(),
        state: Mutex::new(ItemState { status, warnings }),
    }
}
