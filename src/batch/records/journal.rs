//! The files in `.tilewright/`. Each run appends to one of its own, so runs need no lock between them.
//!
//! A journal is a line with its version, then one line for each record: a CRC-32 and JSON. A kill
//! can tear only the last line, which then has no line ending.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;

use super::record::Record;
use crate::base::error::{Error, InFile, Kind, Result};
use crate::system;

pub(in crate::batch) const FOLDER: &str = ".tilewright";
const EXTENSION: &str = "records";
const TITLE: &str = "tilewright batch records, version ";
/// Version 2 added `captured` and `source_gone` to a record.
const VERSION: u32 = 2;

/// This run's journal. It is made when the first record is added.
pub(in crate::batch) struct Journal {
    folder: PathBuf,
    open: Mutex<Option<OpenJournal>>,
}

struct OpenJournal {
    path: PathBuf,
    file: File,
    /// It is locked while the run lives. On SMB, a lock on the journal itself would keep readers out.
    _lock: File,
}

impl Drop for OpenJournal {
    fn drop(&mut self) {
        fs::remove_file(lock_path(&self.path)).ok();
    }
}

impl Journal {
    pub fn new(output_folder: &Path) -> Self {
        Self { folder: output_folder.join(FOLDER), open: Mutex::default() }
    }

    /// Adds records that will survive a kill.
    pub fn add(&self, records: &[&Record]) -> Result<()> {
        self.append(records).in_file(&self.folder)?;
        Ok(())
    }

    /// Adds records that will survive a power cut too.
    pub fn add_durably(&self, records: &[&Record]) -> Result<()> {
        self.append(records).and_then(|file| system::sync_file(&file)).in_file(&self.folder)
    }

    /// Returns a second handle to the file, so that syncing it holds up no other thread.
    fn append(&self, records: &[&Record]) -> io::Result<File> {
        let mut lines = String::new();
        for record in records {
            let json = serde_json::to_string(record)?;
            lines.push_str(&format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes())));
        }
        let mut open = self.open.lock();
        let mut journal = match open.take() {
            // During a watch, the output folder may be moved away or cleared, and the journal with it.
            Some(journal) if journal.path.exists() => journal,
            _ => self.create()?,
        };
        // A failed write may tear a line, so the file is put back only after a whole one.
        journal.file.write_all(lines.as_bytes())?;
        open.insert(journal).file.try_clone()
    }

    fn create(&self) -> io::Result<OpenJournal> {
        fs::create_dir_all(&self.folder)?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let name = format!("{now:017}-{}-{:08x}.{EXTENSION}", std::process::id(), fastrand::u32(..));
        let path = self.folder.join(name);
        let file = File::create_new(&path)?;
        let started = File::create_new(lock_path(&path)).and_then(|lock| {
            system::mark_in_use(&lock);
            let mut journal = OpenJournal { path: path.clone(), file, _lock: lock };
            journal.file.write_all(format!("{TITLE}{VERSION}\n").as_bytes())?;
            Ok(journal)
        });
        if started.is_err() {
            // An empty journal never counts as closed, so no later run would clear it.
            fs::remove_file(&path).ok();
        }
        for folder in self.folder.ancestors().take(2) {
            system::sync_folder(folder);
        }
        started
    }
}

/// One journal, as it was read.
pub(super) struct JournalContents {
    pub path: PathBuf,
    /// The records that are whole, oldest first.
    pub records: Vec<Record>,
    pub is_damaged: bool,
}

/// Every journal of an output folder, oldest first.
pub(super) fn read_all(output_folder: &Path) -> Result<Vec<JournalContents>> {
    let folder = output_folder.join(FOLDER);
    'listing: loop {
        let mut journals = Vec::new();
        for path in list(&folder).in_file(&folder)? {
            match read(&path) {
                Ok(journal) => journals.push(journal),
                // Another run has just merged this journal into one that was not listed.
                Err(_) if is_gone(&path) => continue 'listing,
                Err(error) => return Err(error),
            }
        }
        return Ok(journals);
    }
}

fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == EXTENSION) {
            paths.push(path);
        }
    }
    // A journal's name begins with the time of its making.
    paths.sort();
    Ok(paths)
}

fn is_gone(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

pub(super) fn read(path: &Path) -> Result<JournalContents> {
    let bytes = fs::read(path).in_file(path)?;
    let text = String::from_utf8_lossy(&bytes);
    let titles: Vec<String> = (1..=VERSION).map(|version| format!("{TITLE}{version}")).collect();
    let mut journal = JournalContents { path: path.to_owned(), records: Vec::new(), is_damaged: false };
    let Some((whole_lines, _torn_line)) = text.rsplit_once('\n') else {
        // A kill can tear even the title, and that is not damage.
        journal.is_damaged = !titles.iter().any(|title| title.starts_with(&*text));
        return Ok(journal);
    };
    let mut lines = whole_lines.lines();
    let first = lines.next().unwrap_or_default();
    if let Some(Ok(version)) = first.strip_prefix(TITLE).map(str::parse::<u32>)
        && version > VERSION
    {
        let cause = format!("these records are of version {version}, which needs a newer Tilewright");
        return Err(Error::new(Kind::Unsupported, cause).in_file(path));
    }
    journal.is_damaged = !titles.iter().any(|title| title == first);
    for line in lines {
        match parse_line(line) {
            Some(record) => journal.records.push(record),
            None => journal.is_damaged = true,
        }
    }
    Ok(journal)
}

fn parse_line(line: &str) -> Option<Record> {
    let (checksum, json) = line.split_once(' ')?;
    if u32::from_str_radix(checksum, 16).ok()? != crc32fast::hash(json.as_bytes()) {
        return None;
    }
    serde_json::from_str(json).ok()
}

/// Keeps a damaged journal, under a name that is not read.
pub(super) fn set_aside(path: &Path) -> Result<()> {
    match fs::rename(path, path_when_set_aside(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.in_file(path),
    }
}

pub(super) fn path_when_set_aside(path: &Path) -> PathBuf {
    path.with_extension("damaged")
}

pub(super) fn lock_path(path: &Path) -> PathBuf {
    path.with_extension("lock")
}

/// Whether nothing more will be added. A run takes its lock before it writes to its journal.
pub(super) fn is_closed(path: &Path) -> bool {
    let lock = lock_path(path);
    // A run of version 1 locks the journal itself.
    path.metadata().is_ok_and(|metadata| metadata.len() > 0)
        && system::is_out_of_use(if is_gone(&lock) { path } else { &lock })
}
