//! Gives each input its output name, and decides what that may replace.
//!
//! An input keeps the name that an earlier run gave it. Free names go to the first input that wants
//! them. Only then are numbered names handed out, so that one never displaces a plain name.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::scan::SourceFile;
use crate::base::error::{Error, InFile, Result};
use crate::base::text::numbered;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::records::index::{Record, Records};
use crate::batch::records::letter_case::LetterCase;
use crate::batch::request::options::{BatchOptions, Conflict};
use crate::codec;

pub(in crate::batch) struct Candidate<'a> {
    pub found: &'a SourceFile,
    /// Relative to the output folder.
    pub wanted: PathBuf,
    /// False for one that is another shard's, still growing, or unreadable: it gets no name here,
    /// but its source is protected and its name is not given out as a numbered one.
    pub is_active: bool,
}

#[derive(Debug, PartialEq)]
pub(in crate::batch) enum Assignment {
    Write {
        name: PathBuf,
        replaces: Option<FileStat>,
        warning: Option<String>,
    },
    Unchanged {
        name: PathBuf,
    },
    /// With the reason, which completes "NAME ...".
    Refused(String),
    Failed(Error),
}

/// What holds a name on the disk.
#[derive(Clone, Copy)]
pub(in crate::batch) struct ExistingOutput {
    pub stat: FileStat,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    /// DeepZoom's folder, without the file that belongs beside it.
    Tiles,
    /// A folder, a device, or a link that leads nowhere.
    Other,
}

pub(in crate::batch) fn holder(path: &Path) -> Result<Option<ExistingOutput>> {
    let look = |path: &Path, kind| match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).in_file(path),
        Ok(link) => {
            let facts = if link.is_symlink() { path.metadata().unwrap_or(link) } else { link };
            let is_usual = if kind == Kind::Tiles { facts.is_dir() } else { facts.is_file() };
            Ok(Some(ExistingOutput {
                stat: FileStat::of(&facts),
                kind: if is_usual { kind } else { Kind::Other },
            }))
        }
    };
    match look(path, Kind::File)? {
        None if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dzi")) => {
            look(&codec::tiles_folder(path), Kind::Tiles)
        }
        holder => Ok(holder),
    }
}

/// A holder, and the record that vouches for it.
type RecordedOutput<'a> = Option<(ExistingOutput, Option<&'a Record>)>;

pub(in crate::batch) struct NameAssigner<'a> {
    pub options: &'a BatchOptions,
    pub records: &'a Records,
    pub case: LetterCase,
}

/// The state of one round of handing out.
struct Claims<'a> {
    /// Who has each key.
    given: HashMap<PathBuf, &'a SourceFile>,
    /// The key that each source wants, by the key of its real path.
    sources: HashMap<PathBuf, PathBuf>,
}

impl<'a> NameAssigner<'a> {
    /// A verdict for each active candidate.
    pub fn assign(&self, candidates: &[Candidate]) -> Vec<Option<Assignment>> {
        let (key, recipe) = (|path: &Path| self.case.key(path), self.options.fingerprint());
        let sources = candidates.iter().map(|each| (key(&each.found.real), key(&each.wanted))).collect();
        let mut claims = Claims { given: HashMap::new(), sources };
        let look = |each: &Candidate| {
            each.is_active
                .then(|| self.sight(&each.wanted).map(|seen| (seen, self.kept_name(each, seen, recipe))))
        };
        let looks: Vec<_> = candidates.par_iter().map(look).collect();

        let mut verdicts: Vec<Option<Assignment>> = Vec::new();
        let mut newcomers = Vec::new();
        for (index, (each, look)) in candidates.iter().zip(looks).enumerate() {
            verdicts.push(match look {
                None => None,
                Some(Err(error)) => Some(Assignment::Failed(error)),
                Some(Ok((_, Some((name, verdict))))) if !claims.given.contains_key(&key(&name)) => {
                    claims.given.insert(key(&name), each.found);
                    Some(self.guard_sources(verdict, &claims))
                }
                Some(Ok((seen, _))) => {
                    newcomers.push((index, seen));
                    None
                }
            });
        }
        let mut displacers: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (index, seen) in newcomers {
            let each = &candidates[index];
            let verdict = self.guard_sources(self.judge(each, seen, &claims), &claims);
            if matches!(verdict, Assignment::Write { .. }) {
                claims.given.insert(key(&each.wanted), each.found);
                if let Some((_, Some(record))) = seen {
                    displacers.entry(key(record.source.path())).or_default().push(index);
                }
            }
            verdicts[index] = Some(verdict);
        }
        self.keep_displaced_outputs(candidates, &mut verdicts, displacers);
        if self.options.on_conflict == Conflict::Rename {
            self.number_conflicts(candidates, &mut verdicts, claims);
        }
        verdicts
    }

