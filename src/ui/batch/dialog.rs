//! The batch dialog. A batch goes on while the dialog is closed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Context, Rect, Ui, UiBuilder, vec2};

use super::footer::{self, BatchAction};
use super::form::{BatchForm, PathField};
use super::list::FileList;
use super::runner::{self, BatchRunner};
use super::sidebar;
use crate::storage::folders::Folders;
use crate::ui::devices::state::Devices;
use crate::ui::editor::state::Editor;
use crate::ui::export::presets::ExportPresets;
use crate::ui::kit::theme::palette;
use crate::ui::kit::{Dialog, FilePrompt, dialog};
use crate::ui::messages::notices::{Notices, Severity};
use crate::ui::request::{AppRequest, BatchRequest, Requests};
use crate::ui::storage::export_style::ExportStyle;
use crate::ui::storage::settings_store::SettingsStore;

const WIDTH: f32 = 1100.0;
const BODY_HEIGHT: f32 = 612.0;
const SIDEBAR_WIDTH: f32 = 340.0;
/// How often progress is redrawn.
const TICK: Duration = Duration::from_millis(150);

pub(crate) struct BatchDialog {
    is_open: bool,
    /// The batch ended while the dialog was closed, so the next opening shows how it went.
    has_unseen_outcome: bool,
    /// The folder of the picture that was open when the form was last prepared.
    picture_folder: Option<PathBuf>,
    form: BatchForm,
    /// The remembered style that the form last started from.
    remembered: Option<ExportStyle>,
    runner: BatchRunner,
    list: FileList,
    prompt: FilePrompt<PathField>,
}

impl BatchDialog {
    pub fn new(ctx: &Context, folders: &Folders) -> Self {
        let mut form = BatchForm::default();
        form.folders = Some(folders.clone());
        Self {
            is_open: false,
            has_unseen_outcome: false,
            picture_folder: None,
            remembered: None,
            form,
            runner: BatchRunner::default(),
            list: FileList::new(ctx, folders),
            prompt: FilePrompt::default(),
        }
    }

    pub fn is_running(&self) -> bool {
        self.runner.is_running()
    }

    pub fn cancel(&self) {
        self.runner.cancel();
    }

    pub fn open(
        &mut self,
        ctx: &Context,
        request: BatchRequest,
        editor: Option<&Editor>,
        settings: &SettingsStore,
        notices: &mut Notices,
    ) {
        let scratch = settings.scratch();
        let has_sources = !request.sources.is_empty();
        self.is_open = true;
        if self.runner.is_running() {
            if has_sources {
                notices.tell(Severity::Info, "A batch is running", "drop these again when it has ended");
            }
            return;
        }
        let picture_folder = editor.and_then(|editor| editor.path().parent()).map(Path::to_owned);
        let has_moved_on = picture_folder.is_some() && picture_folder != self.picture_folder;
        if has_sources || has_moved_on || !self.has_unseen_outcome {
            self.picture_folder = picture_folder;
            self.form.prepare(request, editor);
            if self.remembered.as_ref() != Some(&settings.current.export) {
                // One picture's folder is no place for another roll.
                self.form.style = ExportStyle {
                    folder: None,
                    ..self.remembered.insert(settings.current.export.clone()).clone()
                };
            }
            self.list.reset(scratch.to_owned());
            self.runner.scratch = scratch.to_owned();
            self.runner.plan(ctx, &self.form, Duration::ZERO);
        }
        self.has_unseen_outcome = false;
    }

    /// Returns whether the batch has just ended with a failure that the user has yet to see.
    pub fn poll(
        &mut self,
        ctx: &Context,
        devices: &Devices,
        scratch: &Path,
        is_quitting: bool,
        notices: &mut Notices,
    ) -> bool {
        let has_ended = self.runner.poll(ctx, devices, scratch);
        // A watch has no end of its own to wait for.
        if is_quitting && self.runner.is_waiting() {
            self.runner.cancel();
        }
        if self.runner.is_running() {
            ctx.request_repaint_after(TICK);
        }
        if !has_ended || (self.is_open && !is_quitting) {
            return false;
        }
        self.has_unseen_outcome = !self.is_open;
        self.announce(notices)
    }

