//! Runs a job on a file in a folder of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::backend::Choice;
use crate::codec::{self, Metadata, WriteOptions};
use crate::job::{Job, Report, Resources};
use crate::raster::Pixels;
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files;

pub(super) fn saved(folder: &Path, name: &str, pixels: Arc<Pixels>, options: &WriteOptions) -> PathBuf {
    let path = folder.join(name);
    files::write(&path, Arc::into_inner(pixels).unwrap(), &Metadata::default(), options);
    path
}

pub(super) fn on_cpu(workspace: Workspace) -> Resources {
    Resources::new(Arc::default(), Choice::Cpu, workspace)
}

pub(super) fn run(input: &Path, recipe: &Recipe, output: &Path, resources: &Resources) -> Report {
    Job { picture: &codec::open(input, None).unwrap(), recipe }.save(output, true, resources).unwrap()
}
