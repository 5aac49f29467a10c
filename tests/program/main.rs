//! Tests of the built program, from outside.

mod batch;
mod commands;
mod delivering;
#[cfg(feature = "raw")]
mod developing;
#[cfg(target_os = "linux")]
mod faults;
mod layering;
mod maps;
mod metadata;
mod originals;
mod support;
