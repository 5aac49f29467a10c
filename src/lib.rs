//! Tilewright edits pictures that are too big for other editors.
//!
//! The crate is an application: [`main`] is its whole public interface. The modules below are
//! listed from the bottom up, and each imports only from those before it.

// The lower folders serve the window too, and are checked in full with it.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod base;

mod system;

mod raster;

mod codec;
mod graph;

mod colour;
mod measure;
mod plan;
mod retouch;

mod backend;
mod filters;

mod engine;
mod recipe;

mod job;
mod storage;

mod batch;
mod demo;

#[cfg(feature = "window")]
mod preview;

#[cfg(feature = "window")]
mod ui;

mod cli;

#[cfg(any(test, fuzzing))]
mod testing;

/// Runs the program with this process's arguments, and returns its exit status.
#[must_use]
pub fn main() -> std::process::ExitCode {
    cli::main()
}

/// The fuzzer's way into the parsers.
#[cfg(fuzzing)]
pub fn fuzz(parser: &str, bytes: &[u8]) {
    testing::fuzz::exercise(parser, bytes).ok();
}
