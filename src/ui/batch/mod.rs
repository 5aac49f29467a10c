//! The batch dialog. A batch goes on while the dialog is closed.

mod form;
mod thumbnails;
mod work;

mod foot;
mod list;
mod sidebar;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Rect, Ui, UiBuilder, vec2};

use self::foot::Action;
use self::form::{Errand, Form};
use self::list::List;
use self::work::Work;
use super::kit::theme::palette;
use super::kit::{Chooser, Dialog, dialog};
use super::state::{BatchRequest, Editor, Session, Tone};

const WIDTH: f32 = 1100.0;
const BODY_HEIGHT: f32 = 612.0;
const SIDEBAR_WIDTH: f32 = 340.0;
/// How often progress is redrawn.
const TICK: Duration = Duration::from_millis(150);

pub(super) struct BatchDialog {
    is_open: bool,
    form: Form,
    work: Work,
    list: List,
    chooser: (Option<Chooser>, Errand),
}

impl BatchDialog {
    pub fn new(ctx: &Context) -> Self {
        let (form, work, chooser) = (Form::default(), Work::default(), (None, Errand::From));
        Self { is_open: false, form, work, list: List::new(ctx), chooser }
    }

    /// Before a frame, and while the window is hidden.
    pub fn poll(&mut self, session: &mut Session) {
        if let Some(request) = session.batch_request.take() {
            self.open(request, session);
        }
        if self.work.poll(session) && (!self.is_open || session.is_quitting) {
            self.announce(session);
        }
        if session.batch.is_some() {
            session.ctx.request_repaint_after(TICK);
        }
    }

    fn open(&mut self, request: BatchRequest, session: &mut Session) {
        let is_bare = request.sources.is_empty();
        (self.is_open, session.modal) = (true, None);
        if self.work.is_running() {
            if !is_bare {
                session.notices.tell(Tone::Info, "A batch is running", "drop these again when it has ended");
            }
        } else if !(is_bare && std::mem::take(&mut self.work.is_unseen)) {
            session.editor.iter_mut().for_each(Editor::put_tool_away);
            self.form.prepare(request, session.editor.as_ref());
            self.list.reset(session.scratch());
            self.work.plan(&session.ctx, &self.form, Duration::ZERO);
        }
    }

    /// Tells of a batch that ended out of sight, and keeps its outcome for the next opening.
    fn announce(&mut self, session: &mut Session) {
        self.work.is_unseen = !self.is_open;
        if let Some(error) = &self.work.problem {
            session.notices.failed("run the batch into", error);
            session.is_quitting = false;
        } else if let Some(batch) = &self.work.batch {
            let totals = batch.totals();
            let tone = if totals.failed > 0 { Tone::Warning } else { Tone::Done };
            let title = if totals.planned > 0 { "Batch stopped" } else { "Batch finished" };
            session.notices.tell(tone, title, &totals.phrases().join(", ")).folder =
                Some(batch.options.folder.clone());
            // A failure must not go unseen because the window was to close.
            session.is_quitting &= totals.failed == 0 || totals.planned > 0;
        }
    }

    /// `canvas` is where a hidden batch shows its progress.
    pub fn show(&mut self, ctx: &Context, session: &mut Session, canvas: Rect) {
        if !self.is_open {
            self.list.rest();
            self.is_open = self.work.is_running() && foot::reminder(ctx, &self.work, canvas);
            return;
        }
        let (before, mut errand, mut action) = (self.form.clone(), None, None);
        let answer = Dialog::new("Batch", WIDTH).show(ctx, |ui| {
            errand = self.body(ui, &session.presets);
            action = foot::show(ui, &self.work, self.form.watch);
        });
        if let Some(errand) = errand {
            self.chooser = (Some(Chooser::new(ctx, self.form.wanted(errand))), errand);
        }
        if let Some(path) = Chooser::chosen(&mut self.chooser.0, ctx) {
            self.form.finish(self.chooser.1, path);
        }
        if self.form != before && !self.work.is_running() {
            self.work.plan(ctx, &self.form, work::TYPING);
        }
        let entered = (answer.entered && !self.work.is_running())
            .then(|| foot::actions(&self.work, self.form.watch)[0]);
        match action.or(entered).or(answer.dismissed.then_some(Action::Close)) {
            Some(Action::Start) => self.work.start_when_planned(),
            Some(Action::Retry | Action::Continue) => {
                self.work.plan(ctx, &self.form, Duration::ZERO);
                self.work.start_when_planned();
            }
            Some(action @ (Action::Pause | Action::Resume)) => self.work.set_paused(action == Action::Pause),
            Some(Action::Cancel | Action::StopWatching) => self.work.cancel(),
            Some(Action::ShowFolder) => {
                self.work.batch.iter().for_each(|batch| session.show_folder(batch.options.folder.clone()))
            }
            Some(Action::Close) => {
                self.is_open = false;
                self.work.stop_planning();
            }
            None => return,
        }
        ctx.request_repaint();
    }

    fn body(&mut self, ui: &mut Ui, presets: &[PathBuf]) -> Option<Errand> {
        let (_, whole) =
            ui.allocate_space(vec2(ui.available_width(), BODY_HEIGHT.min(dialog::max_body_height(ui))));
        let (left, right) =
            whole.split_left_right_at_x(whole.left() + SIDEBAR_WIDTH.min(whole.width() / 3.0));
        ui.painter().vline(left.right(), whole.y_range(), (1.0, palette(ui).line));
        let mut part = |rect, name| ui.new_child(UiBuilder::new().max_rect(rect).id_salt(name));
        let errand = sidebar::show(&mut part(left, "settings"), &mut self.form, &self.work, presets);
        self.list.show(&mut part(right, "files"), &self.work);
        errand
    }
}
