//! The thumbnails that are in view, made one at a time on another thread.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use egui::{ColorImage, Context, TextureHandle, TextureOptions};
use parking_lot::Mutex;

use super::maker::{Maker, Subject};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::colour::Profile;
use crate::preview::Document;
use crate::storage::folders::Folders;
use crate::system::Workspace;
use crate::ui::kit::Task;
use crate::ui::monitor::monitor_profile;

const MOST_KEPT: usize = 300;
const MEMORY: usize = 64 << 20;

pub(crate) struct Thumbnails {
    ctx: Context,
    pub scratch: PathBuf,
    /// The picture that is open.
    pub open: Weak<Document>,
    monitor: Option<Profile>,
    maker: Arc<Mutex<Maker>>,
    made: HashMap<PathBuf, (Subject, Result<TextureHandle>)>,
    making: Option<Making>,
}

struct Making {
    subject: Subject,
    control: Arc<Control>,
    task: Task<ColorImage>,
}

impl Thumbnails {
    pub fn new(ctx: &Context, folders: &Folders) -> Self {
        let maker = Arc::new(Mutex::new(Maker::new(folders.clone())));
        Self {
            ctx: ctx.clone(),
            scratch: folders.cache.clone(),
            open: Weak::new(),
            monitor: None,
            maker,
            made: HashMap::new(),
            making: None,
        }
    }

    /// The latest that has been made of a file, or why none can be. It may show an earlier edit.
    pub fn get(&self, path: &Path) -> Option<&Result<TextureHandle>> {
        self.made.get(path).map(|(_, made)| made)
    }

    pub fn forget(&mut self) {
        self.made.clear();
    }

    /// Takes what is in view, the most wanted first. Work on a file that has left the view is cancelled.
    pub fn want(&mut self, visible: &[Subject]) {
        let monitor = monitor_profile(&self.ctx);
        if monitor != self.monitor {
            self.monitor.clone_from(&monitor);
            self.made.clear();
            self.making.as_ref().inspect(|making| making.control.cancel());
        }
        let is_visible = |path: &Path| visible.iter().any(|subject| subject.path == path);
        if let Some(Making { subject, control, task }) = &self.making {
            if !is_visible(&subject.path) {
                control.cancel();
            }
            let Some(image) = task.poll() else { return };
            if !control.is_cancelled() {
                let texture =
                    image.map(|image| self.ctx.load_texture("thumbnail", image, TextureOptions::LINEAR));
                self.made.insert(subject.path.clone(), (subject.clone(), texture));
                self.ctx.request_repaint();
            }
            self.making = None;
        }
        if self.made.len() > MOST_KEPT {
            self.made.retain(|path, _| is_visible(path));
        }
        let is_stale =
            |subject: &&Subject| self.made.get(&subject.path).is_none_or(|(made, _)| made != *subject);
        // The open picture gets the cores first.
        let is_loading = self.open.upgrade().is_some_and(|open| open.outcome().is_none());
        if let Some(subject) = visible.iter().find(is_stale).filter(|_| !is_loading) {
            let open = self.open.clone();
            let workspace =
                Workspace { memory: MEMORY, scratch: self.scratch.clone(), control: Control::new() };
            let (control, maker, theirs) = (workspace.control.clone(), self.maker.clone(), subject.clone());
            let task = Task::spawn(&self.ctx, move || {
                maker.lock().make(&theirs, &open, monitor.as_ref(), &workspace)
            });
            self.making = Some(Making { subject: subject.clone(), control, task });
        }
    }
}

impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.want(&[]);
    }
}
