//! A source folder `in`, an output folder `out`, and the options of a batch between them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::backend::Choice;
use crate::base::control::Control;
use crate::base::error::Error;
use crate::base::geometry::Size;
use crate::batch::records::journal;
use crate::batch::{Batch, BatchOptions, Preflight, Status};
use crate::codec::{Metadata, WriteOptions};
use crate::job::Resources;
use crate::recipe::parse_step;
use crate::system::Workspace;
use crate::testing::files;

pub struct BatchFolders {
    root: tempfile::TempDir,
    pub options: BatchOptions,
}

impl BatchFolders {
    /// The batch inverts. Picture `n` of `names`, from 1, is a flat grey of `10 n`.
    pub fn with(names: &[&str]) -> Self {
        let mut folders = Self { root: tempfile::tempdir().unwrap(), options: BatchOptions::default() };
        folders.options.sources = vec![folders.path("in")];
        folders.options.folder = folders.path("out");
        folders.set_steps(&["invert"]);
        fs::create_dir(folders.path("in")).unwrap();
        for (name, number) in names.iter().zip(1..) {
            folders.paint(&format!("in/{name}"), 10 * number);
        }
        folders
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn set_steps(&mut self, steps: &[&str]) {
        self.options.recipe.steps =
            steps.iter().map(|step| parse_step(step, Path::new("")).unwrap()).collect();
    }

    pub fn paint(&self, name: &str, grey: u8) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let pixels = files::painted(Size::new(12, 8), |_, _| [grey; 3]);
        files::write(&self.path(name), pixels, &Metadata::default(), &WriteOptions::default());
    }

    pub fn grey(&self, name: &str) -> u8 {
        files::read(&self.path(name)).bytes[0]
    }

    pub fn plan(&self) -> Batch {
        Preflight::default().plan(&Arc::new(self.options.clone()), &Control::new()).unwrap()
    }

    /// Plans and runs, and returns the [`outcome`].
    pub fn run(&self) -> String {
        let batch = self.plan();
        batch.run(&resources()).unwrap();
        outcome(&batch)
    }

    /// Every file under a folder but for the records, hidden ones too.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().unwrap().is_dir() {
                files.push(name);
            } else if name != journal::FOLDER {
                let inner = self.files(&format!("{folder}/{name}"));
                files.extend(inner.iter().map(|file| format!("{name}/{file}")));
            }
        }
        files.sort();
        files
    }

    pub fn journals(&self) -> Vec<PathBuf> {
        let folder = format!("out/{}", journal::FOLDER);
        let names = self.files(&folder).into_iter().filter(|name| !name.ends_with(".lock"));
        names.map(|name| self.path(&folder).join(name)).collect()
    }
}

pub fn resources() -> Resources {
    let workspace = Workspace { memory: 256 << 20, ..Workspace::default() };
    Resources { threads: 2, ..Resources::new(Arc::default(), Choice::Cpu, workspace) }
}

/// Each output's name and status: `a.png done, b.png failed`.
pub fn outcome(batch: &Batch) -> String {
    let entries = batch.items.iter().map(|item| format!("{} {}", item.name.display(), item.status().word()));
    entries.collect::<Vec<_>>().join(", ").replace('\\', "/")
}

pub fn failure(batch: &Batch, index: usize) -> Error {
    match batch.items[index].status() {
        Status::Failed(error) => error,
        other => panic!("{other:?} is no failure"),
    }
}
