//! Tests of the built program, from outside.

mod batch;
mod commands;
#[cfg(target_os = "linux")]
mod faults;
mod layering;
mod originals;
mod support;
