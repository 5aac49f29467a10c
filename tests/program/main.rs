//! Tests of the built program, from outside.

mod batch;
mod commands;
#[cfg(unix)]
mod faults;
mod layering;
mod support;
