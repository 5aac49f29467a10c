//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};

use egui::ThemePreference;
use serde::{Deserialize, Serialize};

use super::export_style::ExportStyle;
use crate::base::error::{Error, Kind, Result};
use crate::storage::edits::Place;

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
    /// A built-in profile's name, or an ICC file. None asks the system.
    pub monitor: Option<String>,
    /// The folder for what does not fit in memory. None is the cache folder.
    pub scratch: Option<PathBuf>,
    /// The pictures that were last opened, the newest first.
    pub recent: Vec<PathBuf>,
    pub hides_filmstrip: bool,
    pub keeps_edits_beside: bool,
    /// How the last export or batch went out.
    pub export: ExportStyle,
}

impl Settings {
    pub fn place_of_edits(&self) -> Place {
        if self.keeps_edits_beside { Place::Beside } else { Place::UsersFolder }
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_monitor_profile_is_kept() {
        let settings =
            Settings::parse(include_str!("../../../tests/fixtures/settings-v1-monitor.toml")).unwrap();
        assert_eq!(settings.monitor.as_deref(), Some("/profiles/calibrated.icc"));
        assert_eq!(Settings::parse(&settings.to_toml()).unwrap(), settings);
    }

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
