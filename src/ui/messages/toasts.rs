//! Messages, stacked in a corner.

use std::path::PathBuf;

use egui::{Align2, Area, Context, Id, Label, Margin, Order, Rect, Role, Ui};

use super::notices::{Notice, Notices, Severity};
use crate::ui::kit::theme::{self, palette, space};
use crate::ui::kit::{Button, icon, icon_button, icons, note, strong};

const TEXT_WIDTH: f32 = 290.0;
/// What a message takes beside its text.
const FRAME_WIDTH: f32 = 78.0;

/// Where messages go.
#[derive(Clone, Copy)]
pub(crate) enum Corner {
    /// At the top left of this canvas.
    OfCanvas(Rect),
    /// At the foot of this side panel, clear of the handles of a tool.
    OfPanel(Rect),
}

enum Reply {
    Dismiss,
    ShowFolder,
}

/// Returns a folder that the user has asked to see.
pub(crate) fn show(ctx: &Context, notices: &mut Notices, corner: Corner) -> Option<PathBuf> {
    if notices.all().is_empty() {
        return None;
    }
    let (pivot, room) = match corner {
        Corner::OfCanvas(canvas) => (Align2::LEFT_TOP, canvas.shrink(space::M)),
        Corner::OfPanel(panel) => (Align2::LEFT_BOTTOM, panel.shrink(space::M)),
    };
    let area = Area::new(Id::unique("notices")).order(Order::Middle).pivot(pivot).role(Role::Alert);
    let mut answered = None;
    area.fixed_pos(pivot.pos_in_rect(&room)).show(ctx, |ui| {
        for (index, notice) in notices.all().iter().enumerate() {
            if let Some(reply) = toast(ui, notice, TEXT_WIDTH.min(room.width() - FRAME_WIDTH)) {
                answered = Some((index, reply));
            }
        }
    });
    let (index, reply) = answered?;
    let notice = notices.dismiss(index);
    match reply {
        Reply::ShowFolder => notice.folder,
        Reply::Dismiss => None,
    }
}

fn toast(ui: &mut Ui, notice: &Notice, text_width: f32) -> Option<Reply> {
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
                ui.set_width(text_width);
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