    fn sight(&self, name: &Path) -> Result<RecordedOutput<'a>> {
        let path = self.options.folder.join(name);
        Ok(holder(&path)?.map(|holder| {
            let vouches = |record: &&Record| match holder.kind {
                Kind::File => record.output_fingerprint.holds(&path, holder.stat),
                // A kill fell between naming the folder and naming the file.
                Kind::Tiles => true,
                Kind::Other => false,
            };
            (holder, self.records.of(name).find(vouches))
        }))
    }

    /// The name that already holds this input's output, and whether that is up to date.
    fn kept_name(
        &self,
        each: &Candidate,
        seen: RecordedOutput,
        recipe: u32,
    ) -> Option<(PathBuf, Assignment)> {
        let (found, source_name) = (each.found, each.found.real.file_name()?);
        let keep = |name: &Path, seen: RecordedOutput| {
            let (holder, record) = seen.and_then(|(holder, record)| Some((holder, record?)))?;
            let source = record.source.path();
            // By its seal, a source is known again after its folder was moved or mounted elsewhere.
            let is_same = source.file_name() == Some(source_name)
                && found.stat.as_ref().is_ok_and(|&now| record.source_fingerprint.holds(&found.path, now));
            let verdict = if is_same && record.recipe == recipe && holder.kind == Kind::File {
                Assignment::Unchanged { name: name.into() }
            } else if is_same || source == found.real {
                Assignment::Write { name: name.into(), replaces: Some(holder.stat), warning: None }
            } else {
                return None;
            };
            Some((name.to_owned(), verdict))
        };
        keep(&each.wanted, seen).or_else(|| {
            let mut numbered = self.records.instead_of(&each.wanted, source_name);
            let may_keep = self.options.on_conflict != Conflict::Overwrite;
            numbered.find_map(|name| keep(name, self.sight(name).ok().filter(|_| may_keep)?))
        })
    }

    fn judge(&self, each: &Candidate, seen: RecordedOutput, claims: &Claims) -> Assignment {
        let key = self.case.key(&each.wanted);
        let write = |replaces, warning| Assignment::Write { name: each.wanted.clone(), replaces, warning };
        if let Some(other) = claims.given.get(&key) {
            return output_of(&other.relative);
        }
        let Some((holder, record)) = seen else { return write(None, None) };
        let maker = record.map(|record| record.source.path());
        let reason = match (maker, maker.and_then(|maker| claims.sources.get(&self.case.key(maker)))) {
            // The numbers have shifted, and its maker is to be written again under another.
            (_, Some(wants)) if *wants != key && self.options.name.is_numbered() => {
                return write(Some(holder.stat), None);
            }
            (Some(maker), Some(_)) => return output_of(maker),
            (Some(maker), None) => format!("was made from {}", maker.display()),
            _ if holder.kind == Kind::Other => {
                return Assignment::Refused("is taken by something that is not a file".into());
            }
            _ if self.records.of(&each.wanted).next().is_some() => {
                "was changed after the batch wrote it".into()
            }
            _ => "is taken by a file that this batch did not write".into(),
        };
        match self.options.on_conflict {
            Conflict::Overwrite => {
                write(Some(holder.stat), Some(format!("replaces {}, which {reason}", each.wanted.display())))
            }
            _ => Assignment::Refused(reason),
        }
    }

    /// An input that gets no new name here keeps its old output, which may strand the input that wanted
    /// that name in turn. `displacers` has those who would replace each source's outputs.
    fn keep_displaced_outputs(
        &self,
        candidates: &[Candidate],
        verdicts: &mut [Option<Assignment>],
        mut displacers: HashMap<PathBuf, Vec<usize>>,
    ) {
        let is_stranded = |verdict: &Option<Assignment>| match verdict {
            Some(Assignment::Write { .. } | Assignment::Unchanged { .. }) => false,
            Some(Assignment::Refused(_)) => self.options.on_conflict != Conflict::Rename,
            Some(Assignment::Failed(_)) | None => true,
        };
        let mut stranded: Vec<usize> =
            (0..verdicts.len()).filter(|&index| is_stranded(&verdicts[index])).collect();
        while let Some(maker) = stranded.pop().map(|index| candidates[index].found) {
            for index in displacers.remove(&self.case.key(&maker.real)).unwrap_or_default() {
                verdicts[index] = Some(output_of(&maker.relative));
                stranded.extend(is_stranded(&verdicts[index]).then_some(index));
            }
        }
    }

    /// No source is replaced, whatever the records and the order say, and whatever links lead to it.
    fn guard_sources(&self, verdict: Assignment, claims: &Claims) -> Assignment {
        let Assignment::Write { name, replaces: Some(_), .. } = &verdict else { return verdict };
        match self.options.folder.join(name).canonicalize() {
            Ok(real) if claims.sources.contains_key(&self.case.key(&real)) => {
                Assignment::Refused("is one of the sources, which are never replaced".into())
            }
            _ => verdict,
        }
    }

    fn number_conflicts(
        &self,
        candidates: &[Candidate],
        verdicts: &mut [Option<Assignment>],
        claims: Claims,
    ) {
        let mut taken: HashSet<PathBuf> = claims.given.into_keys().collect();
        taken.extend(candidates.iter().map(|each| self.case.key(&each.wanted)));
        // Going on from the last number keeps this linear when every input wants one name.
        let mut last_numbers = HashMap::new();
        for (each, verdict) in candidates.iter().zip(verdicts) {
            let Some(Assignment::Refused(reason)) = verdict else { continue };
            let number = last_numbers.entry(self.case.key(&each.wanted)).or_insert(1);
            *verdict = Some(loop {
                *number += 1;
                let name = numbered(&each.wanted, *number);
                match holder(&self.options.folder.join(&name)) {
                    Ok(None) if taken.insert(self.case.key(&name)) => {
                        let warning = format!("gets another name, as {} {reason}", each.wanted.display());
                        break Assignment::Write { name, replaces: None, warning: Some(warning) };
                    }
                    Ok(_) => {}
                    Err(error) => break Assignment::Failed(error),
                }
            });
        }
    }
}

fn output_of(other: &Path) -> Assignment {
    Assignment::Refused(format!("is also the output of {}", other.display()))
}
