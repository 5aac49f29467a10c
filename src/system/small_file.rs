//! Files that are read whole, such as recipes, tables and settings, each under a limit on its size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::error::{Error, Kind, Result};
use crate::base::text;

/// Fails if the file is larger than `limit` bytes, without reading the rest.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        let cause = format!("the file is past the limit of {}", text::bytes(limit as usize));
        return Err(Error::new(Kind::TooLarge, cause));
    }
    Ok(bytes)
}
