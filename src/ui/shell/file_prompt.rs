//! What the session sends others off to do, and what they bring back.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::error::Result;
use crate::filters::{Param, Value};
use crate::preview::Document;
use crate::recipe::Recipe;
use crate::ui::kit::Task;
use crate::ui::open::dropped_paths::{DroppedPaths, LoadedSteps};
use crate::ui::storage::folders::Recovered;

/// What a path is being asked for.
#[derive(Clone, Copy)]
pub(crate) enum PathPurpose {
    Open,
    LoadRecipe,
    SaveRecipe,
    AddTable,
    ExportPath,
    ScratchFolder,
    Parameter { card: u64, param: &'static Param },
}

/// Work in the background, with what the user asked for: "open", "save".
pub(crate) struct PendingTask {
    pub action: &'static str,
    pub task: Task<TaskResult>,
}

pub(crate) struct Opened {
    pub document: Arc<Document>,
    /// Those that came with it. They travel together, so that no other picture can get them.
    pub step_files: Vec<Result<TaskResult>>,
}

pub(crate) enum TaskResult {
    Nothing,
    Dropped(DroppedPaths),
    Hovered(Vec<PathBuf>, DroppedPaths),
    Neighbour(Option<PathBuf>),
    Sample(Result<PathBuf>),
    Picture(Opened),
    /// With the file that they are kept in.
    Edits(Opened, PathBuf, Recovered<Recipe>),
    /// With its name.
    Look(String, LoadedSteps),
    Value {
        picture: PathBuf,
        card: u64,
        param: &'static str,
        value: Value,
    },
    Presets(Vec<PathBuf>),
    Saved(PathBuf),
    /// A folder that has proved fit for scratch files.
    Scratch(PathBuf),
}
