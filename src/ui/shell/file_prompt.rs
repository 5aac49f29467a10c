//! What the file dialog asks for each purpose.

use std::path::Path;

use crate::filters::{Param, ParamKind};
use crate::ui::kit::{FileMode, FileQuery};
use crate::ui::open::dropped_paths::picture_extensions;
use crate::ui::request::PathPurpose;
use crate::ui::steps::step_file::STEP_FILE_EXTENSIONS;

/// `near` is the file that the dialog starts beside, or the folder that it starts in.
pub(crate) fn file_query(purpose: PathPurpose, near: Option<&Path>) -> FileQuery {
    let file = near.unwrap_or(Path::new(""));
    let folder = near.and_then(Path::parent).map(Path::to_owned);
    let query = |title, mode, extensions: &[&'static str]| FileQuery {
        title,
        mode,
        folder,
        extensions: extensions.into(),
    };
    match purpose {
        PathPurpose::Open => query("Open a picture", FileMode::OpenSeveral, &picture_extensions()),
        PathPurpose::LoadRecipe => query("Load a recipe", FileMode::Open, &STEP_FILE_EXTENSIONS),
        PathPurpose::SaveRecipe => query("Save the recipe", save_as(&file.with_extension("toml")), &["toml"]),
        PathPurpose::Export => query("Export to", save_as(file), &[]),
        PathPurpose::ScratchFolder => FileQuery {
            folder: near.map(Path::to_owned),
            ..query("Choose a scratch folder", FileMode::Folder, &[])
        },
        PathPurpose::AddMaskFile => query("Choose a mask", FileMode::Open, &picture_extensions()),
        PathPurpose::AddStep { .. }
        | PathPurpose::Param { param: Param { kind: ParamKind::Picture, .. }, .. } => {
            query("Choose a picture", FileMode::Open, &picture_extensions())
        }
        PathPurpose::InputProfile
        | PathPurpose::MonitorProfile
        | PathPurpose::Param { param: Param { kind: ParamKind::Profile, .. }, .. } => {
            query("Choose a profile", FileMode::Open, &["icc", "icm"])
        }
        PathPurpose::AddLut | PathPurpose::Param { .. } => query("Choose a look", FileMode::Open, &["cube"]),
    }
}

fn save_as(path: &Path) -> FileMode {
    FileMode::Save(path.file_name().unwrap_or_default().to_string_lossy().into())
}
