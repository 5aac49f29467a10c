//! Makes the plan: lists the inputs, inspects each, gives out the names, and adds up the disk space.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::assignment::{Assignment, Candidate};
use super::departures::departures;
use super::inspection::{Inspection, output_extension, recipes_for};
use super::items::{Batch, BatchItem, Cost, ItemState};
use super::names;
use super::scan::{self, SourceFile};
use super::status::Status;
use super::trials::Trials;
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::batch::records::index::Records;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::request::options::{BatchOptions, Conflict, Target};
use crate::recipe::template::{self, NameFields};
use crate::recipe::{Rating, Recipe};
use crate::storage::edits::saved_edit;
use crate::{codec, system};

/// Remembers the headers that it has read, so that planning again opens only what has changed.
#[derive(Default)]
pub(crate) struct Preflight {
    /// Without them, the outputs' sizes are those of a typical photograph.
    pub trials: Option<Trials>,
    /// By each input's path, one for each output.
    inspections: HashMap<PathBuf, Vec<Arc<Inspection>>>,
    /// The inspections hold only for these targets' formats.
    formats: Vec<Option<String>>,
}

/// One output, by the places of its input and its target.
struct Output {
    input: usize,
    target: usize,
    /// `None` if the input is not ready, is rejected or is another shard's.
    inspection: Option<Arc<Inspection>>,
}

impl Preflight {
    pub fn plan(&mut self, options: &Arc<BatchOptions>, control: &Arc<Control>) -> Result<Batch> {
        let listing = scan::scan(options, control)?;
        let case = LetterCase::of_disk(&scan::resolve(&options.folder));
        self.plan_listed(options, &listing, &|_| true, case, control)
    }

    /// Leaves out the files that are not ready, though they keep their places in the numbering.
    pub(in crate::batch) fn plan_listed(
        &mut self,
        options: &Arc<BatchOptions>,
        listing: &[SourceFile],
        is_ready: &(dyn Fn(&SourceFile) -> bool + Sync),
        case: LetterCase,
        control: &Arc<Control>,
    ) -> Result<Batch> {
        let folder = scan::resolve(&options.folder);
        let nearest_folder = nearest_existing_folder(&folder)?;
        // The records are read after the listing, so that every output in the listing has its record.
        let records = Records::load(&options.folder, case)?;
        // Pictures that cannot be read take no number and no name, so that they move no other's.
        let (unreadable, inputs): (Vec<_>, Vec<_>) =
            without_earlier_outputs(listing, options, &folder, &records)
                .into_iter()
                .partition(|source| source.has_unread_format);

        let targets = options.targets();
        let outputs = self.inspect_all(&inputs, options, &targets, is_ready, control)?;
        let candidate_at = |Output { input, target, inspection }: &Output| {
            candidate(&targets[*target], inputs[*input], input + 1, inspection.as_deref())
        };
        let candidates: Vec<Candidate> = outputs.par_iter().map(candidate_at).collect();
        let assignments = names::assign(&candidates, options, &records, case);

        let (mut items, mut inspected) = (Vec::new(), Vec::new());
        for ((candidate, assignment), output) in candidates.into_iter().zip(assignments).zip(outputs) {
            if let Some(inspection) = output.inspection {
                items.push(item(candidate, &inspection, assignment, options.on_conflict));
                inspected.push(inspection);
            }
        }
        if let Some(trials) = &self.trials {
            trials.correct(&mut items, &inspected, control)?;
        }
        for source in unreadable {
            if is_ready(source) && is_in_shard(options, &targets, source, 0) {
                items.push(skipped_item(source));
            }
        }
        let mut batch = Batch {
            options: options.clone(),
            needed_bytes: needed_bytes(&items),
            free_bytes: system::free_space(nearest_folder),
            warnings: records.cleanup.warnings(),
            departures: departures(listing, options, &records),
            cleanup: records.cleanup,
            items,
        };
        if batch.lacks_space() {
            let text = format!("the disk may fill up: the outputs need {}", batch.space());
            batch.warnings.push(Warning::new(Topic::DiskSpace, text));
        }
        Ok(batch)
    }

