//! Works out what a batch would do, from headers and records alone. It writes nothing.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::board::{Batch, Item, Load, State, Status};
use super::names::{Applicant, Registry, Verdict};
use super::order::{Conflict, Order};
use super::records::{Case, Records};
use super::scan::{self, Found};
use super::seal::Stamp;
use super::template::{self, Values};
use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result, contain_panic};
use crate::base::geometry::Size;
use crate::codec::{self, Picture};
use crate::filters::Value;

/// A format that does not stream holds the picture about this many times while it is coded.
const HELD_COPIES: usize = 3;

/// Remembers the headers that it has read, so that planning again opens only what has changed.
#[derive(Default)]
pub(crate) struct Planner {
    /// The fingerprint and format that the surveys were made for.
    surveyed_for: (u32, Option<String>),
    surveys: HashMap<PathBuf, (Stamp, Arc<Survey>)>,
}

/// What one file's headers say about its job.
struct Survey {
    size: Option<Size>,
    extension: OsString,
    result: Result<Forecast>,
}

struct Forecast {
    size: Size,
    load: Load,
    warnings: Vec<String>,
}

impl Planner {
    pub fn plan(&mut self, order: &Arc<Order>, control: &Control) -> Result<Batch> {
        let listing = scan::scan(order, control)?;
        self.plan_listed(order, &listing, &|_| true, Case::of_disk(&scan::resolve(&order.folder)), control)
    }

    /// Leaves out the files that are not `ready`, though they keep their places in the numbering.
    pub(super) fn plan_listed(
        &mut self,
        order: &Arc<Order>,
        listing: &[Found],
        ready: &(dyn Fn(&Found) -> bool + Sync),
        case: Case,
        control: &Control,
    ) -> Result<Batch> {
        let folder = scan::resolve(&order.folder);
        let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
        if !existing.is_dir() {
            return Err(Error::failed("this is a file, so it cannot hold the outputs").in_file(existing));
        }
        // Read after the listing, so that every output in that has its record.
        let records = Records::load(&order.folder, case)?;
        let inputs = without_outputs(listing, order, &folder, &records);

        let basis = (order.fingerprint(), order.format.clone());
        let known = if basis == self.surveyed_for { &self.surveys } else { &HashMap::new() };
        let sketch = sketch(order);
        let apply = |(index, found): (usize, &&Found)| {
            control.check()?;
            let name = |size| stem_for(order, found, index + 1, size);
            let is_ours = ready(found) && order.shard.is_none_or(|shard| shard.owns(&name(Size::default())));
            let survey = is_ours.then(|| match known.get(&found.path) {
                Some((stamp, survey)) if found.stamp == Ok(*stamp) && survey.size.is_some() => survey.clone(),
                _ => Arc::new(Survey::of(&sketch, found)),
            });
            let size = survey
                .as_ref()
                .and_then(|survey| survey.result.as_ref().map(|result| result.size).ok().or(survey.size));
            let mut wanted = name(size.unwrap_or_default()).into_os_string();
            wanted.push(".");
            wanted.push(
                survey.as_ref().map_or_else(
                    || extension_for(order, &found.path, None),
                    |survey| survey.extension.clone(),
                ),
            );
            Ok((PathBuf::from(wanted), survey))
        };
        let applications: Vec<_> = inputs.par_iter().enumerate().map(apply).collect::<Result<_>>()?;

        let (mut applicants, mut surveys) = (Vec::new(), Vec::new());
        for (&found, (wanted, survey)) in inputs.iter().zip(applications) {
            let is_active = survey.as_ref().is_some_and(|survey| survey.result.is_ok())
                && template::check(&wanted).is_ok();
            applicants.push(Applicant { found, wanted, is_active });
            surveys.push(survey);
        }
        let verdicts = Registry { order, records: &records, case }.assign(&applicants);

        (self.surveyed_for, self.surveys) = (basis, HashMap::new());
        let mut items = Vec::new();
        for ((applicant, survey), verdict) in applicants.into_iter().zip(surveys).zip(verdicts) {
            let (found, Some(survey)) = (applicant.found, survey) else { continue };
            items.push(item(order, applicant, &survey, verdict));
            self.surveys
                .extend(found.stamp.iter().map(|&stamp| (found.path.clone(), (stamp, survey.clone()))));
        }
        let planned = items.iter().filter(|item| matches!(item.status(), Status::Planned));
        let mut batch = Batch {
            order: order.clone(),
            needed_bytes: needed_bytes(planned),
            free_bytes: fs4::available_space(existing).ok().map(|free| free as usize),
            warnings: records.upkeep.warnings(),
            upkeep: records.upkeep,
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
fn sketch(order: &Order) -> Order {
    let mut sketch = order.clone();
    for step in sketch.recipe.steps.iter_mut().filter(|step| step.filter.name == "resize") {
        step.set("kernel", Value::Choice("nearest")).expect("a resize has this kernel");
    }
    sketch
}

/// Where outputs go beside their sources, those of earlier runs are not inputs.
fn without_outputs<'a>(
    listing: &'a [Found],
    order: &Order,
    folder: &Path,
    records: &Records,
) -> Vec<&'a Found> {
    let roots: HashSet<PathBuf> = order.sources.iter().map(|source| scan::resolve(source)).collect();
    let is_from_here = |source: &Path| source.ancestors().any(|above| roots.contains(above));
    let is_recorded = |name: &Path| records.of(name).any(|record| is_from_here(record.source.path()));
    let is_output =
        |name: &Path| is_recorded(name) || codec::owner_of_tiles(name).is_some_and(|file| is_recorded(&file));
    listing.iter().filter(|found| !found.real.strip_prefix(folder).is_ok_and(is_output)).collect()
}

/// An old output is there until its successor is whole, so the largest of them counts twice.
fn needed_bytes<'a>(planned: impl Iterator<Item = &'a Item>) -> usize {
    let (mut growth, mut overlap) = (0, 0);
    for item in planned {
        let freed = item.replaces.map_or(0, |old| old.bytes as usize).min(item.load.output_bytes);
        growth += item.load.output_bytes - freed;
        overlap = overlap.max(freed);
    }
    growth + overlap
}

