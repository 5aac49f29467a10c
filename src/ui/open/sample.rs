//! The sample picture. It is painted once, and kept in the cache.

use std::path::PathBuf;
use std::sync::Arc;

use egui::Context;

use crate::base::control::Control;
use crate::base::error::{InFile, Result};
use crate::codec;
use crate::demo::sample;
use crate::system::Workspace;
use crate::ui::kit::Task;

pub(super) struct SamplePainter {
    control: Arc<Control>,
    task: Task<PathBuf>,
}

impl SamplePainter {
    pub fn start(ctx: &Context, cache: PathBuf) -> Self {
        let control = Control::new();
        let workspace = Workspace { scratch: cache, control: control.clone(), ..Workspace::default() };
        Self { control, task: Task::spawn(ctx, move || paint(&workspace)) }
    }

    pub fn progress(&self) -> f64 {
        self.control.progress()
    }

    /// The sample's path, once it is there.
    pub fn poll(&self) -> Option<Result<PathBuf>> {
        self.task.poll()
    }
}

fn paint(workspace: &Workspace) -> Result<PathBuf> {
    let cache = &workspace.scratch;
    let path = cache.join("sample.tif");
    if codec::open(&path, None).is_err() {
        std::fs::create_dir_all(cache).in_file(cache)?;
        sample::write(&path, sample::DEFAULT_SIZE, true, workspace)?;
    }
    Ok(path)
}
