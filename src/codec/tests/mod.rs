//! Tests across the formats. They need libtiff's tools, `cjpeg`, `djpeg`, `pngcheck` and `exiftool`.

mod built;
mod faults;
mod foreign;
mod manual;
mod memory;
mod metadata;
mod outputs;
mod parts;
mod quirks;
#[cfg(feature = "raw")]
mod raw;
mod support;
