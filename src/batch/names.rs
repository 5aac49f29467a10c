//! Gives each input its output name, and decides what that may replace.
//!
//! An input keeps the name that an earlier run gave it. Free names go to the first input that wants
//! them. Only then are numbered names handed out, so that one never displaces a plain name.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::order::{Conflict, Order};
use super::records::{Case, Record, Records};
use super::scan::Found;
use super::seal::Stamp;
use crate::base::error::{Error, InFile, Result};
use crate::base::text::numbered;
use crate::codec;

pub(super) struct Applicant<'a> {
    pub found: &'a Found,
    /// Relative to the output folder.
    pub wanted: PathBuf,
    /// False for one that is another shard's, still growing, or unreadable: it gets no name here,
    /// but its source is protected and its name is not given out as a numbered one.
    pub is_active: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Write {
        name: PathBuf,
        replaces: Option<Stamp>,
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
pub(super) struct Holder {
    pub stamp: Stamp,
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

pub(super) fn holder(path: &Path) -> Result<Option<Holder>> {
    let look = |path: &Path, kind| match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).in_file(path),
        Ok(link) => {
            let facts = if link.is_symlink() { path.metadata().unwrap_or(link) } else { link };
            let is_usual = if kind == Kind::Tiles { facts.is_dir() } else { facts.is_file() };
            Ok(Some(Holder { stamp: Stamp::of(&facts), kind: if is_usual { kind } else { Kind::Other } }))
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
type Sighting<'a> = Option<(Holder, Option<&'a Record>)>;

pub(super) struct Registry<'a> {
    pub order: &'a Order,
    pub records: &'a Records,
    pub case: Case,
}

/// The state of one round of handing out.
struct Claims<'a> {
    /// Who has each key.
    given: HashMap<PathBuf, &'a Found>,
    /// The key that each source wants, by the key of its real path.
    sources: HashMap<PathBuf, PathBuf>,
}

