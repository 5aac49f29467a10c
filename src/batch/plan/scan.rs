//! Lists the pictures of an order, in natural order.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result};
use crate::base::text::natural_order;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::request::options::BatchOptions;
use crate::codec::{self, FORMATS};

/// What systems and network disks keep for themselves, though without a dot.
const SYSTEM_FOLDERS: [&str; 5] =
    ["@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information", "lost+found"];
/// Pictures under these extensions are on their way to another name, or copies that an editor keeps.
const PASSING: [&str; 9] =
    ["part", "partial", "filepart", "crdownload", "download", "tmp", "temp", "bak", "swp"];

#[derive(Clone, Debug, PartialEq)]
pub(in crate::batch) struct SourceFile {
    /// As the user would write it.
    pub path: PathBuf,
    /// Absolute, with links followed.
    pub real: PathBuf,
    /// Its place in the output folder, which mirrors the sources.
    pub relative: PathBuf,
    /// An error for a folder that cannot be listed, or a link that leads nowhere.
    pub stat: Result<FileStat>,
}

impl SourceFile {
    fn child(&self, name: &OsStr) -> Self {
        let [path, real, relative] = [&self.path, &self.real, &self.relative].map(|path| path.join(name));
        Self { path, real, relative, stat: Ok(FileStat::default()) }
    }

    fn with(self, facts: io::Result<Metadata>) -> Self {
        Self { stat: facts.map(|facts| FileStat::of(&facts)).in_file(&self.path), ..self }
    }
}

pub(in crate::batch) fn has_picture_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let mut known = FORMATS.iter().filter(|format| format.can_read()).flat_map(|format| format.extensions);
    known.any(|known| extension.eq_ignore_ascii_case(known))
}

/// Absolute and with links followed, though the end of the path may not exist yet.
pub(in crate::batch) fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            std::path::Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}

struct Scanner<'a> {
    options: &'a BatchOptions,
    output: PathBuf,
    roots: Vec<PathBuf>,
    visited: HashSet<PathBuf>,
    /// Folders that are reached through links come last, so that a folder goes by its own name.
    waiting: VecDeque<SourceFile>,
    found: Vec<SourceFile>,
}

pub(in crate::batch) fn scan(options: &BatchOptions, control: &Control) -> Result<Vec<SourceFile>> {
    let mut walk = Scanner {
        options,
        output: resolve(&options.folder),
        roots: Vec::new(),
        visited: HashSet::new(),
        waiting: VecDeque::new(),
        found: Vec::new(),
    };
    for path in &options.sources {
        walk.start_at(path)?;
    }
    while let Some(folder) = walk.waiting.pop_front() {
        control.check()?;
        match walk.list(&folder) {
            Err(error) if walk.roots.contains(&folder.real) => {
                return Err(Error::from(error).in_file(&folder.path));
            }
            Err(error) => walk.found.push(folder.with(Err(error))),
            Ok(()) => {}
        }
    }
    let text = |part: Option<&OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let key = |found: &SourceFile| {
        (text(found.relative.parent().map(Path::as_os_str)), text(found.relative.file_name()))
    };
    let mut keyed: Vec<_> = walk.found.into_iter().map(|found| (key(&found), found)).collect();
    keyed.par_sort_unstable_by(|(a, first), (b, second)| {
        let folders = if a.0 == b.0 { std::cmp::Ordering::Equal } else { natural_order(&a.0, &b.0) };
        folders.then_with(|| natural_order(&a.1, &b.1)).then_with(|| first.real.cmp(&second.real))
    });
    keyed.dedup_by(|(a, first), (b, second)| a == b && first.real == second.real);
    Ok(keyed.into_iter().map(|(_, found)| found).collect())
}

impl Scanner<'_> {
    fn start_at(&mut self, path: &Path) -> Result<()> {
        let (real, facts, is_alone) = (resolve(path), path.metadata(), self.options.sources.len() == 1);
        let name = path.file_name().or(real.file_name()).unwrap_or_default().into();
        let source = SourceFile { path: path.into(), real, relative: name, stat: Ok(FileStat::default()) };
        match facts {
            Err(error) if is_alone => return Err(Error::from(error).in_file(path)),
            Ok(facts) if facts.is_dir() => {
                self.roots.push(source.real.clone());
                self.waiting.push_back(if is_alone {
                    SourceFile { relative: PathBuf::new(), ..source }
                } else {
                    source
                });
            }
            Ok(facts) if !is_alone && !is_picture(path, Some(&facts)) => {}
            facts => self.found.push(source.with(facts)),
        }
        Ok(())
    }

    fn list(&mut self, folder: &SourceFile) -> io::Result<()> {
        if !self.visited.insert(folder.real.clone()) {
            return Ok(());
        }
        let mut linked = Vec::new();
        for entry in fs::read_dir(&folder.path)? {
            let entry = entry?;
            let name = entry.file_name();
            if name.as_encoded_bytes().starts_with(b".")
                || SYSTEM_FOLDERS.iter().any(|system| name == *system)
            {
                continue;
            }
            let mut child = folder.child(&name);
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let facts = if is_link { child.path.metadata() } else { entry.metadata() };
            if is_link {
                child.real = child.path.canonicalize().unwrap_or(child.real);
            } else if facts.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
                continue;
            }
            if !facts.as_ref().is_ok_and(Metadata::is_dir) {
                let is_output = is_link && self.is_output(&child.real);
                if !is_output
                    && self.options.takes(&child.relative)
                    && is_picture(&child.path, facts.as_ref().ok())
                {
                    self.found.push(child.with(facts));
                }
            } else if self.options.recursive && !self.is_output(&child.real) && !self.leads_back(&child.real)
            {
                if is_link { linked.push(child) } else { self.waiting.push_front(child) }
            }
        }
        linked.sort_by(|a, b| a.path.cmp(&b.path));
        self.waiting.extend(linked);
        Ok(())
    }

    /// A source that lies in the output folder is still a source.
    fn is_output(&self, real: &Path) -> bool {
        let is_in_source = |root: &PathBuf| root.starts_with(&self.output) && real.starts_with(root);
        real.starts_with(&self.output) && !self.roots.iter().any(is_in_source)
    }

    /// A link to a folder above the source would bring in all its neighbours.
    fn leads_back(&self, real: &Path) -> bool {
        self.roots.iter().any(|root| root.starts_with(real))
    }
}

/// A file that is named like a picture counts as one, so that damage is reported and not passed over.
fn is_picture(path: &Path, facts: Option<&Metadata>) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_passing = || PASSING.iter().any(|passing| extension.eq_ignore_ascii_case(passing));
    facts.is_none_or(Metadata::is_file)
        && (has_picture_extension(path) || (!is_passing() && codec::is_picture(path)))
}
