//! Tilewright edits pictures that are too big for other editors.
//!
//! The crate is an application: [`main`] is its whole public interface. The modules below are
//! listed from the bottom up, and each imports only from those before it.

mod text;

mod error;

mod control;
mod geometry;
mod pixel;
mod platform;
mod small_file;
mod trace;

mod interrupt;
mod raster;

mod codec;
mod histogram;
mod pass;

mod colour;
mod plan;

mod backend;
mod filter;

mod recipe;

mod engine;

mod job;
mod sample;

mod bench;
#[cfg(test)]
mod manual;
mod preview;

mod batch;

#[cfg(any(test, fuzzing))]
mod fuzz;
mod ui;

mod cli;

/// Runs the program with this process's arguments, and returns its exit status.
#[must_use]
pub fn main() -> std::process::ExitCode {
    cli::main()
}

/// The fuzzer's way into the parsers.
#[cfg(fuzzing)]
pub fn fuzz(parser: &str, bytes: &[u8]) {
    fuzz::exercise(parser, bytes).ok();
}
