//! Asks for a path: with the system's dialog where there is one, and else with our own browser.

use std::path::PathBuf;
use std::task::Poll;
use std::time::{Duration, Instant};

use egui::{Context, Id};

use super::browser::{Browser, FileMode, FileQuery};
use super::task::Task;

/// A missing system dialog answers as Cancel does, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(500);

fn system_dialogs() -> Id {
    Id::unique("system dialogs")
}

/// Until this is switched on, choosers use our own browser.
pub(crate) fn use_system_dialogs(ctx: &Context, on: bool) {
    ctx.data_mut(|data| data.insert_temp(system_dialogs(), on));
}

enum Reply {
    Chosen(Vec<PathBuf>),
    NoDialog,
}

pub(crate) struct Chooser {
    system: Option<Task<Reply>>,
    browser: Browser,
}

impl Chooser {
    pub fn new(ctx: &Context, query: FileQuery) -> Self {
        let system = ctx.data(|data| data.get_temp(system_dialogs())).unwrap_or(false).then(|| {
            let query = query.clone();
            Task::spawn(ctx, move || Ok(ask_system(&query)))
        });
        Self { system, browser: Browser::new(ctx, query) }
    }

    /// Call it every frame, after any dialog that it belongs to. No paths means cancelled.
    pub fn show(&mut self, ctx: &Context) -> Poll<Vec<PathBuf>> {
        match Task::finished(&mut self.system) {
            Some(Ok(Reply::Chosen(paths))) => return Poll::Ready(paths),
            Some(_) => use_system_dialogs(ctx, false),
            None if self.system.is_some() => return Poll::Pending,
            None => {}
        }
        self.browser.show(ctx)
    }

    /// Shows the chooser in `slot`, if any, and empties the slot once the user has answered.
    pub fn chosen(slot: &mut Option<Self>, ctx: &Context) -> Option<PathBuf> {
        let Poll::Ready(paths) = slot.as_mut()?.show(ctx) else { return None };
        *slot = None;
        paths.into_iter().next()
    }
}

fn ask_system(query: &FileQuery) -> Reply {
    let mut dialog = rfd::FileDialog::new().set_title(query.title);
    if let Some(folder) = &query.folder {
        dialog = dialog.set_directory(folder);
    }
    if !query.extensions.is_empty() {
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
