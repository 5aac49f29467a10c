//! One module for each format, after the few that several formats share.

pub mod png;
pub mod psd;
mod uncompressed;
mod whole;

pub mod jpeg;
mod webp_planes;

pub mod bmp;
pub mod deepzoom;
pub mod heif;
mod image_crate;
pub mod jxl;
pub mod pnm;
pub mod raw;
pub mod webp;

pub mod gif;
pub mod qoi;
pub mod tga;
pub mod tiff;