    fn inspect_all(
        &mut self,
        inputs: &[&SourceFile],
        options: &BatchOptions,
        targets: &[Target],
        is_ready: &(dyn Fn(&SourceFile) -> bool + Sync),
        control: &Control,
    ) -> Result<Vec<Output>> {
        let formats = Vec::from_iter(targets.iter().map(|target| target.format.clone()));
        let without_edit = recipes_for(&options.recipe, targets)?;
        let recipes_of = |source: &SourceFile| {
            let edit =
                options.saved_edits.as_ref().map(|folders| saved_edit(folders, &source.path)).transpose()?;
            match edit.filter(|edit| *edit != Recipe::default()) {
                Some(edit) => recipes_for(&options.recipe.after_edit(&edit)?, targets),
                None => Ok(without_edit.clone()),
            }
        };
        let inspections = inputs.par_iter().enumerate().map(|(index, source)| {
            control.check()?;
            if !is_ready(source) || !is_in_shard(options, targets, source, index + 1) {
                return Ok(None);
            }
            let recipes = recipes_of(source);
            if options.without_rejected
                && recipes.as_ref().is_ok_and(|recipes| recipes[0].whole.rating == Rating::Rejected)
            {
                return Ok(None);
            }
            Ok(Some(match (self.inspections.get(&source.path), &recipes) {
                (Some(known), Ok(recipes))
                    if self.formats == formats
                        && known.iter().all(|known| known.is_current(source, &recipes[known.target])) =>
                {
                    known.clone()
                }
                _ => Inspection::of(source, targets, &recipes),
            }))
        });
        let inspections: Vec<_> = inspections.collect::<Result<_>>()?;

        (self.formats, self.inspections) = (formats, HashMap::new());
        let mut all = Vec::new();
        for (input, own) in inspections.into_iter().enumerate() {
            let Some(own) = own else {
                all.extend((0..targets.len()).map(|target| Output { input, target, inspection: None }));
                continue;
            };
            all.extend(own.iter().map(|each| Output {
                input,
                target: each.target,
                inspection: Some(each.clone()),
            }));
            self.inspections.insert(inputs[input].path.clone(), own);
        }
        Ok(all)
    }
}

/// The output folder, or the one that it will be made in.
fn nearest_existing_folder(folder: &Path) -> Result<&Path> {
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    if !nearest.is_dir() {
        return Err(Error::new(Kind::Io, "this is a file, so it cannot hold the outputs").in_file(nearest));
    }
    Ok(nearest)
}

/// Where outputs go beside their sources, those of earlier runs are not inputs.
fn without_earlier_outputs<'a>(
    listing: &'a [SourceFile],
    options: &BatchOptions,
    folder: &Path,
    records: &Records,
) -> Vec<&'a SourceFile> {
    let roots: HashSet<PathBuf> = options.sources.iter().map(|source| scan::resolve(source)).collect();
    let is_made_from_roots = |name: &Path| {
        let mut folders = records.of(name).flat_map(|record| record.source.path().ancestors());
        folders.any(|folder| roots.contains(folder))
    };
    let mut inputs = Vec::new();
    for file in listing {
        let is_output = file.real.strip_prefix(folder).is_ok_and(|name| {
            is_made_from_roots(name)
                || codec::owner_of_tile(name).is_some_and(|owner| is_made_from_roots(&owner))
        });
        if !is_output {
            inputs.push(file);
        }
    }
    inputs
}

/// A shard decides without opening the file, so the size and the date are left out of the name that it goes by.
fn is_in_shard(options: &BatchOptions, targets: &[Target], source: &SourceFile, number: usize) -> bool {
    options.shard.is_none_or(|shard| shard.owns(&output_stem(&targets[0], source, number, None)))
}

/// `number` is the input's place in the batch, from 1.
fn candidate<'a>(
    target: &Target,
    source: &'a SourceFile,
    number: usize,
    inspection: Option<&Inspection>,
) -> Candidate<'a> {
    let size = inspection.map(Inspection::size_for_name).unwrap_or_default();
    let mut wanted = output_stem(target, source, number, inspection).into_os_string();
    wanted.push(".");
    match inspection {
        Some(inspection) => wanted.push(&inspection.output_extension),
        None => wanted.push(output_extension(target, &source.path, None)),
    }
    let wanted = PathBuf::from(wanted);
    let can_be_made = inspection.is_some_and(|inspection| inspection.estimate.is_ok());
    Candidate {
        source,
        is_active: can_be_made && template::check(&wanted).is_ok(),
        wanted,
        captured: inspection.and_then(|inspection| inspection.captured.clone()),
        output_size: size,
        recipe_fingerprint: inspection.map_or(0, |inspection| inspection.recipe.fingerprint),
        is_numbered: target.name.is_numbered(),
    }
}

