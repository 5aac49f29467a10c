//! Tests of the built program, from outside.

mod as_stored;
mod batch;
mod books;
mod commands;
mod delivering;
#[cfg(feature = "raw")]
mod developing;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(feature = "jpeg2000")]
mod jpeg2000;
mod layering;
#[cfg(feature = "exr")]
mod light;
mod maps;
mod metadata;
mod originals;
mod press;
mod serving;
#[cfg(feature = "jpeg2000")]
mod slides;
mod support;
mod tiff_builder;