/// The output's path below the output folder, without its extension.
fn stem_for(order: &Order, found: &Found, number: usize, size: Size) -> PathBuf {
    let relative = &found.relative;
    // In `scan.001`, what follows the dot is part of the name.
    let (stem, extension) = match scan::has_picture_extension(relative) {
        true => (relative.file_stem(), relative.extension()),
        false => (relative.file_name(), None),
    };
    let folder = [&found.path, &found.real].into_iter().find_map(|path| path.parent()?.file_name());
    let [stem, extension, folder] = [stem, extension, folder].map(Option::unwrap_or_default);
    let name = order.name.fill(&Values { stem, extension, folder, number, size });
    relative.parent().unwrap_or(Path::new("")).join(name)
}

/// Without the picture, its name is taken at its word.
fn extension_for(order: &Order, input: &Path, picture: Option<&Picture>) -> OsString {
    let own = input.extension().unwrap_or_default();
    let named = codec::output_format(input).ok();
    match (&order.format, picture.map(|picture| picture.format).or(named)) {
        (Some(chosen), _) => chosen.as_ref(),
        (None, Some(format)) if named == Some(format) => own,
        (None, Some(format)) if format.can_write() => format.extensions[0].as_ref(),
        (None, _) => OsStr::new("tif"),
    }
    .to_owned()
}

impl Survey {
    fn of(order: &Order, found: &Found) -> Self {
        let picture = found.stamp.clone().and_then(|_| codec::open(&found.path, order.recipe.input.page));
        let extension = extension_for(order, &found.path, picture.as_ref().ok());
        let size = picture.as_ref().ok().map(|picture| picture.orientation.apply(picture.shape.size));
        let forecast = |picture: Picture| {
            let format = codec::writable_format(&extension)?;
            let description = order.job(&picture).describe(format)?;
            let (input, output) = (picture.shape, description.shape);
            let held = |streams: bool, bytes: usize| if streams { 0 } else { HELD_COPIES * bytes };
            let load = Load {
                pixels: input.size.area().max(output.size.area()),
                held_bytes: held(picture.streams, input.bytes()) + held(format.streams, output.bytes()),
                output_bytes: format.estimate_bytes(output, &order.recipe.output.write),
            };
            Ok(Forecast {
                size: output.size,
                load,
                warnings: description.warnings.iter().map(ToString::to_string).collect(),
            })
        };
        let result = contain_panic(|| picture.and_then(forecast)).in_file(&found.path);
        Self { size, extension, result }
    }
}

fn item(order: &Order, applicant: Applicant, survey: &Survey, verdict: Option<Verdict>) -> Item {
    let Applicant { found, wanted, .. } = applicant;
    let (mut name, mut replaces, mut warnings) = (wanted.clone(), None, Vec::new());
    let is_conflict = matches!(verdict, Some(Verdict::Refused(_))) && order.on_conflict != Conflict::Skip;
    let status = match (&survey.result, verdict) {
        (Err(error), _) => Status::Failed(error.clone()),
        (_, None) => {
            template::check(&wanted).in_file(&found.path).map_or_else(Status::Failed, |()| Status::Skipped)
        }
        (_, Some(Verdict::Failed(error))) => Status::Failed(error),
        (_, Some(Verdict::Refused(reason))) if order.on_conflict == Conflict::Skip => {
            warnings.push(format!("skipped, as {} {reason}", name.display()));
            Status::Skipped
        }
        (_, Some(Verdict::Refused(reason))) => {
            let cause = format!("\"{}\" {reason}", name.display());
            Status::Failed(Error::failed(cause).in_file(&found.path))
        }
        (_, Some(Verdict::Unchanged { name: kept })) => {
            name = kept;
            Status::Unchanged
        }
        (Ok(forecast), Some(Verdict::Write { name: given, replaces: old, warning })) => {
            (name, replaces) = (given, old);
            warnings.extend(warning.into_iter().chain(forecast.warnings.iter().cloned()));
            Status::Planned
        }
    };
    Item {
        input: found.path.clone(),
        label: found.relative.clone(),
        size: survey.size,
        is_conflict,
        real: found.real.clone(),
        stamp: found.stamp.clone().ok(),
        wanted: (wanted != name).then_some(wanted),
        name,
        replaces,
        load: survey.result.as_ref().map(|forecast| forecast.load).unwrap_or_default(),
        state: Mutex::new(State { status, warnings }),
    }
}
