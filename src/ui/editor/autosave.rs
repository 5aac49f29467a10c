//! Saves each picture's steps as they change. They stay here until the disk has them, so a full one
//! loses nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::state::Editor;
use crate::base::error::Error;
use crate::recipe::Recipe;
use crate::ui::kit::Task;
use crate::ui::messages::notices::Notices;
use crate::ui::storage::edits::save_edits;
use crate::ui::storage::own_file::Recovered;
use crate::ui::storage::worker::Storage;

/// Where an open picture's steps are kept, and what was last sent there.
pub(crate) struct EditsFile {
    path: PathBuf,
    contents: Recipe,
}

/// Steps that the disk does not have yet.
struct Draft {
    picture: PathBuf,
    recipe: Recipe,
    writing: Option<Task<()>>,
    /// Why the last try failed.
    refusal: Option<Error>,
}

#[derive(Default)]
pub(crate) struct Autosave {
    /// The key is the file that the draft belongs in.
    drafts: BTreeMap<PathBuf, Draft>,
}

impl Autosave {
    /// The steps to open a picture with, given what was read from its file at `path`.
    pub fn resume(&self, path: PathBuf, read: Recovered<Recipe>) -> (Recipe, EditsFile) {
        let recipe = self.drafts.get(&path).map_or(read.value, |draft| draft.recipe.clone());
        // Salvaged steps are in no file yet.
        let contents = if read.trouble.is_some() { Recipe::default() } else { recipe.clone() };
        (recipe, EditsFile { path, contents })
    }

    pub fn save_if_changed(&mut self, editor: &Editor, file: &mut EditsFile, storage: &Storage) {
        let recipe = editor.recipe();
        if recipe != file.contents {
            file.contents = recipe.clone();
            let draft = Draft { picture: editor.path().to_owned(), recipe, writing: None, refusal: None };
            self.drafts.insert(file.path.clone(), draft);
            self.write_drafts(storage);
        }
    }

    /// Starts to write all that is not being written, whether it is new or has been refused.
    pub fn write_drafts(&mut self, storage: &Storage) {
        for (file, draft) in &mut self.drafts {
            if draft.writing.is_none() {
                let file = file.clone();
                let picture = draft.picture.clone();
                let recipe = draft.recipe.clone();
                draft.writing = Some(storage.run(move |_| save_edits(&file, &picture, &recipe)));
            }
        }
    }

    /// Lets go of what has been written, and tells of each draft's first failure.
    pub fn poll(&mut self, notices: &mut Notices) {
        self.drafts.retain(|_, draft| {
            let Some(outcome) = Task::finished(&mut draft.writing) else { return true };
            let Err(error) = outcome else { return false };
            if draft.refusal.is_none() {
                notices.failed_on("save the steps of", &draft.picture, &error);
            }
            draft.refusal = Some(error);
            true
        });
    }

    pub fn is_all_saved(&self) -> bool {
        self.drafts.is_empty()
    }

    pub fn is_writing(&self) -> bool {
        self.drafts.values().any(|draft| draft.writing.is_some())
    }

    /// The pictures whose steps could not be saved, and why.
    pub fn refused(&self) -> impl Iterator<Item = (&Path, &Error)> {
        self.drafts.values().filter_map(|draft| Some((draft.picture.as_path(), draft.refusal.as_ref()?)))
    }

    pub fn discard_drafts(&mut self) {
        self.drafts.clear();
    }
}
