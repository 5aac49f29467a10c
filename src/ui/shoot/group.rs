//! Edits of pictures that are selected but not open. They are made in their files, on the storage thread.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::base::error::{Error, Result};
use crate::recipe::Recipe;
use crate::storage::edits::{Place, save_edits, saved_edit, settled_edits_file};
use crate::storage::folders::Folders;
use crate::ui::kit::Task;
use crate::ui::storage::worker::Storage;

#[derive(Clone)]
pub(crate) struct Change {
    pub picture: PathBuf,
    pub before: Recipe,
    pub after: Recipe,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub changes: Vec<Change>,
    pub failures: Vec<Error>,
    /// Whether any edit could not be put beside its picture.
    pub has_fallen_back: bool,
}

#[derive(Default)]
pub(crate) struct GroupEdits {
    running: Vec<Task<Outcome>>,
    /// What each did, by the number that the open picture's history knows it by.
    made: HashMap<u64, Arc<OnceLock<Vec<Change>>>>,
}

impl GroupEdits {
    /// Returns the edit's number.
    pub fn start(
        &mut self,
        storage: &Storage,
        place: Place,
        pictures: Vec<PathBuf>,
        edit: impl Fn(&Recipe) -> Recipe + Send + 'static,
    ) -> u64 {
        let (number, record) = (self.made.len() as u64 + 1, Arc::<OnceLock<_>>::default());
        self.made.insert(number, record.clone());
        self.running.push(storage.run(move |folders| {
            let outcome =
                edit_each(folders, place, pictures.into_iter().map(|picture| (picture, ())), |own, ()| {
                    Ok(edit(own))
                });
            record.get_or_init(|| outcome.changes.clone());
            Ok(outcome)
        }));
        number
    }

    /// Takes an edit back from its pictures, or makes it again. What has been done to one since stays.
    pub fn replay(&mut self, storage: &Storage, place: Place, number: u64, is_undo: bool) {
        let Some(record) = self.made.get(&number).cloned() else { return };
        self.running.push(storage.run(move |folders| {
            let changes = record.get().into_iter().flatten().map(|change| (change.picture.clone(), change));
            Ok(edit_each(folders, place, changes, |own, Change { before, after, .. }| {
                if is_undo { before.merge(own, after) } else { after.merge(own, before) }
            }))
        }));
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    /// The next that has ended, in the order of starting.
    pub fn poll(&mut self) -> Option<Outcome> {
        let outcome = self.running.first()?.poll()?;
        self.running.remove(0);
        Some(outcome.unwrap_or_else(|error| Outcome { failures: vec![error], ..Outcome::default() }))
    }
}

fn edit_each<T>(
    folders: &Folders,
    place: Place,
    pictures: impl Iterator<Item = (PathBuf, T)>,
    edit: impl Fn(&Recipe, T) -> Result<Recipe>,
) -> Outcome {
    let mut outcome = Outcome::default();
    for (picture, detail) in pictures {
        let change = saved_edit(folders, &picture).and_then(|before| {
            let after = edit(&before, detail)?;
            if after != before {
                let file = settled_edits_file(folders, &picture);
                outcome.has_fallen_back |=
                    save_edits(folders, place, &file, &picture, &before, &after)?.has_fallen_back;
            }
            Ok(Change { picture: picture.clone(), before, after })
        });
        match change {
            Ok(change) => outcome.changes.push(change),
            Err(error) => outcome.failures.push(error.in_file(&picture)),
        }
    }
    outcome
}
