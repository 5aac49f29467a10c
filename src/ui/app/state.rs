//! Everything that the window holds, and the saving of it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::preview::{Preview, Request, TilePixels};
use crate::ui::devices::Devices;
use crate::ui::diagnostics::planner::ExportPlanner;
use crate::ui::editor::autosave::Autosave;
use crate::ui::editor::state::Editor;
use crate::ui::export::queue::Exports;
use crate::ui::kit::{Chooser, Task};
use crate::ui::messages::notices::{Notices, Severity};
use crate::ui::open::dropped_paths::DroppedPaths;
use crate::ui::shell::file_prompt::{PathPurpose, PendingTask, TaskResult};
use crate::ui::storage::folders::{Folders, Storage};
use crate::ui::storage::settings::Settings;

/// What has the keyboard, in front of everything else.
pub(crate) enum Modal {
    AddStep {
        typed: String,
        selected: usize,
    },
    Export,
    /// The export's path is taken.
    Replace,
    SavePreset {
        name: String,
    },
    Quit,
    /// The window was to close, but some steps could not be saved.
    Unsaved,
    Shortcuts,
    About,
}

/// What the batch dialog is to open with.
pub(crate) struct BatchRequest {
    pub sources: Vec<PathBuf>,
    /// A recipe that was dropped along with them.
    pub recipe: Option<PathBuf>,
}

pub(crate) struct Session {
    pub ctx: Context,
    pub editor: Option<Editor>,
    pub settings: Settings,
    pub presets: Vec<PathBuf>,
    pub notices: Notices,
    pub devices: Devices,
    pub planner: ExportPlanner,
    pub exports: Exports,
    pub modal: Option<Modal>,
    pub chooser: Option<(Chooser, PathPurpose)>,
    pub batch_request: Option<BatchRequest>,
    /// Steers the batch that is running.
    pub batch: Option<Arc<Control>>,
    pub shows_engine: bool,
    pub shows_tiles: bool,
    /// The progress of painting the sample.
    pub sample: Option<Arc<Control>>,
    /// The files that are held over the window, and what a drop would make of them.
    pub hovering: (Vec<PathBuf>, Option<DroppedPaths>),
    /// The window closes as soon as nothing is left to write.
    pub is_quitting: bool,
    /// Once this is cancelled, the window closes without asking.
    pub interrupt: Arc<Control>,
    pub unsaved: Autosave,
    /// The picture before, to go back to if this one turns out to be damaged.
    pub(crate) fallback: Option<Editor>,
    /// These change what is open, so they take effect in the order in which they were asked for.
    pub(crate) in_order: VecDeque<PendingTask>,
    pub(crate) unordered: Vec<PendingTask>,
    /// The last picture that was tried, and how many places from it the arrow keys have asked to go.
    pub(crate) walk: (PathBuf, isize),
    pub(crate) storage: Storage,
    /// What the disk has, or soon will.
    saved_settings: Settings,
    pub(crate) preview: Preview<TextureHandle>,
}

impl Session {
    /// `display` is the name of the OpenGL renderer.
    pub fn new(ctx: &Context, folders: Folders, display: Option<String>) -> Result<Self> {
        let (uploader, waker) = (ctx.clone(), ctx.clone());
        // The first frame needs the theme, so this one small file is read before there is a window.
        let settings = folders.load_settings();
        let mut session = Self {
            ctx: ctx.clone(),
            editor: None,
            presets: Vec::new(),
            notices: Notices::default(),
            devices: Devices::discover(ctx, display),
            planner: ExportPlanner::default(),
            exports: Exports::default(),
            modal: None,
            chooser: None,
            batch_request: None,
            batch: None,
            shows_engine: false,
            shows_tiles: false,
            sample: None,
            hovering: Default::default(),
            is_quitting: false,
            interrupt: Control::new(),
            unsaved: Autosave::default(),
            fallback: None,
            in_order: VecDeque::new(),
            unordered: Vec::new(),
            walk: Default::default(),
            storage: Storage::start(folders),
            saved_settings: settings.value.clone(),
            settings: settings.value,
            preview: Preview::start(move |tile| upload(&uploader, tile), move || waker.request_repaint())?,
        };
        if let Some(trouble) = settings.trouble {
            session.notices.tell(Severity::Warning, "The settings could not be read", &trouble);
        }
        session.store("read", |folders| Ok(TaskResult::Presets(folders.presets())));
        Ok(session)
    }

