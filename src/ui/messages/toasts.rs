//! Messages, stacked in a corner of the canvas.

use egui::{Align2, Area, Context, Id, Label, Margin, Order, Rect, Role, Ui, vec2};

use super::notices::{Notice, Severity};
use crate::ui::app::state::Session;
use crate::ui::kit::theme::{self, palette, space};
use crate::ui::kit::{Button, icon, icon_button, icons, note, strong};

const TEXT_WIDTH: f32 = 290.0;

enum Reply {
    Dismiss,
    ShowFolder,
}

pub(crate) fn show(ctx: &Context, session: &mut Session, canvas: Rect) {
    if session.notices.0.is_empty() {
        return;
    }
    let area =
        Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::LEFT_TOP).role(Role::Alert);
    let replies = area.fixed_pos(canvas.left_top() + vec2(space::M, space::M)).show(ctx, |ui| {
        let notices = session.notices.0.iter().enumerate();
        notices.filter_map(|(index, notice)| Some((index, toast(ui, notice)?))).collect::<Vec<_>>()
    });
    if let Some((index, reply)) = replies.inner.into_iter().next()
        && let (Some(folder), Reply::ShowFolder) = (session.notices.0.remove(index).folder, reply)
    {
        session.show_folder(folder);
    }
}

fn toast(ui: &mut Ui, notice: &Notice) -> Option<Reply> {
    let palette = palette(ui);
    let (symbol, colour) = match notice.severity {
        Severity::Done => (icons::DONE, palette.good),
        Severity::Info => (icons::INFO, palette.weak),
        Severity::Warning => (icons::WARNING, palette.accent_text),
        Severity::Error => (icons::ERROR, palette.bad),
    };
    let mut reply = None;
    theme::floating(ui).inner_margin(Margin::same(space::M as i8)).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_top(|ui| {
            icon(ui, symbol, 18.0, colour);
            ui.vertical(|ui| {
                ui.set_width(TEXT_WIDTH);
                ui.spacing_mut().item_spacing.y = space::XS;
                ui.add_space(1.0);
                ui.add(Label::new(strong(&notice.title)).wrap());
                if !notice.detail.is_empty() {
                    note(ui, &notice.detail, palette.weak);
                }
                if notice.folder.is_some() {
                    ui.horizontal(|ui| {
                        ui.add_space(-6.0);
                        reply =
                            ui.add(Button::new("Show folder").link()).clicked().then_some(Reply::ShowFolder);
                    });
                }
            });
            if ui.add(icon_button(icons::CLOSE, "Dismiss").icon_size(13.0).min_size(18.0, 18.0)).clicked() {
                reply = Some(Reply::Dismiss);
            }
        });
    });
    reply
}
