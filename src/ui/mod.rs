//! The window, laid out by feature.
//!
//! Each feature has its own state, drawing and background tasks, and imports only from those listed
//! before it. It is lent what it needs, and asks for the rest with an `AppRequest`. Only `app` knows
//! them all. Whatever touches a disk or a device runs as a `Task`, which its feature polls.

mod kit;

mod messages;

mod devices;
mod monitor;
mod storage;

mod thumbnails;

mod editor;

mod canvas;

mod command;

mod request;

mod export;
mod steps;

mod batch;
mod diagnostics;
mod open;

mod shell;
mod shoot;

mod app;

mod bench;
mod launch;
#[cfg(test)]
mod tests;

pub(crate) use self::bench::{bench, bench_shoot};
pub(crate) use self::launch::run;
