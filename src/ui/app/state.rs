//! The features that make up the window, and the polling of their background work.

use std::sync::Arc;
use std::time::Instant;

use egui::{Context, ViewportCommand};

use super::pictures::{OpenPicture, Pictures};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::storage::folders::Folders;
use crate::ui::batch::dialog::BatchDialog;
use crate::ui::canvas::live_preview::LivePreview;
use crate::ui::canvas::probe::PixelProbe;
use crate::ui::command::Availability;
use crate::ui::devices::state::Devices;
use crate::ui::diagnostics::panel::EnginePanel;
use crate::ui::editor::state::Editor;
use crate::ui::export::queue::{ExportEvent, ExportQueue};
use crate::ui::kit::{FilePrompt, file_name, theme};
use crate::ui::messages::notices::Notices;
use crate::ui::open::drop_overlay::DropOverlay;
use crate::ui::open::opener::{OpenEvent, Opener};
use crate::ui::request::{BatchRequest, PathPurpose, Requests};
use crate::ui::shell::file_manager::FileManager;
use crate::ui::shell::help::HelpDialog;
use crate::ui::shell::shutdown::{ActiveJobs, Shutdown, is_close_requested};
use crate::ui::steps::presets::Presets;
use crate::ui::steps::step_file::RecipeSaver;
use crate::ui::storage::settings_store::SettingsStore;
use crate::ui::storage::worker::Storage;

pub(crate) const NAME: &str = "Tilewright";

pub(crate) struct App {
    pub ctx: Context,
    pub requests: Requests,
    pub notices: Notices,
    pub storage: Storage,
    pub settings: SettingsStore,
    pub devices: Devices,

    pub pictures: Pictures,
    pub preview: LivePreview,
    pub probe: PixelProbe,
    pub presets: Presets,
    pub recipe_saver: RecipeSaver,
    pub opener: Opener,
    pub drop_overlay: DropOverlay,
    pub exports: ExportQueue,
    pub batch: BatchDialog,
    pub engine: EnginePanel,

    pub help: HelpDialog,
    pub prompt: FilePrompt<PathPurpose>,
    pub file_manager: FileManager,
    pub shutdown: Shutdown,
    title: String,
}

impl App {
    /// `display` is the name of the OpenGL renderer. Cancelling `interrupt` closes the window.
    pub fn new(
        ctx: &Context,
        folders: Folders,
        display: Option<String>,
        interrupt: Arc<Control>,
    ) -> Result<Self> {
        theme::install(ctx);
        ctx.options_mut(|options| {
            // These keys zoom the picture, and quitting may have to ask first.
            options.zoom_with_keyboard = false;
            options.quit_shortcuts.clear();
        });
        let mut notices = Notices::default();
        let settings = SettingsStore::load(&folders, &mut notices);
        ctx.set_theme(settings.current.theme);
        let storage = Storage::start(ctx, folders);
        Ok(Self {
            ctx: ctx.clone(),
            requests: Requests::default(),
            notices,
            settings,
            devices: Devices::discover(ctx, display),
            pictures: Pictures::default(),
            preview: LivePreview::start(ctx)?,
            probe: PixelProbe::default(),
            presets: Presets::load(&storage),
            recipe_saver: RecipeSaver::default(),
            opener: Opener::new(ctx),
            drop_overlay: DropOverlay::default(),
            exports: ExportQueue::default(),
            batch: BatchDialog::new(ctx),
            engine: EnginePanel::default(),
            help: HelpDialog::default(),
            prompt: FilePrompt::default(),
            file_manager: FileManager::default(),
            shutdown: Shutdown::new(interrupt),
            title: NAME.into(),
            storage,
        })
    }

