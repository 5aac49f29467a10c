//! The user's folders: settings, each picture's steps, and presets.
//!
//! One thread does all the reading and writing, in order, so a read sees every write before it.
//! A file that cannot be understood is renamed, never overwritten.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use egui::Context;

use super::settings::Settings;
use crate::base::error::{Error, InFile, Result};
use crate::base::text;
use crate::recipe::Recipe;
use crate::system::{self, small_file};
use crate::ui::kit::Task;

const LARGEST_FILE: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Folders {
    pub config: PathBuf,
    pub data: PathBuf,
    /// For scratch files and the sample.
    pub cache: PathBuf,
}

/// What could be read, and what the user must be told if that was not all.
pub(crate) struct Recovered<T> {
    pub value: T,
    pub trouble: Option<String>,
}

impl Folders {
    pub fn of_user() -> Self {
        let ours =
            |base: Option<PathBuf>| base.map_or_else(system::cache_folder, |base| base.join("tilewright"));
        Self { config: ours(dirs::config_dir()), data: ours(dirs::data_dir()), cache: system::cache_folder() }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn load_settings(&self) -> Recovered<Settings> {
        recover(&self.settings_file(), Settings::parse, |_| Settings::default())
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        write_whole(&self.settings_file(), &settings.to_toml())
    }

    /// Named by a hash of the picture's real path. It is FNV-1a, which unlike the standard
    /// library's hash will never change. Ask once, on opening: a file that has gone has no real path.
    pub fn edits_file(&self, picture: &Path) -> PathBuf {
        let real = picture.canonicalize().unwrap_or_else(|_| picture.to_owned());
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        let hash = real.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix);
        self.data.join("edits").join(format!("{hash:016x}.toml"))
    }

    pub fn load_edits(&self, file: &Path) -> Recovered<Recipe> {
        recover(file, |text| Recipe::parse(text, &self.data), |text| self.salvage(text))
    }

    /// The steps that still make sense one by one, as when a table file has been moved.
    fn salvage(&self, text: &str) -> Recipe {
        let alone = |step| Recipe::parse(&format!("version = 1\n[[step]]{step}"), &self.data).ok();
        let steps = text.split("[[step]]").skip(1).filter_map(alone).flat_map(|recipe| recipe.steps);
        Recipe { steps: steps.take(crate::recipe::MAX_STEPS).collect(), ..Recipe::default() }
    }

    pub fn preset_file(&self, name: &str) -> PathBuf {
        let is_unsafe = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
        self.data.join("presets").join(format!("{}.toml", name.trim().replace(is_unsafe, "-")))
    }

    pub fn presets(&self) -> Vec<PathBuf> {
        let entries = self.data.join("presets").read_dir().into_iter().flatten().flatten();
        let is_recipe = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "toml");
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_recipe).collect();
        files.sort_by(|a, b| text::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        files
    }
}

fn recover<T>(file: &Path, parse: impl Fn(&str) -> Result<T>, salvage: impl Fn(&str) -> T) -> Recovered<T> {
    // A file that is only out of reach must not pass for none.
    if file.metadata().is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory)) {
        return Recovered { value: salvage(""), trouble: None };
    }
    let text = small_file::read(file, LARGEST_FILE).map(|bytes| text::decode(&bytes));
    match text.clone().and_then(|text| parse(&text)) {
        Ok(value) => Recovered { value, trouble: None },
        Err(error) => {
            let mut names = (1..).map(|number| file.with_extension(format!("damaged-{number}")));
            let aside = names.find(|name| !name.exists()).unwrap_or_default();
            let fate = match std::fs::rename(file, &aside) {
                Ok(()) => format!("The file is kept as {}", aside.display()),
                Err(refusal) => {
                    format!("{} could not be set aside: {}", file.display(), Error::from(refusal))
                }
            };
            let trouble = format!("{}. {fate}", error.to_string().trim_end_matches('?'));
            Recovered { value: salvage(&text.unwrap_or_default()), trouble: Some(trouble) }
        }
    }
}

pub(crate) fn save_edits(file: &Path, picture: &Path, recipe: &Recipe) -> Result<()> {
    if *recipe == Recipe::default() {
        return if file.exists() { std::fs::remove_file(file).in_file(file) } else { Ok(()) };
    }
    let name = text::printable(&picture.to_string_lossy());
    write_whole(file, &format!("# The steps of {name}\n{}", recipe.to_toml()))
}

/// Replaces a small file in one step, so that a crash leaves the old one or the new.
pub(crate) fn write_whole(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        let pending = crate::system::atomic_file::AtomicFile::new(path, true)?;
        (&*pending.file()).write_all(text.as_bytes())?;
        pending.sync()?;
        pending.commit()
    };
    write().in_file(path)
}

type StorageJob = Box<dyn FnOnce() + Send>;

/// Dropping it waits for the writes that are still due.
pub(crate) struct Storage {
    pub folders: Folders,
    worker: Option<(Sender<StorageJob>, JoinHandle<()>)>,
}

impl Storage {
    pub fn start(folders: Folders) -> Self {
        let (sender, jobs) = mpsc::channel::<StorageJob>();
        let thread = std::thread::spawn(move || jobs.into_iter().for_each(|job| job()));
        Self { folders, worker: Some((sender, thread)) }
    }

    pub fn run<T: Send + 'static>(
        &self,
        ctx: &Context,
        work: impl FnOnce(&Folders) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let folders = self.folders.clone();
        let (task, job) = Task::prepare(ctx, move || work(&folders));
        if let Some((sender, _)) = &self.worker {
            sender.send(Box::new(job)).ok();
        }
        task
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDITS: &str = include_str!("../../../tests/fixtures/edits-v1.toml");

    fn folders(root: &Path) -> Folders {
        Folders { config: root.join("config"), data: root.join("data"), cache: root.join("cache") }
    }

    #[test]
    fn version_1_edits_are_found_by_their_name_and_saved_the_same() {
        let root = tempfile::tempdir().unwrap();
        let (folders, picture) = (folders(root.path()), Path::new("/scans/a.tif"));
        let file = folders.data.join("edits/e876499f25989931.toml");
        write_whole(&file, EDITS).unwrap();
        let loaded = folders.load_edits(&folders.edits_file(picture));
        assert_eq!(format!("{:?}", loaded.value.steps), "[invert, blur:sigma=2.5 (off)]");
        save_edits(&file, picture, &loaded.value).unwrap();
        assert_eq!(std::fs::read_to_string(&file).unwrap(), EDITS);
        save_edits(&file, picture, &Recipe::default()).unwrap();
        assert!(!file.exists());
    }

    #[test]
    fn damaged_edits_are_set_aside_each_time_and_the_good_steps_survive() {
        let root = tempfile::tempdir().unwrap();
        let (folders, picture) = (folders(root.path()), Path::new("a.tif"));
        let file = folders.edits_file(picture);
        let damaged = format!("{EDITS}\n[[step]]\nfilter = \"lut\"\nfile = \"gone.cube\"\n");
        for number in 1..=2 {
            write_whole(&file, &damaged).unwrap();
            let loaded = folders.load_edits(&file);
            assert_eq!(loaded.value.steps.len(), 2);
            assert!(loaded.trouble.unwrap().contains("gone.cube"));
            let aside = file.with_extension(format!("damaged-{number}"));
            assert_eq!(std::fs::read_to_string(aside).unwrap(), damaged);
        }
    }

    #[test]
    fn a_preset_name_cannot_leave_its_folder() {
        let folders = folders(Path::new("root"));
        assert_eq!(folders.preset_file(" ../1:2 "), Path::new("root/data/presets/..-1-2.toml"));
    }
}
