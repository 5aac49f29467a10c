//! Lists a batch's pictures, in natural order.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::{InFile, Result};
use crate::base::text::{has_extension, natural_order};
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::request::options::BatchOptions;
use crate::codec::{self, FORMATS};

/// What systems and network disks keep for themselves, though without a dot.
const SYSTEM_FOLDERS: [&str; 5] =
    ["@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information", "lost+found"];
/// Pictures under these extensions are on their way to another name, or copies that an editor keeps.
const TEMPORARY_EXTENSIONS: [&str; 9] =
    ["part", "partial", "filepart", "crdownload", "download", "tmp", "temp", "bak", "swp"];

/// The extensions of picture formats that are not read. A batch names such files, and skips them.
const UNREAD_EXTENSIONS: &[&str] = &[
    "afphoto",
    "bpg",
    "cin",
    "clip",
    "cpt",
    "cur",
    "czi",
    "dcm",
    "dds",
    "djvu",
    "dpx",
    "ecw",
    "emf",
    "eps",
    "exr",
    "fit",
    "fits",
    "flif",
    "fpx",
    "fts",
    "hdp",
    "hdr",
    "icns",
    "ico",
    "iff",
    "j2c",
    "j2k",
    "jb2",
    "jbig",
    "jls",
    "jng",
    "jp2",
    "jpc",
    "jpf",
    "jph",
    "jpm",
    "jpx",
    "jxr",
    "kra",
    "ktx",
    "ktx2",
    "lbm",
    "lif",
    "miff",
    "mng",
    "mrxs",
    "nd2",
    "ntf",
    "ora",
    "pcd",
    "pct",
    "pcx",
    "pdn",
    "pict",
    "procreate",
    "psp",
    "pspimage",
    "ras",
    "raw",
    "sgi",
    "sid",
    "svg",
    "svgz",
    "vips",
    "wbmp",
    "wdp",
    "wmf",
    "xbm",
    "xcf",
    "xisf",
    "xpm",
    "xwd",
];

/// A picture of the batch, or a folder on the way to one.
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
    /// Set for a picture in a format that is not read.
    pub has_unread_format: bool,
}

impl SourceFile {
    fn child(&self, name: &OsStr) -> Self {
        Self {
            path: self.path.join(name),
            real: self.real.join(name),
            relative: self.relative.join(name),
            stat: Ok(FileStat::default()),
            has_unread_format: false,
        }
    }

    fn with_stat(self, metadata: io::Result<Metadata>) -> Self {
        Self { stat: metadata.map(|metadata| FileStat::of(&metadata)).in_file(&self.path), ..self }
    }
}

pub(in crate::batch) fn scan(options: &BatchOptions, control: &Control) -> Result<Vec<SourceFile>> {
    let mut scanner = Scanner {
        options,
        output_folder: resolve(&options.folder),
        roots: Vec::new(),
        visited: HashSet::new(),
        waiting: VecDeque::new(),
        files: Vec::new(),
    };
    for path in &options.sources {
        scanner.add_source(path)?;
    }
    while let Some(folder) = scanner.waiting.pop_front() {
        control.check()?;
        match scanner.list(&folder) {
            Ok(()) => {}
            Err(error) if scanner.roots.contains(&folder.real) => return Err(error).in_file(&folder.path),
            Err(error) => scanner.files.push(folder.with_stat(Err(error))),
        }
    }
    Ok(sorted(scanner.files))
}

pub(super) fn has_picture_extension(path: &Path) -> bool {
    FORMATS.iter().any(|format| format.can_read() && has_extension(path, format.extensions))
}

/// Absolute and with links followed, though the end of the path may not exist yet.
pub(in crate::batch) fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}

struct Scanner<'a> {
    options: &'a BatchOptions,
    /// This and the two below are real paths.
    output_folder: PathBuf,
    /// The folders among the batch's sources.
    roots: Vec<PathBuf>,
    visited: HashSet<PathBuf>,
    /// Folders that are reached through links come last, so that a folder goes by its own name.
    waiting: VecDeque<SourceFile>,
    files: Vec<SourceFile>,
}

