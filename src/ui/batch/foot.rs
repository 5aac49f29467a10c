//! How the whole batch stands, and what can be done about it: at the dialog's foot, or over the
//! canvas while the dialog is closed.

use egui::{Align, Align2, Area, Context, Frame, Id, Label, Layout, Margin, Rect, Ui, UiBuilder, vec2};

use super::work::Work;
use crate::base::text::{duration, grouped};
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Button, dialog, progress_bar, right_aligned, row, weak};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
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

impl Action {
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

/// The primary one first.
pub(super) fn actions(work: &Work, watches: bool) -> Vec<Action> {
    use Action::*;
    let Some(control) = work.control() else {
        let mut actions = match work.totals {
            _ if !work.has_run => vec![Start, Close],
            totals if totals.planned > 0 || watches => vec![Continue, Close],
            totals if totals.failed > 0 => vec![Retry, Close],
            _ => vec![Close],
        };
        actions.extend((work.totals.done + work.totals.unchanged > 0).then_some(ShowFolder));
        return actions;
    };
    vec![if control.is_paused() { Resume } else { Pause }, if watches { StopWatching } else { Cancel }]
}

pub(super) fn show(ui: &mut Ui, work: &Work, watches: bool) -> Option<Action> {
    dialog::foot(ui, |ui| {
        let mut clicked = None;
        for (index, action) in actions(work, watches).into_iter().enumerate() {
            let button = Button::new(action.label()).large();
            let is_enabled = action != Action::Start || work.can_start();
            if ui.add_enabled(is_enabled, if index == 0 { button.primary() } else { button }).clicked() {
                clicked = Some(action);
            }
        }
        let room = ui.available_rect_before_wrap();
        let room = room.with_max_x(room.right() - space::XL).shrink2(vec2(0.0, space::M));
        standing(
            &mut ui.new_child(UiBuilder::new().max_rect(room).layout(Layout::top_down(Align::Min))),
            work,
        );
        clicked
    })
}

fn standing(ui: &mut Ui, work: &Work) {
    let has_bar = work.is_running() || work.has_run;
    ui.spacing_mut().item_spacing.y = space::S;
    row(ui, if has_bar { 20.0 } else { ui.available_height() }, |ui| {
        ui.add(Label::new(summary(work)).truncate());
        if let Some(batch) = work.batch.as_ref().filter(|_| work.totals.planned > 0 && !work.has_run) {
            let colour = if batch.lacks_space() { palette(ui).bad } else { palette(ui).weak };
            let text = weak(format!("Needs {}", batch.space())).color(colour);
            right_aligned(ui, |ui| ui.add(Label::new(text).truncate()));
        }
    });
    if has_bar {
        progress_bar(ui, "Batch progress", work.totals.progress(), ui.available_width());
    }
}

fn summary(work: &Work) -> String {
    let totals = &work.totals;
    let mut parts = totals.phrases();
    match work.control() {
        Some(control) if control.is_cancelled() => return "Stopping…".into(),
        Some(control) if work.is_waiting() && !control.is_paused() => parts.insert(0, "Watching".into()),
        Some(control) => {
            parts = vec![format!(
                "{} of {}",
                grouped(totals.settled()),
                grouped(totals.settled() + totals.planned)
            )];
            parts.extend((totals.failed > 0).then(|| format!("{} failed", grouped(totals.failed))));
            let left = totals.seconds_left(work.seconds).map(|left| format!("about {} left", duration(left)));
            parts.extend(if control.is_paused() { Some("paused".into()) } else { left });
        }
        None if work.has_run && totals.planned > 0 => parts.insert(0, "Stopped".into()),
        None if work.has_run => parts.insert(0, format!("Finished in {}", duration(work.seconds.max(0.1)))),
        None => parts = totals.forecast(),
    }
    parts.join("  ·  ")
}

/// Returns whether the user asks for the dialog.
pub(super) fn reminder(ctx: &Context, work: &Work, canvas: Rect) -> bool {
    let area = Area::new(Id::unique("batch reminder"))
        .pivot(Align2::LEFT_TOP)
        .fixed_pos(canvas.min + vec2(space::L, space::L));
    let frame =
        Frame::window(&ctx.global_style()).inner_margin(Margin::symmetric(space::M as i8, space::XS as i8));
    let contents = |ui: &mut Ui| {
        let clicked = ui.add(Button::new("Show batch").link()).clicked();
        progress_bar(ui, "Batch progress", work.totals.progress(), 96.0);
        ui.add(Label::new(weak(summary(work))).extend());
        clicked
    };
    area.show(ctx, |ui| frame.show(ui, |ui| ui.horizontal(contents).inner).inner).inner
}
