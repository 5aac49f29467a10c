//! `tilewright batch`: a folder.

mod bars;
mod csv_report;
mod report;

mod watch_log;

mod command;

pub(in crate::cli) use command::{BatchArguments, run};
