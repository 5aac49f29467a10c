//! The pictures of one folder, kept current on other threads. Nothing here writes to the folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use egui::Context;
use notify::{Event, RecursiveMode, Watcher};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::text::has_extension;
use crate::recipe::{Rating, Recipe};
use crate::storage::edits::saved_edit;
use crate::storage::folders::Folders;
use crate::ui::kit::Task;
use crate::ui::open::dropped_paths::picture_extensions;
use crate::ui::open::neighbour::pictures_in;

/// A folder that is being filled is listed no more often than this.
const LEAST_INTERVAL: Duration = Duration::from_millis(700);

#[derive(Clone)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub bytes: u64,
    /// A hash of the file's size and time.
    pub stamp: u64,
    /// `None` until its saved edit has been read.
    pub marks: Option<Marks>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Marks {
    pub rating: Rating,
    /// A hash of its edit, or 0 if it has none.
    pub edit: u64,
}

impl Marks {
    pub fn of(recipe: &Recipe) -> Self {
        let edit = Recipe { steps: recipe.steps.clone(), input: recipe.input.clone(), ..Recipe::default() };
        Self { rating: recipe.rating, edit: if edit == Recipe::default() { 0 } else { hash(edit.to_toml()) } }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) struct Listing {
    pub folder: PathBuf,
    pub entries: Vec<Entry>,
    folders: Folders,
    /// The first gives only names, so that thumbnails need not wait for every edit to be read.
    reading: Option<Task<Vec<Entry>>>,
    last_read: Instant,
    control: Arc<Control>,
    has_changed: Arc<AtomicBool>,
    /// It holds the watcher. Setting one up, and taking it down, may wait for the disk.
    _watching: Task<Option<notify::RecommendedWatcher>>,
}

impl Listing {
    pub fn start(ctx: &Context, folder: &Path, folders: &Folders) -> Self {
        let has_changed = Arc::new(AtomicBool::new(true));
        let (flag, waker, watched, listed) =
            (has_changed.clone(), ctx.clone(), folder.to_owned(), folder.to_owned());
        let watch = move || {
            let extensions = [picture_extensions(), vec!["toml"]].concat();
            let (first_flag, first_waker) = (flag.clone(), waker.clone());
            let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                let matters = |event: Event| {
                    event.need_rescan()
                        || !event.kind.is_access()
                            && event.paths.iter().any(|path| has_extension(path, &extensions))
                };
                if event.is_ok_and(matters) && !flag.swap(true, Relaxed) {
                    waker.request_repaint();
                }
            });
            // Without one, the folder is still listed again whenever another picture is opened.
            let watcher = watcher.and_then(|mut watcher| {
                watcher.watch(&watched, RecursiveMode::NonRecursive).map(|()| watcher)
            });
            // Something may have come before the watch began.
            first_flag.store(true, Relaxed);
            first_waker.request_repaint();
            Ok(watcher.ok())
        };
        Self {
            folder: folder.into(),
            entries: Vec::new(),
            folders: folders.clone(),
            reading: Some(Task::spawn(ctx, move || list(&listed))),
            last_read: Instant::now().checked_sub(LEAST_INTERVAL).unwrap_or_else(Instant::now),
            control: Control::new(),
            has_changed,
            _watching: Task::spawn(ctx, watch),
        }
    }

    /// For a disk that sends no news.
    pub fn refresh(&self) {
        self.has_changed.store(true, Relaxed);
    }

    /// Returns whether the entries have changed. A folder that cannot be listed has none.
    pub fn poll(&mut self, ctx: &Context) -> bool {
        let listed =
            Task::finished(&mut self.reading).map(|entries| self.entries = entries.unwrap_or_default());
        if self.reading.is_none() && self.has_changed.load(Relaxed) {
            if let Some(wait) = LEAST_INTERVAL.checked_sub(self.last_read.elapsed()) {
                ctx.request_repaint_after(wait);
            } else {
                self.has_changed.store(false, Relaxed);
                self.last_read = Instant::now();
                let (folder, folders, control) =
                    (self.folder.clone(), self.folders.clone(), self.control.clone());
                self.reading = Some(Task::spawn(ctx, move || with_marks(list(&folder)?, &folders, &control)));
            }
        }
        listed.is_some()
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

fn list(folder: &Path) -> Result<Vec<Entry>> {
    let entry = |path: PathBuf| {
        let facts = path.metadata().ok().filter(|facts| facts.is_file())?;
        Some(Entry {
            path,
            bytes: facts.len(),
            stamp: hash((facts.len(), facts.modified().ok())),
            marks: None,
        })
    };
    Ok(pictures_in(folder)?.into_iter().filter_map(entry).collect())
}

fn with_marks(mut entries: Vec<Entry>, folders: &Folders, control: &Control) -> Result<Vec<Entry>> {
    for entry in &mut entries {
        control.check()?;
        // An edit that cannot be read is an edit still, and its thumbnail says why.
        entry.marks = Some(
            saved_edit(folders, &entry.path)
                .map_or(Marks { edit: 1, ..Marks::default() }, |edit| Marks::of(&edit)),
        );
    }
    Ok(entries)
}
