//! The batch dialog. A batch goes on while the dialog is closed.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Rect, Ui, UiBuilder, vec2};

use super::footer::{self, BatchAction};
use super::form::{BatchForm, PathField};
use super::list::FileList;
use super::runner::{self, BatchRunner};
use super::sidebar;
use crate::ui::app::state::{BatchRequest, Session};
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::palette;
use crate::ui::kit::{Chooser, Dialog, dialog};
use crate::ui::messages::notices::Severity;

const WIDTH: f32 = 1100.0;
const BODY_HEIGHT: f32 = 612.0;
const SIDEBAR_WIDTH: f32 = 340.0;
/// How often progress is redrawn.
const TICK: Duration = Duration::from_millis(150);

pub(crate) struct BatchDialog {
    is_open: bool,
    form: BatchForm,
    runner: BatchRunner,
    list: FileList,
    chooser: (Option<Chooser>, PathField),
}

impl BatchDialog {
    pub fn new(ctx: &Context) -> Self {
        let (form, runner, chooser) = (BatchForm::default(), BatchRunner::default(), (None, PathField::From));
        Self { is_open: false, form, runner, list: FileList::new(ctx), chooser }
    }

    /// Before a frame, and while the window is hidden.
    pub fn poll(&mut self, session: &mut Session) {
        if let Some(request) = session.batch_request.take() {
            self.open(request, session);
        }
        if self.runner.poll(session) && (!self.is_open || session.is_quitting) {
            self.announce(session);
        }
        if session.batch.is_some() {
            session.ctx.request_repaint_after(TICK);
        }
    }

    fn open(&mut self, request: BatchRequest, session: &mut Session) {
        let is_bare = request.sources.is_empty();
        (self.is_open, session.modal) = (true, None);
        if self.runner.is_running() {
            if !is_bare {
                session.notices.tell(
                    Severity::Info,
                    "A batch is running",
                    "drop these again when it has ended",
                );
            }
        } else if !(is_bare && std::mem::take(&mut self.runner.is_unseen)) {
            session.editor.iter_mut().for_each(Editor::put_tool_away);
            self.form.prepare(request, session.editor.as_ref());
            self.list.reset(session.scratch());
            self.runner.plan(&session.ctx, &self.form, Duration::ZERO);
        }
    }

    /// Tells of a batch that ended out of sight, and keeps its outcome for the next opening.
    fn announce(&mut self, session: &mut Session) {
        self.runner.is_unseen = !self.is_open;
        if let Some(error) = &self.runner.problem {
            session.notices.failed("run the batch into", error);
            session.is_quitting = false;
        } else if let Some(batch) = &self.runner.batch {
            let totals = batch.totals();
            let severity = if totals.failed > 0 { Severity::Warning } else { Severity::Done };
            let title = if totals.planned > 0 { "Batch stopped" } else { "Batch finished" };
            session.notices.tell(severity, title, &totals.phrases().join(", ")).folder =
                Some(batch.options.folder.clone());
            // A failure must not go unseen because the window was to close.
            session.is_quitting &= totals.failed == 0 || totals.planned > 0;
        }
    }

    /// `canvas` is where a hidden batch shows its progress.
    pub fn show(&mut self, ctx: &Context, session: &mut Session, canvas: Rect) {
        if !self.is_open {
            self.list.rest();
            self.is_open = self.runner.is_running() && footer::reminder(ctx, &self.runner, canvas);
            return;
        }
        let (before, mut field, mut action) = (self.form.clone(), None, None);
        let answer = Dialog::new("Batch", WIDTH).show(ctx, |ui| {
            field = self.body(ui, &session.presets);
            action = footer::show(ui, &self.runner, self.form.watch);
        });
        if let Some(field) = field {
            self.chooser = (Some(Chooser::new(ctx, self.form.query(field))), field);
        }
        if let Some(path) = Chooser::chosen(&mut self.chooser.0, ctx) {
            self.form.finish(self.chooser.1, path);
        }
        if self.form != before && !self.runner.is_running() {
            self.runner.plan(ctx, &self.form, runner::TYPING);
        }
        let entered = (answer.entered && !self.runner.is_running())
            .then(|| footer::actions(&self.runner, self.form.watch)[0]);
        match action.or(entered).or(answer.dismissed.then_some(BatchAction::Close)) {
            Some(BatchAction::Start) => self.runner.start_when_planned(),
            Some(BatchAction::Retry | BatchAction::Continue) => {
                self.runner.plan(ctx, &self.form, Duration::ZERO);
                self.runner.start_when_planned();
            }
            Some(action @ (BatchAction::Pause | BatchAction::Resume)) => {
                self.runner.set_paused(action == BatchAction::Pause)
            }
            Some(BatchAction::Cancel | BatchAction::StopWatching) => self.runner.cancel(),
            Some(BatchAction::ShowFolder) => {
                self.runner.batch.iter().for_each(|batch| session.show_folder(batch.options.folder.clone()))
            }
            Some(BatchAction::Close) => {
                self.is_open = false;
                self.runner.stop_planning();
            }
            None => return,
        }
        ctx.request_repaint();
    }

    fn body(&mut self, ui: &mut Ui, presets: &[PathBuf]) -> Option<PathField> {
        let (_, whole) =
            ui.allocate_space(vec2(ui.available_width(), BODY_HEIGHT.min(dialog::max_body_height(ui))));
        let (left, right) =
            whole.split_left_right_at_x(whole.left() + SIDEBAR_WIDTH.min(whole.width() / 3.0));
        ui.painter().vline(left.right(), whole.y_range(), (1.0, palette(ui).line));
        let mut part = |rect, name| ui.new_child(UiBuilder::new().max_rect(rect).id_salt(name));
        let field = sidebar::show(&mut part(left, "settings"), &mut self.form, &self.runner, presets);
        self.list.show(&mut part(right, "files"), &self.runner);
        field
    }
}
