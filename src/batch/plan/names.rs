//! Gives each input its output name, and decides what that may replace.
//!
//! Names are given out in four passes, each through the inputs in their order:
//!
//! 1. An input keeps the name of the output that an earlier run made from it.
//! 2. Each other input gets the name that it wants, unless there is an [`Obstacle`].
//! 3. A name is taken back if using it would leave another input with no output at all.
//! 4. If conflicts are to be renamed, blocked inputs get numbered names. This comes last, so that a
//!    numbered name never takes the place of a plain one.
//!
//! Names and paths are compared by [`LetterCase::key`], as the output's disk would compare them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::assignment::{Assignment, Candidate, Obstacle};
use super::existing::{ExistingKind, ExistingOutput};
use super::scan::SourceFile;
use crate::base::error::Result;
use crate::base::text::numbered;
use crate::base::warning::{Topic, Warning};
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::index::Records;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::records::record::Record;
use crate::batch::request::options::{BatchOptions, Conflict};
use crate::codec;

/// Returns an assignment for each candidate.
pub(super) fn assign(
    candidates: &[Candidate],
    options: &BatchOptions,
    records: &Records,
    case: LetterCase,
) -> Vec<Assignment> {
    let mut assigner = NameAssigner::new(candidates, options, records, case);
    let newcomers = assigner.keep_earlier_names();
    assigner.give_wanted_names(newcomers);
    assigner.keep_displaced_outputs();
    if options.on_conflict == Conflict::Rename {
        assigner.give_numbered_names();
    }
    assigner.assignments
}

struct NameAssigner<'a> {
    candidates: &'a [Candidate<'a>],
    options: &'a BatchOptions,
    records: &'a Records,
    case: LetterCase,
    /// Each source's candidates, by its real path.
    by_source: HashMap<PathBuf, Vec<&'a Candidate<'a>>>,
    /// The real paths of the folders in which sources lie as if they were DeepZoom tiles.
    source_folders: HashSet<PathBuf>,

    /// One for each candidate.
    assignments: Vec<Assignment>,
    /// The source that each name has been given to.
    owners: HashMap<PathBuf, &'a SourceFile>,
    /// By a source's real path: the candidates that are to replace one of its earlier outputs.
    displaced_by: HashMap<PathBuf, Vec<usize>>,
}

/// What has a name in the output folder now.
#[derive(Clone, Copy)]
struct Occupant<'a> {
    existing: ExistingOutput,
    /// The record of its making, if a batch made it and it has not been changed since.
    record: Option<&'a Record>,
}

/// An output that an earlier run made from a candidate's own source.
struct EarlierOutput {
    name: PathBuf,
    stat: FileStat,
    is_up_to_date: bool,
}

/// What the output folder holds for one candidate.
struct Lookup<'a> {
    /// It has the name that the candidate wants.
    occupant: Option<Occupant<'a>>,
    earlier: Option<EarlierOutput>,
}

/// An active candidate with no earlier name to keep.
struct Newcomer<'a> {
    index: usize,
    occupant: Option<Occupant<'a>>,
}

