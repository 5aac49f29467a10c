//! Where the user's settings, saved edits and presets lie.

use std::path::{Path, PathBuf};

use crate::base::text;
use crate::system;

const BESIDE: &str = ".tilewright.toml";

/// The name for a picture's steps in its own folder.
pub(super) fn beside(picture: &Path) -> PathBuf {
    let mut name = picture.as_os_str().to_owned();
    name.push(BESIDE);
    name.into()
}

pub(super) fn is_beside(edits_file: &Path) -> bool {
    edits_file.as_os_str().as_encoded_bytes().ends_with(BESIDE.as_bytes())
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Folders {
    pub config: PathBuf,
    pub data: PathBuf,
    /// The cache holds scratch files and the sample.
    pub cache: PathBuf,
}

impl Folders {
    pub fn of_user() -> Self {
        let ours =
            |base: Option<PathBuf>| base.map_or_else(system::cache_folder, |base| base.join("tilewright"));
        Self { config: ours(dirs::config_dir()), data: ours(dirs::data_dir()), cache: system::cache_folder() }
    }

    /// Folders that are not the user's, for a benchmark or a test.
    pub fn within(root: &Path) -> Self {
        Self { config: root.join("config"), data: root.join("data"), cache: root.join("cache") }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    /// The file of a picture's steps: the one beside it if there is one, or else the user's own.
    pub fn edits_file(&self, picture: &Path) -> PathBuf {
        Some(beside(picture))
            .filter(|file| file.symlink_metadata().is_ok())
            .unwrap_or_else(|| self.own_edits_file(picture))
    }

    /// It is named by a hash of the picture's real path.
    /// The hash is FNV-1a, which unlike the standard library's will never change.
    /// Ask once, on opening: a file that has gone has no real path.
    pub(super) fn own_edits_file(&self, picture: &Path) -> PathBuf {
        let real = picture.canonicalize().unwrap_or_else(|_| picture.to_owned());
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        let hash = real.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix);
        self.data.join("edits").join(format!("{hash:016x}.toml"))
    }

    pub fn preset_file(&self, name: &str) -> PathBuf {
        named_file(&self.data.join("presets"), name)
    }

    pub fn presets(&self) -> Vec<PathBuf> {
        named_files(&self.data.join("presets"))
    }

    pub fn export_preset_file(&self, name: &str) -> PathBuf {
        named_file(&self.data.join("export-presets"), name)
    }

    pub fn export_presets(&self) -> Vec<PathBuf> {
        named_files(&self.data.join("export-presets"))
    }
}

fn named_file(folder: &Path, name: &str) -> PathBuf {
    let is_unsafe = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    folder.join(format!("{}.toml", name.trim().replace(is_unsafe, "-")))
}

fn named_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_toml = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "toml");
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_toml).collect();
    files.sort_by(|a, b| text::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preset_name_cannot_leave_its_folder() {
        let folders = Folders::within(Path::new("root"));
        assert_eq!(folders.preset_file(" ../1:2 "), Path::new("root/data/presets/..-1-2.toml"));
    }
}
