//! `tilewright batch`: a folder.

mod bars;
mod report;

mod command;

pub(in crate::cli) use command::{Arguments, run};
