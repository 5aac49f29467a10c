//! The settings in use, and the saving of them.

use std::path::{Path, PathBuf};

use egui::Context;

use super::settings::Settings;
use super::worker::Storage;
use crate::base::error::{Error, InFile, Result};
use crate::storage::folders::Folders;
use crate::storage::own_file::{recover, write_whole};
use crate::system::scratch_file;
use crate::ui::kit::{Task, Tasks};
use crate::ui::messages::notices::{Notices, Severity};

pub(crate) struct SettingsStore {
    pub current: Settings,
    /// What the disk has, or soon will.
    saved: Settings,
    cache: PathBuf,
    writes: Tasks<()>,
    /// Folders that are being tried as the scratch folder.
    trials: Tasks<PathBuf>,
}

impl SettingsStore {
    /// The first frame needs the theme, so this one small file is read on the interface thread.
    pub fn load(folders: &Folders, notices: &mut Notices) -> Self {
        let loaded = recover(&folders.settings_file(), Settings::parse, |_| Settings::default());
        if let Some(trouble) = &loaded.trouble {
            notices.tell(Severity::Warning, "The settings could not be read", trouble);
        }
        Self {
            saved: loaded.value.clone(),
            current: loaded.value,
            cache: folders.cache.clone(),
            writes: Tasks::default(),
            trials: Tasks::default(),
        }
    }

    pub fn scratch(&self) -> &Path {
        self.current.scratch.as_ref().unwrap_or(&self.cache)
    }

    /// Makes `folder` the scratch folder, once a file has been written there.
    pub fn choose_scratch(&mut self, ctx: &Context, folder: PathBuf) {
        self.trials.push(Task::spawn(ctx, move || try_scratch(&folder).in_file(&folder).map(|()| folder)));
    }

    pub fn save_if_changed(&mut self, storage: &Storage) {
        if self.current != self.saved {
            self.saved = self.current.clone();
            let text = self.current.to_toml();
            self.writes.push(storage.run(move |folders| write_whole(&folders.settings_file(), &text)));
        }
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        for written in self.writes.finished() {
            notices.check("save", written);
        }
        for tried in self.trials.finished() {
            if let Some(folder) = notices.check("use", tried) {
                let detail = format!("what does not fit in memory now goes to {}", folder.display());
                notices.tell(Severity::Done, "Scratch folder changed", &detail);
                self.current.scratch = Some(folder);
            }
        }
    }
}

fn try_scratch(folder: &Path) -> Result<()> {
    // The settings can hold only Unicode names.
    if folder.to_str().is_none() {
        return Err(Error::usage("its name is not valid Unicode"));
    }
    scratch_file(folder)?;
    Ok(())
}
