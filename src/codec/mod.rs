//! Picture files: one table of formats, their metadata, and outputs that appear only when whole.
//!
//! [`open`] reads a file's headers and [`Picture::decode`] its pixels. [`create`] starts an output.
//! A cut or damaged input is always an error, and every error names its file.

// Shared by the formats.
mod append;
mod deflate;
mod file;
mod format;
mod ifd;
mod inflate;
mod metadata;
mod model;
mod options;
mod packbits;
mod pending;
mod pool;
mod rows;
mod samples;
mod tiler;
mod whole;

// The formats.
mod bmp;
mod deepzoom;
mod heif;
mod jpeg;
mod jxl;
mod png;
mod pnm;
mod psd;
mod raw;
mod simple;
mod tiff;
mod webp;

// The ways in.
mod output;
mod picture;
mod table;

#[cfg(any(test, fuzzing))]
pub(crate) mod exercise;
#[cfg(test)]
mod tests;

pub(crate) use format::Format;
pub(crate) use metadata::Metadata;
pub(crate) use options::{Chroma, Compression, WriteOptions};
pub(crate) use output::{Finished, create};
pub(crate) use pending::{Pending, owner_of_tiles, tiles_folder};
pub(crate) use picture::{Picture, is_picture, open};
pub(crate) use table::{FORMATS, output_format, writable_format};