    /// Takes in what the other threads have finished. It also runs while the window is hidden.
    pub fn poll(&mut self) {
        self.poll_opener();
        self.pictures.poll(&self.ctx, &self.storage, &mut self.settings.current, &mut self.notices);
        self.settings.poll(&mut self.notices);
        self.presets.poll(&mut self.notices);
        self.recipe_saver.poll(&mut self.notices);
        self.drop_overlay.poll(&mut self.notices);
        self.file_manager.poll(&mut self.notices);
        self.preview.poll(&mut self.notices);
        self.devices.poll(&self.ctx, self.settings.current.device.as_deref());
        if let Some(picture) = &self.pictures.current {
            self.engine.poll(
                &self.ctx,
                &picture.editor,
                &picture.export,
                &self.devices,
                self.settings.scratch(),
            );
        }
        self.poll_jobs();
        self.poll_shutdown();
        if let Some(left) = self.notices.expire(Instant::now()) {
            self.ctx.request_repaint_after(left);
        }
        self.update_title();
    }

    fn poll_opener(&mut self) {
        loop {
            let current = self.pictures.editor().map(Editor::path);
            match self.opener.poll(current, self.settings.scratch(), &self.storage, &mut self.notices) {
                None => return,
                Some(OpenEvent::Picture(opened)) => {
                    self.pictures.open(*opened, &self.storage, &mut self.notices)
                }
                Some(OpenEvent::Steps(steps)) => self.pictures.apply(steps, &mut self.notices),
                Some(OpenEvent::Batch(request)) => self.open_batch(request),
            }
        }
    }

    fn poll_jobs(&mut self) {
        let scratch = self.settings.scratch();
        let export_event = self.exports.poll(&self.ctx, &self.devices, scratch, &mut self.notices);
        let is_quitting = self.shutdown.is_quitting();
        let has_batch_failed =
            self.batch.poll(&self.ctx, &self.devices, scratch, is_quitting, &mut self.notices);
        if is_quitting && (has_batch_failed || export_event.is_some()) {
            self.shutdown.call_off();
        }
        if export_event == Some(ExportEvent::NameTaken) {
            self.make_room_for_dialog();
            if let Some(picture) = &mut self.pictures.current {
                picture.export.ask_about_name();
            }
        }
    }

    fn poll_shutdown(&mut self) {
        if is_close_requested(&self.ctx) {
            self.pictures.save_all_steps(&self.storage);
        }
        self.shutdown.poll(&self.ctx, self.active_jobs(), &self.pictures.autosave);
        if self.shutdown.is_asking() {
            self.close_feature_dialogs();
        }
    }

    fn update_title(&mut self) {
        let title = match self.pictures.editor() {
            Some(editor) => format!("{} — {NAME}", file_name(editor.path())),
            None => NAME.into(),
        };
        if title != self.title {
            self.title.clone_from(&title);
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    pub(super) fn open_batch(&mut self, request: BatchRequest) {
        self.make_room_for_dialog();
        let editor = self.pictures.current.as_mut().map(|picture| &*picture.editor_without_tool());
        self.batch.open(&self.ctx, request, editor, self.settings.scratch(), &mut self.notices);
    }

    pub(super) fn stop_work(&mut self) {
        self.exports.cancel_all();
        self.batch.cancel();
    }

    pub(super) fn active_jobs(&self) -> ActiveJobs {
        ActiveJobs { export: self.exports.is_busy(), batch: self.batch.is_running() }
    }

    pub(super) fn availability(&self) -> Availability {
        Availability::new(self.pictures.editor(), self.opener.sample_progress().is_some())
    }

    /// Whether a dialog has the keyboard, even if it has yet to be drawn.
    pub(super) fn has_dialog(&self) -> bool {
        self.pictures.current.as_ref().is_some_and(OpenPicture::has_dialog)
            || self.presets.is_dialog_open()
            || self.help.is_open()
            || self.shutdown.is_asking()
            || self.prompt.is_open()
    }

    /// One dialog is open at a time, and the newest wins.
    fn make_room_for_dialog(&mut self) {
        self.close_feature_dialogs();
        if self.shutdown.is_asking() {
            self.shutdown.call_off();
        }
    }

    fn close_feature_dialogs(&mut self) {
        if let Some(picture) = &mut self.pictures.current {
            picture.close_dialogs();
        }
        self.presets.close_dialog();
        self.help.close();
    }
}

/// Whatever ends the window, nothing is left half written: the storage, the exports and the batch
/// wait for their threads as they are dropped in turn.
impl Drop for App {
    fn drop(&mut self) {
        self.stop_work();
        self.pictures.save_all_steps(&self.storage);
    }
}
