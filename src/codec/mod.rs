//! Picture files: one table of formats, their metadata, and outputs that appear only when whole.
//!
//! [`open`] reads a file's headers and [`Picture::decode`] its pixels. [`create`] starts an output.
//! A cut or damaged input is always an error, and every error names its file.

#[cfg_attr(not(feature = "raw"), allow(dead_code))]
mod camera;
mod errors;
mod hdr;
mod rendering;

mod io;

mod compress;
mod samples;

pub(crate) mod metadata;
mod options;

mod as_stored;

mod format;
mod sidecars;

mod separating;

mod formats;

mod registry;

mod folders;
mod output;
mod picture;

mod book;

#[cfg(test)]
mod tests;

pub(crate) use book::Book;
pub(crate) use camera::Camera;
pub(crate) use folders::{folder_of_tile, has_all_tiles, main_file, owner_of_tile, tiles_folder};
pub(crate) use format::Format;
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
pub(crate) use samples::mixer::Mixer;
pub(crate) use samples::model::SampleModel;
pub(crate) use samples::separation::Separation;
