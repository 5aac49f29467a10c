//! Picture files: one table of formats, their metadata, and outputs that appear only when whole.
//!
//! [`open`] reads a file's headers and [`Picture::decode`] its pixels. [`create`] starts an output.
//! A cut or damaged input is always an error, and every error names its file.

#[cfg_attr(not(feature = "raw"), allow(dead_code))]
mod camera;
mod errors;
mod hdr;
mod options;
mod rendering;

mod io;

mod compress;
mod samples;

pub(crate) mod metadata;

mod format;
mod sidecars;

mod formats;

mod registry;

mod output;
mod picture;

#[cfg(test)]
mod tests;

pub(crate) use camera::Camera;
pub(crate) use format::Format;
pub(crate) use formats::deepzoom::{has_all_tiles, is_named_like_tile, owner_of_tiles, tiles_folder};
pub(crate) use hdr::Hdr;
pub(crate) use metadata::profile as icc;
pub(crate) use metadata::{Metadata, MetadataLevel, Reframing};
pub(crate) use options::{Chroma, Compression, WriteOptions};
pub(crate) use output::{Finished, PictureOutput, create};
pub(crate) use picture::{Picture, is_picture, open};
#[cfg(any(test, fuzzing))]
pub(crate) use registry::recognise;
pub(crate) use registry::{FORMATS, format_of_tiles, kept_extension, output_format, writable_format};
pub(crate) use rendering::{Intent, Rendering};
