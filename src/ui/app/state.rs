//! The features that make up the window, and what they all depend on.

use std::sync::Arc;

use egui::Context;

use super::pictures::{OpenPicture, Pictures};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::storage::folders::Folders;
use crate::ui::batch::dialog::BatchDialog;
use crate::ui::canvas::live_preview::LivePreview;
use crate::ui::canvas::probe::PixelProbe;
use crate::ui::command::Availability;
use crate::ui::devices::state::{Devices, Display};
use crate::ui::diagnostics::panel::EnginePanel;
use crate::ui::export::presets::ExportPresets;
use crate::ui::export::queue::ExportQueue;
use crate::ui::kit::{FilePrompt, theme};
use crate::ui::messages::notices::Notices;
use crate::ui::monitor::Monitor;
use crate::ui::open::drop_overlay::DropOverlay;
use crate::ui::open::opener::Opener;
use crate::ui::request::{BatchRequest, PathPurpose, Requests};
use crate::ui::shell::file_manager::FileManager;
use crate::ui::shell::help::HelpDialog;
use crate::ui::shell::shutdown::{ActiveJobs, Shutdown};
use crate::ui::shoot::group::GroupEdits;
use crate::ui::shoot::paste::PasteDialog;
use crate::ui::shoot::strip::Filmstrip;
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
    pub monitor: Monitor,

    pub pictures: Pictures,
    pub preview: LivePreview,
    pub probe: PixelProbe,
    pub strip: Filmstrip,
    pub groups: GroupEdits,
    pub paste: Option<PasteDialog>,
    /// It opens once every edit is on the disk.
    pub waiting_batch: Option<BatchRequest>,
    pub export_presets: ExportPresets,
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
    pub(super) title: String,
}

impl App {
    /// Cancelling `interrupt` closes the window.
    pub fn new(
        ctx: &Context,
        folders: Folders,
        display: Option<Display>,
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
            monitor: Monitor::default(),
            pictures: Pictures::default(),
            preview: LivePreview::start(ctx)?,
            probe: PixelProbe::default(),
            strip: Filmstrip::new(ctx, &storage.folders),
            groups: GroupEdits::default(),
            paste: None,
            waiting_batch: None,
            export_presets: ExportPresets::load(&storage),
            presets: Presets::load(&storage),
            recipe_saver: RecipeSaver::default(),
            opener: Opener::new(ctx),
            drop_overlay: DropOverlay::default(),
            exports: ExportQueue::default(),
            batch: BatchDialog::new(ctx, &storage.folders),
            engine: EnginePanel::default(),
            help: HelpDialog::default(),
            prompt: FilePrompt::default(),
            file_manager: FileManager::default(),
            shutdown: Shutdown::new(interrupt),
            title: NAME.into(),
            storage,
        })
    }

    pub(super) fn open_batch(&mut self, request: BatchRequest) {
        self.make_room_for_dialog();
        let editor = self.pictures.current.as_mut().map(|picture| &*picture.editor_without_tool());
        self.batch.open(&self.ctx, request, editor, &self.settings, &mut self.notices);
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
            || self.paste.is_some()
            || self.waiting_batch.is_some()
            || self.help.is_open()
            || self.shutdown.is_asking()
            || self.prompt.is_open()
    }

    /// One dialog is open at a time, and the newest wins.
    pub(super) fn make_room_for_dialog(&mut self) {
        self.close_feature_dialogs();
        if self.shutdown.is_asking() {
            self.shutdown.call_off();
        }
    }

    pub(super) fn close_feature_dialogs(&mut self) {
        if let Some(picture) = &mut self.pictures.current {
            picture.close_dialogs();
        }
        self.presets.close_dialog();
        self.paste = None;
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