impl<'a> Registry<'a> {
    /// A verdict for each active applicant.
    pub fn assign(&self, applicants: &[Applicant]) -> Vec<Option<Verdict>> {
        let (key, recipe) = (|path: &Path| self.case.key(path), self.order.fingerprint());
        let sources = applicants.iter().map(|each| (key(&each.found.real), key(&each.wanted))).collect();
        let mut claims = Claims { given: HashMap::new(), sources };
        let look = |each: &Applicant| {
            each.is_active
                .then(|| self.sight(&each.wanted).map(|seen| (seen, self.kept_name(each, seen, recipe))))
        };
        let looks: Vec<_> = applicants.par_iter().map(look).collect();

        let mut verdicts: Vec<Option<Verdict>> = Vec::new();
        let mut newcomers = Vec::new();
        for (index, (each, look)) in applicants.iter().zip(looks).enumerate() {
            verdicts.push(match look {
                None => None,
                Some(Err(error)) => Some(Verdict::Failed(error)),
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
            let each = &applicants[index];
            let verdict = self.guard_sources(self.judge(each, seen, &claims), &claims);
            if matches!(verdict, Verdict::Write { .. }) {
                claims.given.insert(key(&each.wanted), each.found);
                if let Some((_, Some(record))) = seen {
                    displacers.entry(key(record.source.path())).or_default().push(index);
                }
            }
            verdicts[index] = Some(verdict);
        }
        self.spare_the_stranded(applicants, &mut verdicts, displacers);
        if self.order.on_conflict == Conflict::Rename {
            self.number_the_refused(applicants, &mut verdicts, claims);
        }
        verdicts
    }

    fn sight(&self, name: &Path) -> Result<Sighting<'a>> {
        let path = self.order.folder.join(name);
        Ok(holder(&path)?.map(|holder| {
            let vouches = |record: &&Record| match holder.kind {
                Kind::File => record.output_seal.holds(&path, holder.stamp),
                // A kill fell between naming the folder and naming the file.
                Kind::Tiles => true,
                Kind::Other => false,
            };
            (holder, self.records.of(name).find(vouches))
        }))
    }

    /// The name that already holds this input's output, and whether that is up to date.
    fn kept_name(&self, each: &Applicant, seen: Sighting, recipe: u32) -> Option<(PathBuf, Verdict)> {
        let (found, source_name) = (each.found, each.found.real.file_name()?);
        let keep = |name: &Path, seen: Sighting| {
            let (holder, record) = seen.and_then(|(holder, record)| Some((holder, record?)))?;
            let source = record.source.path();
            // By its seal, a source is known again after its folder was moved or mounted elsewhere.
            let is_same = source.file_name() == Some(source_name)
                && found.stamp.as_ref().is_ok_and(|&now| record.source_seal.holds(&found.path, now));
            let verdict = if is_same && record.recipe == recipe && holder.kind == Kind::File {
                Verdict::Unchanged { name: name.into() }
            } else if is_same || source == found.real {
                Verdict::Write { name: name.into(), replaces: Some(holder.stamp), warning: None }
            } else {
                return None;
            };
            Some((name.to_owned(), verdict))
        };
        keep(&each.wanted, seen).or_else(|| {
            let mut numbered = self.records.instead_of(&each.wanted, source_name);
            let may_keep = self.order.on_conflict != Conflict::Overwrite;
            numbered.find_map(|name| keep(name, self.sight(name).ok().filter(|_| may_keep)?))
        })
    }

    fn judge(&self, each: &Applicant, seen: Sighting, claims: &Claims) -> Verdict {
        let key = self.case.key(&each.wanted);
        let write = |replaces, warning| Verdict::Write { name: each.wanted.clone(), replaces, warning };
        if let Some(other) = claims.given.get(&key) {
            return output_of(&other.relative);
        }
        let Some((holder, record)) = seen else { return write(None, None) };
        let maker = record.map(|record| record.source.path());
        let reason = match (maker, maker.and_then(|maker| claims.sources.get(&self.case.key(maker)))) {
            // The numbers have shifted, and its maker is to be written again under another.
            (_, Some(wants)) if *wants != key && self.order.name.is_numbered() => {
                return write(Some(holder.stamp), None);
            }
            (Some(maker), Some(_)) => return output_of(maker),
            (Some(maker), None) => format!("was made from {}", maker.display()),
            _ if holder.kind == Kind::Other => {
                return Verdict::Refused("is taken by something that is not a file".into());
            }
            _ if self.records.of(&each.wanted).next().is_some() => {
                "was changed after the batch wrote it".into()
            }
            _ => "is taken by a file that this batch did not write".into(),
        };
        match self.order.on_conflict {
            Conflict::Overwrite => {
                write(Some(holder.stamp), Some(format!("replaces {}, which {reason}", each.wanted.display())))
            }
            _ => Verdict::Refused(reason),
        }
    }

    /// An input that gets no new name here keeps its old output, which may strand the input that wanted
    /// that name in turn. `displacers` has those who would replace each source's outputs.
    fn spare_the_stranded(
        &self,
        applicants: &[Applicant],
        verdicts: &mut [Option<Verdict>],
        mut displacers: HashMap<PathBuf, Vec<usize>>,
    ) {
        let is_stranded = |verdict: &Option<Verdict>| match verdict {
            Some(Verdict::Write { .. } | Verdict::Unchanged { .. }) => false,
            Some(Verdict::Refused(_)) => self.order.on_conflict != Conflict::Rename,
            Some(Verdict::Failed(_)) | None => true,
        };
        let mut stranded: Vec<usize> =
            (0..verdicts.len()).filter(|&index| is_stranded(&verdicts[index])).collect();
        while let Some(maker) = stranded.pop().map(|index| applicants[index].found) {
            for index in displacers.remove(&self.case.key(&maker.real)).unwrap_or_default() {
                verdicts[index] = Some(output_of(&maker.relative));
                stranded.extend(is_stranded(&verdicts[index]).then_some(index));
            }
        }
    }

    /// No source is replaced, whatever the records and the order say, and whatever links lead to it.
    fn guard_sources(&self, verdict: Verdict, claims: &Claims) -> Verdict {
        let Verdict::Write { name, replaces: Some(_), .. } = &verdict else { return verdict };
        match self.order.folder.join(name).canonicalize() {
            Ok(real) if claims.sources.contains_key(&self.case.key(&real)) => {
                Verdict::Refused("is one of the sources, which are never replaced".into())
            }
            _ => verdict,
        }
    }

    fn number_the_refused(&self, applicants: &[Applicant], verdicts: &mut [Option<Verdict>], claims: Claims) {
        let mut taken: HashSet<PathBuf> = claims.given.into_keys().collect();
        taken.extend(applicants.iter().map(|each| self.case.key(&each.wanted)));
        // Going on from the last number keeps this linear when every input wants one name.
        let mut last_numbers = HashMap::new();
        for (each, verdict) in applicants.iter().zip(verdicts) {
            let Some(Verdict::Refused(reason)) = verdict else { continue };
            let number = last_numbers.entry(self.case.key(&each.wanted)).or_insert(1);
            *verdict = Some(loop {
                *number += 1;
                let name = numbered(&each.wanted, *number);
                match holder(&self.order.folder.join(&name)) {
                    Ok(None) if taken.insert(self.case.key(&name)) => {
                        let warning = format!("gets another name, as {} {reason}", each.wanted.display());
                        break Verdict::Write { name, replaces: None, warning: Some(warning) };
                    }
                    Ok(_) => {}
                    Err(error) => break Verdict::Failed(error),
                }
            });
        }
    }
}

fn output_of(other: &Path) -> Verdict {
    Verdict::Refused(format!("is also the output of {}", other.display()))
}
