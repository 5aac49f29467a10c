//! TIFF's directories of tagged values, which EXIF uses too.

pub mod tag;
mod value;

mod read;
mod write;

pub use read::{Ifd, IntegerList, TiffStructure};
pub use value::{Directory, TagValue};
pub use write::Packer;
