//! Saves each picture's steps as they change. They stay here until the disk has them, so a full one
//! loses nothing. What is saved is the change, so other windows on the same picture lose nothing either.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::state::Editor;
use crate::base::error::Error;
use crate::recipe::Recipe;
use crate::storage::edits::{Place, Saved, save_edits};
use crate::storage::own_file::Recovered;
use crate::ui::kit::{Task, file_name};
use crate::ui::messages::notices::{Notices, Severity};
use crate::ui::storage::worker::Storage;

/// Where an open picture's steps are kept, and what was last sent there.
pub(crate) struct EditsFile {
    path: PathBuf,
    contents: Recipe,
    /// This window's steps as of its last save that succeeded. Only the storage thread locks it.
    saved: Arc<Mutex<Recipe>>,
}

/// Steps that the disk does not have yet.
struct Draft {
    picture: PathBuf,
    recipe: Recipe,
    saved: Arc<Mutex<Recipe>>,
    writing: Option<Task<Saved>>,
    /// Why the last try failed.
    refusal: Option<Error>,
}

#[derive(Default)]
pub(crate) struct Autosave {
    /// The key is the file that the draft belongs in.
    drafts: BTreeMap<PathBuf, Draft>,
    pub place: Place,
    has_told_of_fallback: bool,
}

impl Autosave {
    /// The steps to open a picture with, given what was read from its file at `path`.
    pub fn resume(&self, path: PathBuf, read: Recovered<Recipe>) -> (Recipe, EditsFile) {
        if let Some(Draft { recipe, saved, .. }) = self.drafts.get(&path) {
            return (recipe.clone(), EditsFile { path, contents: recipe.clone(), saved: saved.clone() });
        }
        // Salvaged steps are in no file yet.
        let contents = if read.trouble.is_some() { Recipe::default() } else { read.value.clone() };
        let saved = Arc::new(Mutex::new(contents.clone()));
        (read.value, EditsFile { path, contents, saved })
    }

    pub fn save_if_changed(&mut self, editor: &Editor, file: &mut EditsFile, storage: &Storage) {
        let recipe = editor.recipe();
        if recipe != file.contents {
            file.contents = recipe.clone();
            let draft = Draft {
                picture: editor.path().to_owned(),
                recipe,
                saved: file.saved.clone(),
                writing: None,
                refusal: None,
            };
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
                let (saved, place) = (draft.saved.clone(), self.place);
                draft.writing = Some(storage.run(move |folders| {
                    let mut saved = saved.lock();
                    let outcome = save_edits(folders, place, &file, &picture, &saved, &recipe)?;
                    *saved = recipe;
                    Ok(outcome)
                }));
            }
        }
    }

    /// Lets go of what has been written, and tells of each draft's first failure.
    pub fn poll(&mut self, notices: &mut Notices) {
        let mut has_fallen_back = false;
        self.drafts.retain(|_, draft| {
            let Some(outcome) = Task::finished(&mut draft.writing) else { return true };
            has_fallen_back |= outcome.as_ref().is_ok_and(|saved| saved.has_fallen_back);
            if outcome.as_ref().is_ok_and(|saved| saved.is_shared) {
                let title = format!("Another window has edited {} too", file_name(&draft.picture));
                notices.tell(
                    Severity::Info,
                    title,
                    "the changes of both are saved; open it again to see them all",
                );
            }
            let Err(error) = outcome else { return false };
            if draft.refusal.is_none() {
                notices.failed_on("save the steps of", &draft.picture, &error);
            }
            draft.refusal = Some(error);
            true
        });
        if has_fallen_back {
            self.tell_of_fallback(notices);
        }
    }

    /// Once is enough, as every edit in such a folder would tell it.
    pub fn tell_of_fallback(&mut self, notices: &mut Notices) {
        if !std::mem::replace(&mut self.has_told_of_fallback, true) {
            let detail = "the folder cannot be written to, so they are saved in your data folder";
            notices.tell(Severity::Warning, "Edits cannot be kept beside these pictures", detail);
        }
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