impl Scanner<'_> {
    fn add_source(&mut self, path: &Path) -> Result<()> {
        let is_only_source = self.options.sources.len() == 1;
        let real = resolve(path);
        let relative = path.file_name().or(real.file_name()).unwrap_or_default().into();
        let mut source = SourceFile {
            path: path.into(),
            real,
            relative,
            stat: Ok(FileStat::default()),
            has_unread_format: false,
        };
        match path.metadata() {
            Err(error) if is_only_source => return Err(error).in_file(path),
            Ok(metadata) if metadata.is_dir() => {
                if is_only_source {
                    source.relative = PathBuf::new();
                }
                self.roots.push(source.real.clone());
                self.waiting.push_back(source);
            }
            metadata @ Ok(_) if !is_only_source => self.add_if_picture(source, metadata),
            metadata => self.files.push(source.with_stat(metadata)),
        }
        Ok(())
    }

    fn list(&mut self, folder: &SourceFile) -> io::Result<()> {
        if !self.visited.insert(folder.real.clone()) {
            return Ok(());
        }
        let mut linked_folders = Vec::new();
        for entry in fs::read_dir(&folder.path)? {
            let entry = entry?;
            let name = entry.file_name();
            if is_hidden(&name) {
                continue;
            }
            let mut child = folder.child(&name);
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let metadata = if is_link { child.path.metadata() } else { entry.metadata() };
            if is_link {
                child.real = child.path.canonicalize().unwrap_or(child.real);
            } else if metadata.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
                // The file was removed while its folder was being listed.
                continue;
            }
            if !metadata.as_ref().is_ok_and(Metadata::is_dir) {
                if self.takes_file(&child, is_link) {
                    self.add_if_picture(child, metadata);
                }
            } else if self.enters_folder(&child.real) {
                if is_link { linked_folders.push(child) } else { self.waiting.push_front(child) }
            }
        }
        linked_folders.sort_by(|a, b| a.path.cmp(&b.path));
        self.waiting.extend(linked_folders);
        Ok(())
    }

    fn takes_file(&self, file: &SourceFile, is_link: bool) -> bool {
        let leads_to_output = is_link && self.is_among_outputs(&file.real);
        !leads_to_output && self.options.takes(&file.relative)
    }

    fn add_if_picture(&mut self, file: SourceFile, metadata: io::Result<Metadata>) {
        if metadata.as_ref().is_ok_and(|metadata| !metadata.is_file()) {
            return;
        }
        if is_picture(&file.path) {
            self.files.push(file.with_stat(metadata));
        } else if has_extension(&file.path, UNREAD_EXTENSIONS) {
            self.files.push(SourceFile { has_unread_format: true, ..file.with_stat(metadata) });
        }
    }

    fn enters_folder(&self, real: &Path) -> bool {
        // A link to a folder above a source would bring in all the source's neighbours.
        let is_above_a_source = self.roots.iter().any(|root| root.starts_with(real));
        self.options.recursive && !is_above_a_source && !self.is_among_outputs(real)
    }

    /// A source that lies in the output folder is still a source.
    fn is_among_outputs(&self, real: &Path) -> bool {
        let mut inner_roots = self.roots.iter().filter(|root| root.starts_with(&self.output_folder));
        real.starts_with(&self.output_folder) && !inner_roots.any(|root| real.starts_with(root))
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || SYSTEM_FOLDERS.iter().any(|system| name == *system)
}

/// A file that is named like a picture counts as one, so that damage is reported and not passed over.
fn is_picture(path: &Path) -> bool {
    has_picture_extension(path) || (!has_extension(path, &TEMPORARY_EXTENSIONS) && codec::is_picture(path))
}

/// By folder and then by name, each file once. `{n}` counts in this order, so it must not change.
fn sorted(files: Vec<SourceFile>) -> Vec<SourceFile> {
    let mut sortable: Vec<SortableFile> = files.into_iter().map(SortableFile::new).collect();
    sortable.par_sort_unstable_by(SortableFile::compare);
    sortable.dedup_by(|a, b| a.folder == b.folder && a.name == b.name && a.file.real == b.file.real);
    sortable.into_iter().map(|sortable| sortable.file).collect()
}

/// A file with its names as text, so that they are not converted for each comparison.
struct SortableFile {
    folder: String,
    name: String,
    file: SourceFile,
}

impl SortableFile {
    fn new(file: SourceFile) -> Self {
        let folder = file.relative.parent().unwrap_or(Path::new("")).to_string_lossy().into_owned();
        let name = file.relative.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { folder, name, file }
    }

    fn compare(&self, other: &Self) -> Ordering {
        if self.folder != other.folder {
            return natural_order(&self.folder, &other.folder);
        }
        natural_order(&self.name, &other.name).then_with(|| self.file.real.cmp(&other.file.real))
    }
}