    pub fn scratch(&self) -> PathBuf {
        self.settings.scratch.clone().unwrap_or_else(|| self.storage.folders.cache.clone())
    }

    /// Whether files are being written.
    pub fn is_busy(&self) -> bool {
        self.exports.is_busy() || self.batch.is_some()
    }

    /// Whether a picture or a look is on its way in.
    pub fn is_opening(&self) -> bool {
        !self.in_order.is_empty()
    }

    pub(crate) fn spawn(
        &mut self,
        action: &'static str,
        work: impl FnOnce() -> Result<TaskResult> + Send + 'static,
    ) {
        self.unordered.push(PendingTask { action, task: Task::spawn(&self.ctx, work) });
    }

    pub(crate) fn store(
        &mut self,
        action: &'static str,
        work: impl FnOnce(&Folders) -> Result<TaskResult> + Send + 'static,
    ) {
        self.unordered.push(PendingTask { action, task: self.storage.run(&self.ctx, work) });
    }

    /// At the start of a frame that will be drawn.
    pub fn refresh_picture(&mut self) {
        if let Some((editor, frame)) = self.editor.as_mut().zip(self.preview.take_frame())
            && Arc::ptr_eq(&frame.scene.document, &editor.document)
        {
            editor.frame = Some(frame);
        }
    }

    /// After a frame: saves what has changed, and asks for what is now in view.
    pub fn settle(&mut self, is_dragging: bool) {
        let is_busy = self.is_busy();
        // A dialog that is no longer drawn must not keep the keyboard.
        self.modal.take_if(|modal| match modal {
            Modal::AddStep { .. } => self.editor.as_ref().is_none_or(|editor| editor.crop_tool().is_some()),
            Modal::Export | Modal::Replace => {
                self.editor.as_ref().is_none_or(|editor| editor.export_form.is_none())
            }
            Modal::SavePreset { .. } => self.editor.is_none(),
            Modal::Quit => !is_busy,
            Modal::Unsaved => self.unsaved.is_empty(),
            Modal::Shortcuts | Modal::About => false,
        });
        if !is_dragging {
            if let Some(editor) = self.editor.as_mut().filter(|editor| editor.crop_tool().is_none()) {
                editor.history.end_gesture();
            }
            self.save_edits();
        }
        if self.settings != self.saved_settings {
            self.saved_settings = self.settings.clone();
            let settings = self.settings.clone();
            self.store("save", move |folders| folders.save_settings(&settings).map(|()| TaskResult::Nothing));
        }
        self.preview.show(self.request());
    }

    pub fn request(&self) -> Option<Request> {
        self.editor.as_ref().map(|editor| Request {
            document: editor.document.clone(),
            look: editor.look(),
            viewport: editor.viewport,
            compare: editor.split.is_some() && editor.tool.is_none(),
            device: self.devices.preview.clone(),
        })
    }

    pub(crate) fn save_edits(&mut self) {
        let Some(editor) = &mut self.editor else { return };
        let recipe = editor.recipe();
        if recipe != editor.saved {
            editor.saved = recipe.clone();
            self.unsaved.insert(editor.edits_file.clone(), editor.path().to_owned(), recipe);
            self.unsaved.write(&self.ctx, &self.storage);
        }
    }
}

fn upload(ctx: &Context, tile: TilePixels) -> TextureHandle {
    // This reuses the allocation, and compiles to nothing.
    let pixels = tile.pixels.into_iter().map(bytemuck::cast::<u32, Color32>).collect();
    let magnification = if tile.sharp { TextureFilter::Nearest } else { TextureFilter::Linear };
    let image = ColorImage::new([tile.size.width, tile.size.height], pixels);
    ctx.load_texture("tile", image, TextureOptions { magnification, ..TextureOptions::LINEAR })
}
