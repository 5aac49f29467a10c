//! The only way to describe, plan, render or save a picture. The command line, a batch, the window's
//! export and thumbnails all come through here.

mod report;
mod resources;

mod run;

mod thumbnail;

pub(crate) use report::{Report, StageSummary};
pub(crate) use resources::Resources;
pub(crate) use run::Job;
pub(crate) use thumbnail::thumbnail;
