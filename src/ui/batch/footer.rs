//! How the whole batch stands, and what can be done about it: at the dialog's foot, or over the
//! canvas while the dialog is closed.

use egui::{Align, Align2, Area, Context, Frame, Id, Label, Layout, Margin, Rect, Ui, UiBuilder, vec2};

use super::runner::BatchRunner;
use crate::base::text::{duration, grouped};
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Button, dialog, progress_bar, right_aligned, row, weak};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BatchAction {
    Start,
    Pause,
    Resume,
    Cancel,
    StopWatching,
    Retry,
    Continue,
    ShowFolder,
    Close,
}

impl BatchAction {
    fn label(self) -> &'static str {
        match self {
            Self::Start => "Start",
            Self::Pause => "Pause",
            Self::Resume => "Resume",
            Self::Cancel => "Cancel",
            Self::StopWatching => "Stop watching",
            Self::Retry => "Retry failed",
            Self::Continue => "Continue",
            Self::ShowFolder => "Show folder",
            Self::Close => "Close",
        }
    }
}

/// What can be done now, the primary action first.
pub(super) fn actions(runner: &BatchRunner, watches: bool) -> Vec<BatchAction> {
    use BatchAction::*;
    let Some(control) = runner.control() else {
        let mut actions = match runner.totals {
            _ if !runner.has_run => vec![Start, Close],
            totals if totals.planned > 0 || watches => vec![Continue, Close],
            totals if totals.failed > 0 => vec![Retry, Close],
            _ => vec![Close],
        };
        actions.extend((runner.totals.done + runner.totals.unchanged > 0).then_some(ShowFolder));
        return actions;
    };
    vec![if control.is_paused() { Resume } else { Pause }, if watches { StopWatching } else { Cancel }]
}

pub(super) fn show(ui: &mut Ui, runner: &BatchRunner, watches: bool) -> Option<BatchAction> {
    dialog::foot(ui, |ui| {
        let mut clicked = None;
        for (index, action) in actions(runner, watches).into_iter().enumerate() {
            let button = Button::new(action.label()).large();
            let is_enabled = action != BatchAction::Start || runner.can_start();
            if ui.add_enabled(is_enabled, if index == 0 { button.primary() } else { button }).clicked() {
                clicked = Some(action);
            }
        }
        let room = ui.available_rect_before_wrap();
        let room = room.with_max_x(room.right() - space::XL).shrink2(vec2(0.0, space::M));
        status_line(
            &mut ui.new_child(UiBuilder::new().max_rect(room).layout(Layout::top_down(Align::Min))),
            runner,
        );
        clicked
    })
}

fn status_line(ui: &mut Ui, runner: &BatchRunner) {
    let has_bar = runner.is_running() || runner.has_run;
    ui.spacing_mut().item_spacing.y = space::S;
    row(ui, if has_bar { 20.0 } else { ui.available_height() }, |ui| {
        ui.add(Label::new(summary(runner)).truncate());
        if let Some(batch) = runner.batch.as_ref().filter(|_| runner.totals.planned > 0 && !runner.has_run) {
            let colour = if batch.lacks_space() { palette(ui).bad } else { palette(ui).weak };
            let text = weak(format!("Needs {}", batch.space())).color(colour);
            right_aligned(ui, |ui| ui.add(Label::new(text).truncate()));
        }
    });
    if has_bar {
        progress_bar(ui, "Batch progress", runner.totals.progress(), ui.available_width());
    }
}

fn summary(runner: &BatchRunner) -> String {
    let totals = &runner.totals;
    let mut parts = totals.phrases();
    match runner.control() {
        Some(control) if control.is_cancelled() => return "Stopping…".into(),
        Some(control) if runner.is_waiting() && !control.is_paused() => parts.insert(0, "Watching".into()),
        Some(control) => {
            parts = vec![format!(
                "{} of {}",
                grouped(totals.settled()),
                grouped(totals.settled() + totals.planned)
            )];
            parts.extend((totals.failed > 0).then(|| format!("{} failed", grouped(totals.failed))));
            let left =
                totals.seconds_left(runner.seconds).map(|left| format!("about {} left", duration(left)));
            parts.extend(if control.is_paused() { Some("paused".into()) } else { left });
        }
        None if runner.has_run && totals.planned > 0 => parts.insert(0, "Stopped".into()),
        None if runner.has_run => {
            parts.insert(0, format!("Finished in {}", duration(runner.seconds.max(0.1))))
        }
        None => parts = totals.forecast(),
    }
    parts.join("  ·  ")
}

/// Returns whether the user asks for the dialog.
pub(super) fn reminder(ctx: &Context, runner: &BatchRunner, canvas: Rect) -> bool {
    let area = Area::new(Id::unique("batch reminder"))
        .pivot(Align2::LEFT_TOP)
        .fixed_pos(canvas.min + vec2(space::L, space::L));
    let frame =
        Frame::window(&ctx.global_style()).inner_margin(Margin::symmetric(space::M as i8, space::XS as i8));
    let contents = |ui: &mut Ui| {
        let clicked = ui.add(Button::new("Show batch").link()).clicked();
        progress_bar(ui, "Batch progress", runner.totals.progress(), 96.0);
        ui.add(Label::new(weak(summary(runner))).extend());
        clicked
    };
    area.show(ctx, |ui| frame.show(ui, |ui| ui.horizontal(contents).inner).inner).inner
}
