//! One module for each format, after the few that several formats share.

pub mod png;
pub mod psd;
mod uncompressed;
mod whole;

pub mod jpeg;
pub mod jpeg2000;
mod webp_planes;

mod tile_files;

pub mod bmp;
pub mod deepzoom;
pub mod exr;
pub mod heif;
pub mod iiif;
mod image_crate;
pub mod jxl;
pub mod pnm;
pub mod radiance;
pub mod raw;
pub mod webp;

pub mod gif;
pub mod qoi;
pub mod tga;
pub mod tiff;
