//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};

use egui::{Context, ThemePreference};
use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::own_file::{recover, write_whole};
use super::worker::Storage;
use crate::base::error::{Error, InFile, Kind, Result};
use crate::ui::kit::{Task, Tasks};
use crate::ui::messages::notices::{Notices, Severity};

const VERSION: i64 = 1;
const MOST_RECENT: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ThemeChoice {
    #[default]
    Dark,
    Light,
    System,
}

impl From<ThemeChoice> for ThemePreference {
    fn from(choice: ThemeChoice) -> Self {
        match choice {
            ThemeChoice::Dark => Self::Dark,
            ThemeChoice::Light => Self::Light,
            ThemeChoice::System => Self::System,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub theme: ThemeChoice,
    /// `cpu`, or an OpenCL device's name. None chooses by itself.
    pub device: Option<String>,
    /// The folder for what does not fit in memory. None is the cache folder.
    pub scratch: Option<PathBuf>,
    /// The pictures that were last opened, the newest first.
    pub recent: Vec<PathBuf>,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        let damaged = |error: toml::de::Error| Error::new(Kind::Damaged, error.message());
        let table: toml::Table = text.parse().map_err(damaged)?;
        match table.get("version").and_then(toml::Value::as_integer) {
            Some(VERSION) => table.try_into().map_err(damaged),
            Some(other) => Err(Error::new(
                Kind::Unsupported,
                format!("version {other} is not one that this Tilewright reads"),
            )),
            None => Err(Error::new(Kind::Damaged, "the file has no version")),
        }
    }

    pub fn to_toml(&self) -> String {
        format!("version = {VERSION}\n{}", toml::to_string(self).expect("every setting has a TOML form"))
    }

    /// TOML cannot hold a name that is not Unicode, so such a one is not remembered.
    pub fn note_opened(&mut self, path: &Path) {
        if path.to_str().is_some() {
            self.recent.retain(|earlier| earlier != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(MOST_RECENT);
        }
    }
}

/// The settings in use, which are saved whenever they change.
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
    std::fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_settings_open_and_are_written_back_whole() {
        let mut settings = Settings::parse(include_str!("../../../tests/fixtures/settings-v1.toml")).unwrap();
        assert_eq!((settings.theme, settings.device.as_deref()), (ThemeChoice::Light, Some("cpu")));
        assert_eq!(settings.scratch, Some("/big/scratch".into()));
        settings.note_opened("/scans/b.tif".as_ref());
        assert_eq!(settings.recent, ["/scans/b.tif", "/scans/a.tif"].map(PathBuf::from));
        assert_eq!(Settings::parse(&settings.to_toml()).unwrap(), settings);
    }
}
