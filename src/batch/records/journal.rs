//! The files in `.tilewright/`. Each run appends to one of its own, so runs need no lock between them.
//!
//! A journal is a line with its version, then one line for each record: a CRC-32 and JSON. A kill
//! can tear only the last line, which then has no line ending.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, InFile, Result};
use crate::system;

pub(in crate::batch) const FOLDER: &str = ".tilewright";
const EXTENSION: &str = "records";
const TITLE: &str = "tilewright batch records, version ";
const VERSION: u32 = 1;

/// This run's journal. It is made when the first record is added, and locked while the run lives.
pub(in crate::batch) struct Journal {
    folder: PathBuf,
    file: Mutex<Option<(PathBuf, File)>>,
}

impl Journal {
    pub fn new(output_folder: &Path) -> Self {
        Self { folder: output_folder.join(FOLDER), file: Mutex::default() }
    }

    /// Adds records that will survive a kill. With `durable`, they survive a power cut too.
    pub fn add<T: Serialize>(&self, records: &[T], durable: bool) -> Result<()> {
        let mut lines = String::new();
        for record in records {
            let json = serde_json::to_string(record).map_err(io::Error::from)?;
            lines.push_str(&format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes())));
        }
        let add = || {
            let mut slot = self.file.lock();
            // During a watch, the output folder may be moved away or cleared, and the journal with it.
            let open = slot.take().filter(|(path, _)| path.exists());
            // A failed write may tear a line, so that file is not put back.
            let (path, mut file) = open.map_or_else(|| self.create(), Ok)?;
            file.write_all(lines.as_bytes())?;
            let file = slot.insert((path, file)).1.try_clone()?;
            drop(slot);
            if durable { file.sync_data() } else { Ok(()) }
        };
        add().in_file(&self.folder)
    }

    fn create(&self) -> io::Result<(PathBuf, File)> {
        fs::create_dir_all(&self.folder)?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let name = format!("{now:017}-{}-{:08x}.{EXTENSION}", std::process::id(), fastrand::u32(..));
        let path = self.folder.join(name);
        let mut file = File::create_new(&path)?;
        system::mark_in_use(&file);
        // An empty journal never counts as closed, so no later run would clear it.
        let title = format!("{TITLE}{VERSION}\n");
        file.write_all(title.as_bytes()).inspect_err(|_| drop(fs::remove_file(&path)))?;
        self.folder.ancestors().take(2).for_each(system::sync_folder);
        Ok((path, file))
    }
}

/// One journal, as it was read.
pub(in crate::batch) struct JournalContents<T> {
    pub path: PathBuf,
    /// Those that are whole, oldest first.
    pub records: Vec<T>,
    pub is_damaged: bool,
}

/// Every journal of an output folder, oldest first.
pub(in crate::batch) fn read_all<T: DeserializeOwned>(
    output_folder: &Path,
) -> Result<Vec<JournalContents<T>>> {
    let folder = output_folder.join(FOLDER);
    'again: loop {
        let mut paths = match fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>())
                .in_file(&folder)?,
        };
        paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        paths.sort();
        let mut readings = Vec::new();
        for path in paths {
            match read(&path) {
                Ok(reading) => readings.push(reading),
                // Another run has just merged it into a journal that was not listed.
                Err(_) if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) => {
                    continue 'again;
                }
                Err(error) => return Err(error),
            }
        }
        return Ok(readings);
    }
}

pub(in crate::batch) fn read<T: DeserializeOwned>(path: &Path) -> Result<JournalContents<T>> {
    let bytes = fs::read(path).in_file(path)?;
    let text = String::from_utf8_lossy(&bytes);
    let (whole, torn) = text.rsplit_once('\n').unwrap_or(("", &text));
    let title = format!("{TITLE}{VERSION}");
    let mut lines = whole.lines();
    let first = lines.next();
    let version = first.and_then(|line| line.strip_prefix(TITLE)?.parse::<u32>().ok());
    if let Some(version) = version.filter(|&version| version > VERSION) {
        let cause = format!("these records are of version {version}, which needs a newer Tilewright");
        return Err(Error::failed(cause).in_file(path));
    }
    let parse = |line: &str| {
        let (sum, json) = line.split_once(' ')?;
        (u32::from_str_radix(sum, 16) == Ok(crc32fast::hash(json.as_bytes())))
            .then(|| serde_json::from_str(json).ok())?
    };
    let mut is_damaged = first
        .map_or(!title.starts_with(torn) || whole.len() + torn.len() < text.len(), |first| first != title);
    let mut records = Vec::new();
    for line in lines {
        match parse(line) {
            Some(record) => records.push(record),
            None => is_damaged = true,
        }
    }
    Ok(JournalContents { path: path.to_owned(), records, is_damaged })
}

/// Keeps a damaged journal, under a name that is not read.
pub(in crate::batch) fn set_aside(path: &Path) -> Result<()> {
    match fs::rename(path, aside(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.in_file(path),
    }
}

pub(in crate::batch) fn aside(path: &Path) -> PathBuf {
    path.with_extension("damaged")
}

/// Whether nothing more will be added. A run marks its journal before it writes to it.
pub(in crate::batch) fn is_closed(path: &Path) -> bool {
    path.metadata().is_ok_and(|facts| facts.len() > 0) && system::is_out_of_use(path)
}
