//! Asks for a path: with the system's dialog where there is one, and else with our own browser.

use std::path::PathBuf;
use std::task::Poll;
use std::time::{Duration, Instant};

use egui::{Context, Id};

use super::browser::Browser;
use super::file_query::{FileMode, FileQuery};
use super::task::Task;

/// Tells a missing system dialog from Cancel. `rfd` returns `None` for both, and has no call that asks
/// whether a portal or `zenity` is there. A missing one answers sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(500);

fn system_dialogs() -> Id {
    Id::unique("system dialogs")
}

/// Until this is switched on, prompts use our own browser.
pub(crate) fn use_system_dialogs(ctx: &Context, on: bool) {
    ctx.data_mut(|data| data.insert_temp(system_dialogs(), on));
}

enum Reply {
    Chosen(Vec<PathBuf>),
    NoDialog,
}

/// It asks one question at a time. `P` is what its owner wants the path for.
pub(crate) struct FilePrompt<P> {
    open: Option<Question<P>>,
}

struct Question<P> {
    purpose: P,
    system: Option<Task<Reply>>,
    browser: Browser,
}

impl<P> Default for FilePrompt<P> {
    fn default() -> Self {
        Self { open: None }
    }
}

impl<P> FilePrompt<P> {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn ask(&mut self, ctx: &Context, query: FileQuery, purpose: P) {
        let mut system = None;
        if ctx.data(|data| data.get_temp(system_dialogs())).unwrap_or(false) {
            let query = query.clone();
            system = Some(Task::spawn(ctx, move || Ok(ask_system(&query))));
        }
        self.open = Some(Question { purpose, system, browser: Browser::new(ctx, query) });
    }

    /// Call it every frame, after any dialog that it belongs to. Once the user has answered, it
    /// returns the purpose and the paths, of which there are none after Cancel.
    pub fn show(&mut self, ctx: &Context) -> Option<(P, Vec<PathBuf>)> {
        let Poll::Ready(paths) = self.open.as_mut()?.show(ctx) else { return None };
        Some((self.open.take()?.purpose, paths))
    }
}

impl<P> Question<P> {
    fn show(&mut self, ctx: &Context) -> Poll<Vec<PathBuf>> {
        match Task::finished(&mut self.system) {
            Some(Ok(Reply::Chosen(paths))) => return Poll::Ready(paths),
            Some(Ok(Reply::NoDialog) | Err(_)) => use_system_dialogs(ctx, false),
            None if self.system.is_some() => return Poll::Pending,
            None => {}
        }
        self.browser.show(ctx)
    }
}

fn ask_system(query: &FileQuery) -> Reply {
    let mut dialog = rfd::FileDialog::new().set_title(query.title);
    if let Some(folder) = &query.folder {
        dialog = dialog.set_directory(folder);
        // zenity starts in a folder only if that is given as the name. The portal reads a name only to save.
        if cfg!(target_os = "linux") {
            dialog = dialog.set_file_name(folder.join("").to_string_lossy());
        }
    }
    // macOS has no choice of filters, so one would hide pictures with unusual names for good.
    if !query.extensions.is_empty() && !cfg!(target_os = "macos") {
        let upper = query.extensions.iter().map(|extension| extension.to_uppercase());
        let both: Vec<String> = query.extensions.iter().map(ToString::to_string).chain(upper).collect();
        dialog = dialog.add_filter("Supported files", &both).add_filter("All files", &["*"]);
    }
    let asked = Instant::now();
    let paths = match &query.mode {
        FileMode::Open => dialog.pick_file().map(|path| vec![path]),
        FileMode::OpenSeveral => dialog.pick_files(),
        FileMode::Folder => dialog.pick_folder().map(|path| vec![path]),
        FileMode::Save(name) => dialog.set_file_name(name).save_file().map(|path| vec![path]),
    };
    match paths {
        None if asked.elapsed() < QUICKEST_CANCEL => Reply::NoDialog,
        paths => Reply::Chosen(paths.unwrap_or_default()),
    }
}