impl<'a> NameAssigner<'a> {
    fn new(
        candidates: &'a [Candidate<'a>],
        options: &'a BatchOptions,
        records: &'a Records,
        case: LetterCase,
    ) -> Self {
        let mut by_source: HashMap<_, Vec<_>> = HashMap::with_capacity(candidates.len());
        let mut source_folders = HashSet::new();
        for candidate in candidates {
            let real = &candidate.source.real;
            by_source.entry(case.key(real)).or_default().push(candidate);
            // Any other file in a folder of tiles keeps that from being replaced anyway.
            source_folders.extend(codec::folder_of_tile(real).map(|folder| case.key(folder)));
        }
        Self {
            candidates,
            options,
            records,
            case,
            by_source,
            source_folders,
            assignments: candidates.iter().map(|_| Assignment::Unassigned).collect(),
            owners: HashMap::new(),
            displaced_by: HashMap::new(),
        }
    }

    /// Pass 1. Returns the candidates that are left for pass 2.
    fn keep_earlier_names(&mut self) -> Vec<Newcomer<'a>> {
        // Asking the disk is the slow part, and does not depend on the order.
        let lookups: Vec<_> = (self.candidates.par_iter())
            .map(|candidate| candidate.is_active.then(|| self.look_up(candidate)))
            .collect();
        let mut newcomers = Vec::new();
        for (index, lookup) in lookups.into_iter().enumerate() {
            let Lookup { occupant, earlier } = match lookup {
                Some(Ok(lookup)) => lookup,
                Some(Err(error)) => {
                    self.assignments[index] = Assignment::Failed(error);
                    continue;
                }
                None => continue,
            };
            match earlier {
                Some(earlier) if self.owner_of(&earlier.name).is_none() => self.keep(index, earlier),
                _ => newcomers.push(Newcomer { index, occupant }),
            }
        }
        newcomers
    }

    fn keep(&mut self, index: usize, earlier: EarlierOutput) {
        let EarlierOutput { name, stat, is_up_to_date } = earlier;
        self.owners.insert(self.case.key(&name), self.candidates[index].source);
        self.assignments[index] =
            if is_up_to_date { Assignment::Unchanged { name } } else { self.replace(name, stat, None) };
    }

    /// Pass 2.
    fn give_wanted_names(&mut self, newcomers: Vec<Newcomer>) {
        for Newcomer { index, occupant } in newcomers {
            let candidate = &self.candidates[index];
            let assignment = self.ask_for(&candidate.wanted, occupant);
            if matches!(assignment, Assignment::Write { .. }) {
                self.owners.insert(self.case.key(&candidate.wanted), candidate.source);
                if let Some(record) = occupant.and_then(|occupant| occupant.record) {
                    self.displaced_by.entry(self.case.key(record.source.path())).or_default().push(index);
                }
            }
            self.assignments[index] = assignment;
        }
    }

    fn ask_for(&self, name: &Path, occupant: Option<Occupant>) -> Assignment {
        if let Some(owner) = self.owner_of(name) {
            return Assignment::Blocked(Obstacle::OtherInput(owner.relative.clone()));
        }
        let Some(occupant) = occupant else {
            return Assignment::Write { name: name.into(), replaces: None, warning: None };
        };
        match self.obstacle(name, occupant) {
            None => self.replace(name.into(), occupant.existing.stat, None),
            Some(obstacle)
                if obstacle.can_be_overwritten() && self.options.on_conflict == Conflict::Overwrite =>
            {
                let warning =
                    Warning::new(Topic::Name, format!("replaces {}, which {obstacle}", name.display()));
                self.replace(name.into(), occupant.existing.stat, Some(warning))
            }
            Some(obstacle) => Assignment::Blocked(obstacle),
        }
    }

    /// Why a newcomer may not replace the occupant of `name`.
    fn obstacle(&self, name: &Path, occupant: Occupant) -> Option<Obstacle> {
        let Some(record) = occupant.record else {
            return Some(if occupant.existing.kind == ExistingKind::NotAFile {
                Obstacle::NotAFile
            } else if self.records.of(name).next().is_some() {
                Obstacle::EditedOutput
            } else {
                Obstacle::ForeignFile
            });
        };
        let source = record.source.path();
        let Some(makers) = self.by_source.get(&self.case.key(source)) else {
            return Some(Obstacle::AbsentSource(source.into()));
        };
        if !is_same_file(record, makers[0]) && self.is_new_picture(record, makers[0]) {
            return Some(Obstacle::EarlierPicture(makers[0].source.relative.clone()));
        }
        // If the numbers have shifted, the occupant is to be made again under another name.
        let has_shifted = makers.iter().any(|maker| maker.is_numbered)
            && makers.iter().all(|maker| self.case.key(&maker.wanted) != self.case.key(name));
        (!has_shifted).then(|| Obstacle::OtherInput(source.into()))
    }

    /// Every permission to replace a file comes from here. No source is replaced, whatever the
    /// records and the options say, and whatever links lead to it.
    fn replace(&self, name: PathBuf, old: FileStat, warning: Option<Warning>) -> Assignment {
        let path = self.options.folder.join(&name);
        if path.canonicalize().is_ok_and(|real| self.by_source.contains_key(&self.case.key(&real))) {
            return Assignment::Blocked(Obstacle::Source);
        }
        if let Some(tiles) = codec::tiles_folder(&path).and_then(|tiles| tiles.canonicalize().ok())
            && self.source_folders.contains(&self.case.key(&tiles))
        {
            return Assignment::Blocked(Obstacle::SourceAmongTiles);
        }
        Assignment::Write { name, replaces: Some(old), warning }
    }

    /// Pass 3. An input that gets no new output keeps its old one, so whoever was to replace that is
    /// blocked. That input then gets no new output either, and so on.
    fn keep_displaced_outputs(&mut self) {
        let mut without_output: Vec<usize> =
            (0..self.candidates.len()).filter(|&index| !self.will_have_output(index)).collect();
        while let Some(index) = without_output.pop() {
            let source = self.candidates[index].source;
            for other in self.displaced_by.remove(&self.case.key(&source.real)).unwrap_or_default() {
                self.assignments[other] = Assignment::Blocked(Obstacle::OtherInput(source.relative.clone()));
                if !self.will_have_output(other) {
                    without_output.push(other);
                }
            }
        }
    }

    fn will_have_output(&self, index: usize) -> bool {
        match self.assignments[index] {
            Assignment::Write { .. } | Assignment::Unchanged { .. } => true,
            Assignment::Blocked(_) => self.options.on_conflict == Conflict::Rename,
            Assignment::Unassigned | Assignment::Failed(_) => false,
        }
    }

    /// Pass 4. A numbered name is always a free one, so it replaces nothing.
    fn give_numbered_names(&mut self) {
        let mut taken: HashSet<PathBuf> = std::mem::take(&mut self.owners).into_keys().collect();
        taken.extend(self.candidates.iter().map(|candidate| self.case.key(&candidate.wanted)));
        // Going on from the last number keeps this linear when every input wants one name.
        let mut last_numbers = HashMap::new();
        for (index, Candidate { wanted, .. }) in self.candidates.iter().enumerate() {
            let Assignment::Blocked(obstacle) = &self.assignments[index] else { continue };
            let text = format!("gets another name, as {} {obstacle}", wanted.display());
            let warning = Some(Warning::new(Topic::Name, text));
            let last_number = last_numbers.entry(self.case.key(wanted)).or_insert(1);
            self.assignments[index] = match self.take_next_number(wanted, last_number, &mut taken) {
                Ok(name) => Assignment::Write { name, replaces: None, warning },
                Err(error) => Assignment::Failed(error),
            };
        }
    }

    fn take_next_number(
        &self,
        wanted: &Path,
        number: &mut usize,
        taken: &mut HashSet<PathBuf>,
    ) -> Result<PathBuf> {
        loop {
            *number += 1;
            let name = numbered(wanted, *number);
            let is_free = ExistingOutput::at(&self.options.folder.join(&name))?.is_none();
            if is_free && taken.insert(self.case.key(&name)) {
                return Ok(name);
            }
        }
    }

    fn owner_of(&self, name: &Path) -> Option<&'a SourceFile> {
        self.owners.get(&self.case.key(name)).copied()
    }

    fn look_up(&self, candidate: &Candidate) -> Result<Lookup<'a>> {
        let occupant = self.occupant_of(&candidate.wanted)?;
        let earlier = self.as_earlier_output(candidate, &candidate.wanted, occupant);
        Ok(Lookup { occupant, earlier: earlier.or_else(|| self.earlier_numbered_output(candidate)) })
    }

    fn occupant_of(&self, name: &Path) -> Result<Option<Occupant<'a>>> {
        let path = self.options.folder.join(name);
        let Some(existing) = ExistingOutput::at(&path)? else { return Ok(None) };
        let record = existing.record(&path, name, self.records);
        Ok(Some(Occupant { existing, record }))
    }

    /// The candidate's output from a run that had to give it a numbered name.
    fn earlier_numbered_output(&self, candidate: &Candidate) -> Option<EarlierOutput> {
        // The user now wants the plain name, whatever has it.
        if self.options.on_conflict == Conflict::Overwrite {
            return None;
        }
        let mut names = self.records.instead_of(&candidate.wanted, candidate.source.real.file_name()?);
        names.find_map(|name| self.as_earlier_output(candidate, name, self.occupant_of(name).ok()?))
    }

    /// The occupant of `name`, if the records show that it was made from the candidate's picture.
    fn as_earlier_output(
        &self,
        candidate: &Candidate,
        name: &Path,
        occupant: Option<Occupant>,
    ) -> Option<EarlierOutput> {
        let Occupant { existing, record } = occupant?;
        let record = record?;
        let is_same_file = is_same_file(record, candidate);
        let is_same_path = record.source.path() == candidate.source.real;
        if !is_same_file && (!is_same_path || self.is_new_picture(record, candidate)) {
            return None;
        }
        let is_up_to_date = is_same_file
            && record.recipe == candidate.recipe_fingerprint
            && existing.kind == ExistingKind::File
            && codec::has_all_tiles(&self.options.folder.join(name), candidate.output_size);
        Some(EarlierOutput { name: name.into(), stat: existing.stat, is_up_to_date })
    }

    /// Whether the changed file at the path of a record's source is another picture, and not an edit.
    fn is_new_picture(&self, record: &Record, candidate: &Candidate) -> bool {
        if self.records.saw_source_gone(record) {
            return true;
        }
        // A record of version 1 has no time, but its output may have kept it.
        let output = self.options.folder.join(record.output.path());
        let before = record.captured.clone().or_else(|| codec::open(&output, None).ok()?.capture_time());
        before.is_some() && candidate.captured.is_some() && before != candidate.captured
    }
}

/// By its fingerprint, a source is known again after its folder was moved or mounted elsewhere.
fn is_same_file(record: &Record, candidate: &Candidate) -> bool {
    let source = candidate.source;
    record.source.path().file_name() == source.real.file_name()
        && source.stat.as_ref().is_ok_and(|&stat| record.source_fingerprint.matches(&source.path, stat))
}
