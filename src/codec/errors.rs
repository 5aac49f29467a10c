//! The ways in which any format refuses a file.

use std::io;

use crate::base::error::{Error, Kind, Result};
use crate::base::text::bytes;

pub(super) fn cut_short() -> Error {
    io::Error::from(io::ErrorKind::UnexpectedEof).into()
}

pub(super) fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::new(Kind::Damaged, format!("the file is damaged ({detail})"))
}

pub(super) fn unsupported(feature: impl std::fmt::Display) -> Error {
    Error::new(
        Kind::Unsupported,
        format!("{feature} cannot be read; save the picture another way in the program that made it"),
    )
}

pub(super) fn overstated() -> Error {
    Error::new(
        Kind::Truncated,
        "the header promises more pixels than the file could hold; it is cut short or damaged",
    )
}

/// For a format whose Cargo feature is off.
#[allow(dead_code, reason = "with every feature on, nothing is left out")]
pub(super) fn left_out(feature: &str) -> Error {
    Error::new(
        Kind::Unsupported,
        format!("this build has no codec for it; build Tilewright with the feature \"{feature}\""),
    )
}

/// Refuses to start on what cannot stream and would not fit in the machine's memory.
pub(super) fn check_room(needed: usize) -> Result<()> {
    // Asking the system takes longer than decoding a small picture.
    if needed < 128 << 20 {
        return Ok(());
    }
    let room = crate::system::total_memory() / 4 * 3;
    if needed <= room {
        return Ok(());
    }
    Err(Error::new(
        Kind::TooLarge,
        format!(
            "this kind of file is held whole, which needs about {} of memory, past this machine's limit of {}",
            bytes(needed),
            bytes(room)
        ),
    ))
}