    /// Tells of a batch that ended out of sight, and returns whether it failed.
    fn announce(&self, notices: &mut Notices) -> bool {
        if let Some(error) = &self.runner.problem {
            notices.failed("run the batch into", error);
            return true;
        }
        let Some(batch) = &self.runner.batch else { return false };
        let totals = batch.totals();
        let severity = if totals.failed > 0 { Severity::Warning } else { Severity::Done };
        let title = if totals.planned > 0 { "Batch stopped" } else { "Batch finished" };
        let notice = notices.tell(severity, title, &totals.phrases().join(", "));
        notice.folder = Some(batch.options.folder.clone());
        totals.failed > 0 && totals.planned == 0
    }

    /// `canvas` is where a hidden batch shows its progress.
    pub fn show(
        &mut self,
        ctx: &Context,
        presets: &[PathBuf],
        (exports, remembered): (&mut ExportPresets, &mut ExportStyle),
        canvas: Rect,
        requests: &mut Requests,
    ) {
        if !self.is_open {
            self.list.rest();
            self.is_open = self.runner.is_running() && footer::reminder(ctx, &self.runner, canvas);
            return;
        }
        let before = self.form.clone();
        let mut field = None;
        let mut action = None;
        let is_naming = exports.is_naming();
        let mut answer = Dialog::new("Batch", WIDTH).show(ctx, |ui| {
            field = self.body(ui, presets, exports);
            action = footer::show(ui, &self.runner, self.form.watch);
        });
        (answer.entered, answer.dismissed) = (answer.entered && !is_naming, answer.dismissed && !is_naming);
        if let Some(field) = field {
            self.prompt.ask(ctx, self.form.query(field), field);
        }
        if let Some((field, paths)) = self.prompt.show(ctx)
            && let Some(path) = paths.into_iter().next()
        {
            self.form.set_path(field, path);
        }
        if self.form != before && !self.runner.is_running() {
            self.runner.plan(ctx, &self.form, runner::TYPING);
        }
        if answer.entered && !self.runner.is_running() {
            action = action.or(Some(footer::actions(&self.runner, self.form.watch)[0]));
        }
        if let Some(action) = action.or(answer.dismissed.then_some(BatchAction::Close)) {
            if matches!(action, BatchAction::Start) && self.form.style.delivery(None).is_ok() {
                remembered.clone_from(&self.form.style);
            }
            self.perform(ctx, action, requests);
            ctx.request_repaint();
        }
    }

    fn perform(&mut self, ctx: &Context, action: BatchAction, requests: &mut Requests) {
        match action {
            BatchAction::Start => self.runner.start_as_shown(),
            BatchAction::Retry | BatchAction::Continue => {
                self.runner.plan(ctx, &self.form, Duration::ZERO);
                self.runner.start_when_planned();
            }
            BatchAction::Pause => self.runner.set_paused(true),
            BatchAction::Resume => self.runner.set_paused(false),
            BatchAction::Cancel | BatchAction::StopWatching => self.runner.cancel(),
            BatchAction::ShowFolder => {
                if let Some(batch) = &self.runner.batch {
                    requests.push(AppRequest::ShowFolder(batch.options.folder.clone()));
                }
            }
            BatchAction::Close => {
                self.is_open = false;
                self.runner.stop_planning();
            }
        }
    }

    fn body(&mut self, ui: &mut Ui, presets: &[PathBuf], exports: &mut ExportPresets) -> Option<PathField> {
        let (_, whole) =
            ui.allocate_space(vec2(ui.available_width(), BODY_HEIGHT.min(dialog::max_body_height(ui))));
        let (left, right) =
            whole.split_left_right_at_x(whole.left() + SIDEBAR_WIDTH.min(whole.width() / 3.0));
        ui.painter().vline(left.right(), whole.y_range(), (1.0, palette(ui).line));
        let mut part = |rect, name| ui.new_child(UiBuilder::new().max_rect(rect).id_salt(name));
        let field =
            sidebar::show(&mut part(left, "settings"), &mut self.form, &self.runner, presets, exports);
        self.list.show(&mut part(right, "files"), &self.runner);
        field
    }
}
