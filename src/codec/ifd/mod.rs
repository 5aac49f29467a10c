//! TIFF's directories of tagged values, which EXIF uses too.

mod read;
pub(super) mod tag;
mod value;
mod write;

pub(super) use read::{Ifd, Structure};
pub(super) use value::{Directory, Value};
pub(super) use write::Packer;
