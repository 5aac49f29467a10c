//! `--report`: a row for each output, with its checksum.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result};
use crate::base::text::has_extension;
use crate::batch::{Batch, BatchItem, Status};
use crate::cli::output::advice;
use crate::codec;
use crate::system::atomic_file::AtomicFile;

const COLUMNS: [&str; 8] = ["input", "output", "status", "width", "height", "bytes", "sha256", "message"];

/// An earlier report is replaced, so the name must not be able to mean a picture.
pub(super) fn parse_path(typed: &str) -> Result<std::path::PathBuf> {
    has_extension(typed.as_ref(), &["csv"])
        .then(|| typed.into())
        .ok_or_else(|| Error::usage("must end in .csv"))
}

pub(super) struct CsvReport<'a> {
    path: &'a Path,
    file: AtomicFile,
}

impl<'a> CsvReport<'a> {
    /// Before the batch runs, so that a wrong folder is known at once.
    pub fn begin(path: &'a Path) -> Result<Self> {
        Ok(Self { path, file: AtomicFile::new(path, true).in_file(path)? })
    }

    /// After a cancel, the rows have no checksums, as those may take long.
    pub fn write(self, batch: Option<&Batch>, control: &Control) -> Result<()> {
        let rows: Vec<_> = batch.map_or(Vec::new(), |batch| {
            batch.items.par_iter().map(|item| row(batch, item, control)).collect()
        });
        let write = || -> Result<()> {
            // Without the mark, Excel takes UTF-8 for a local encoding.
            let mut table = "\u{feff}".to_owned();
            for row in [COLUMNS.map(String::from)].into_iter().chain(rows) {
                table += &(row.map(as_text).join(",") + "\r\n");
            }
            (&*self.file.file()).write_all(table.as_bytes())?;
            self.file.sync()?;
            self.file.commit()
        };
        write().in_file(self.path)
    }
}

fn row(batch: &Batch, item: &BatchItem, control: &Control) -> [String; 8] {
    let (state, output) = (item.state(), batch.output(item));
    let mut messages = advice::warning_texts(&state.warnings);
    let facts = match &state.status {
        Status::Done { .. } | Status::Unchanged => facts(&output, item, control),
        Status::Failed(error) => Err(error.clone()),
        _ => Ok(Default::default()),
    };
    let [width, height, bytes, checksum] = facts.unwrap_or_else(|error| {
        messages.insert(0, advice::error_text(&error));
        Default::default()
    });
    let [input, output] = [&item.input, &output].map(|path| path.to_string_lossy().into_owned());
    [input, output, state.status.word().into(), width, height, bytes, checksum, messages.join("; ")]
}

/// Its width, height, bytes and checksum, from the file as it now is.
fn facts(output: &Path, item: &BatchItem, control: &Control) -> Result<[String; 4]> {
    // The plan's size stands in for a format that is only written.
    let size = codec::open(output, None).map_or(item.output_size, |picture| picture.shape.size);
    let (mut file, mut hasher) = (File::open(codec::main_file(output)).in_file(output)?, Sha256::new());
    let (mut buffer, mut bytes) = (vec![0; 1 << 18], 0);
    while let count @ 1.. = file.read(&mut buffer).in_file(output)? {
        control.check()?;
        hasher.update(&buffer[..count]);
        bytes += count;
    }
    let checksum = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok([size.width.to_string(), size.height.to_string(), bytes.to_string(), checksum])
}

/// A spreadsheet would run a cell that starts like a formula. Some split at semicolons and tabs too.
fn as_text(mut cell: String) -> String {
    if cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']) {
        cell.insert(0, '\'');
    }
    if cell.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell
    }
}
