//! Text as people read and type it.

mod encoding;
mod escape;
mod file_names;
mod quantities;
mod suggest;

pub(crate) use encoding::decode;
pub(crate) use escape::printable;
pub(crate) use file_names::{has_extension, natural_order, numbered};
pub(crate) use quantities::{bytes, duration, grouped};
pub(crate) use suggest::{alternatives, unknown};
