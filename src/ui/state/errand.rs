//! What the session sends others off to do, and what they bring back.

use std::path::PathBuf;
use std::sync::Arc;

use super::intake::{Dropped, Look};
use super::storage::Recovered;
use crate::base::error::Result;
use crate::filters::{Param, Value};
use crate::preview::Document;
use crate::recipe::Recipe;
use crate::ui::kit::Task;

/// What a path is being asked for.
#[derive(Clone, Copy)]
pub(crate) enum Errand {
    Open,
    LoadRecipe,
    SaveRecipe,
    AddTable,
    ExportPath,
    ScratchFolder,
    Parameter { card: u64, param: &'static Param },
}

/// Work in the background, with what the user asked for: "open", "save".
pub(super) struct Pending {
    pub action: &'static str,
    pub task: Task<Arrival>,
}

pub(super) struct Opened {
    pub document: Arc<Document>,
    /// Those that came with it. They travel together, so that no other picture can get them.
    pub looks: Vec<Result<Arrival>>,
}

pub(super) enum Arrival {
    Nothing,
    Dropped(Dropped),
    Hovered(Vec<PathBuf>, Dropped),
    Neighbour(Option<PathBuf>),
    Sample(Result<PathBuf>),
    Picture(Opened),
    /// With the file that they are kept in.
    Edits(Opened, PathBuf, Recovered<Recipe>),
    /// With its name.
    Look(String, Look),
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
