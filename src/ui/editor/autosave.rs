//! Steps that the disk does not have yet. They stay here until it does, so a full one loses nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::Context;

use crate::base::error::Error;
use crate::recipe::Recipe;
use crate::ui::kit::Task;
use crate::ui::messages::notices::Notices;
use crate::ui::storage::folders::{Storage, save_edits};

struct Draft {
    picture: PathBuf,
    recipe: Recipe,
    writing: Option<Task<()>>,
    /// Why the last try failed.
    refusal: Option<Error>,
}

/// By the file that each belongs in.
#[derive(Default)]
pub(crate) struct Autosave(BTreeMap<PathBuf, Draft>);

impl Autosave {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The pictures whose steps could not be saved, and why.
    pub fn refused(&self) -> impl Iterator<Item = (&Path, &Error)> {
        self.0.values().filter_map(|draft| Some((draft.picture.as_path(), draft.refusal.as_ref()?)))
    }

    pub(crate) fn is_writing(&self) -> bool {
        self.0.values().any(|draft| draft.writing.is_some())
    }

    pub(crate) fn get(&self, file: &Path) -> Option<&Recipe> {
        self.0.get(file).map(|draft| &draft.recipe)
    }

    pub(crate) fn insert(&mut self, file: PathBuf, picture: PathBuf, recipe: Recipe) {
        self.0.insert(file, Draft { picture, recipe, writing: None, refusal: None });
    }

    /// Starts to write all that is not being written, whether it is new or has been refused.
    pub(crate) fn write(&mut self, ctx: &Context, storage: &Storage) {
        for (file, draft) in self.0.iter_mut().filter(|(_, draft)| draft.writing.is_none()) {
            let (file, picture, recipe) = (file.clone(), draft.picture.clone(), draft.recipe.clone());
            draft.writing = Some(storage.run(ctx, move |_| save_edits(&file, &picture, &recipe)));
        }
    }

    /// Lets go of what has been written, and tells of each draft's first failure.
    pub(crate) fn poll(&mut self, notices: &mut Notices) {
        self.0.retain(|_, draft| {
            let Some(outcome) = Task::finished(&mut draft.writing) else { return true };
            let Err(error) = outcome else { return false };
            if draft.refusal.is_none() {
                notices.failed_on("save the steps of", &draft.picture, &error);
            }
            draft.refusal = Some(error);
            true
        });
    }
}