/// The output's path below the output folder, without its extension.
fn output_stem(
    target: &Target,
    source: &SourceFile,
    number: usize,
    inspection: Option<&Inspection>,
) -> PathBuf {
    let relative = &source.relative;
    let mut fields = NameFields {
        stem: relative.file_name().unwrap_or_default(),
        extension: OsStr::new(""),
        folder: folder_name(&source.path).or(folder_name(&source.real)).unwrap_or_default(),
        number,
        size: inspection.map(Inspection::size_for_name).unwrap_or_default(),
        captured: inspection.and_then(|inspection| inspection.captured.as_deref()).unwrap_or_default(),
        page: inspection.and_then(|inspection| inspection.recipe.whole.input.page).unwrap_or(1),
    };
    // In `scan.001`, what follows the dot is part of the stem.
    if scan::has_picture_extension(relative) {
        fields.stem = relative.file_stem().unwrap_or_default();
        fields.extension = relative.extension().unwrap_or_default();
    }
    relative.parent().unwrap_or(Path::new("")).join(target.name.fill(&fields))
}

fn folder_name(file: &Path) -> Option<&OsStr> {
    file.parent()?.file_name()
}

fn planned_item(source: &SourceFile, name: PathBuf) -> BatchItem {
    BatchItem {
        input: source.path.clone(),
        label: source.relative.clone(),
        name,
        size: None,
        output_size: Size::default(),
        recipe: Arc::default(),
        real: source.real.clone(),
        stat: source.stat.clone().ok(),
        wanted: None,
        replaces: None,
        cost: Cost::default(),
        state: Mutex::new(ItemState { status: Status::Planned, warnings: Vec::new() }),
    }
}

/// The item for a picture in a format that is not read.
fn skipped_item(source: &SourceFile) -> BatchItem {
    let warning = Warning::new(Topic::PartLeftOut, "skipped, as pictures of this format cannot be read");
    let state = Mutex::new(ItemState { status: Status::Skipped, warnings: vec![warning] });
    BatchItem { state, ..planned_item(source, source.relative.clone()) }
}

fn item(
    candidate: Candidate,
    inspection: &Inspection,
    assignment: Assignment,
    on_conflict: Conflict,
) -> BatchItem {
    let Candidate { source, wanted, .. } = candidate;
    let mut item = BatchItem {
        size: inspection.input_size,
        output_size: inspection.size_for_name(),
        recipe: inspection.recipe.clone(),
        ..planned_item(source, wanted)
    };
    let estimate = match &inspection.estimate {
        Ok(estimate) => estimate,
        Err(error) => {
            item.state.get_mut().status = Status::Failed(error.clone());
            return item;
        }
    };
    item.cost = estimate.cost;
    let mut warnings = Vec::new();
    let status = match assignment {
        Assignment::Write { name, replaces, warning } => {
            item.rename(name);
            item.replaces = replaces;
            warnings.extend(warning);
            warnings.extend(estimate.warnings.iter().cloned());
            Status::Planned
        }
        Assignment::Unchanged { name } => {
            item.rename(name);
            Status::Unchanged
        }
        Assignment::Blocked(obstacle) if on_conflict == Conflict::Skip => {
            warnings
                .push(Warning::new(Topic::Name, format!("skipped, as {} {obstacle}", item.name.display())));
            Status::Skipped
        }
        Assignment::Blocked(obstacle) => {
            let cause = format!("\"{}\" {obstacle}", item.name.display());
            Status::Failed(Error::new(Kind::NameTaken, cause).in_file(&source.path))
        }
        Assignment::Failed(error) => Status::Failed(error),
        Assignment::Unassigned => {
            let error = template::check(&item.name).expect_err("only its name can have made it inactive");
            Status::Failed(error.in_file(&source.path))
        }
    };
    *item.state.get_mut() = ItemState { status, warnings };
    item
}

/// An old output is there until its successor is whole, so the largest of them counts twice.
fn needed_bytes(items: &[BatchItem]) -> usize {
    let mut growth = 0;
    let mut overlap = 0;
    for item in items.iter().filter(|item| item.is_planned()) {
        let freed = item.replaces.map_or(0, |old| old.bytes as usize).min(item.cost.output_bytes);
        growth += item.cost.output_bytes - freed;
        overlap = overlap.max(freed);
    }
    growth + overlap
}
