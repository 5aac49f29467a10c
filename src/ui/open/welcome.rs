//! The window with no picture in it.

use std::path::PathBuf;

use egui::{Align, Layout, Rect, RichText, Stroke, Ui, UiBuilder, vec2};

use super::opener::Opener;
use crate::base::text::printable;
use crate::system::is_on_wayland;
use crate::ui::command::Command;
use crate::ui::kit::theme::{CONTROL_HEIGHT, font, palette, space};
use crate::ui::kit::{
    Button, PROGRESS_TICK, dashed_outline, file_name, icon, icons, menu, progress_bar, row, weak,
};
use crate::ui::request::{AppRequest, Requests};

const WIDTH: f32 = 560.0;
const TARGET_HEIGHT: f32 = 280.0;
const BUTTON_WIDTH: f32 = 128.0;

pub(crate) fn show(ui: &mut Ui, recent: &[PathBuf], opener: &Opener, requests: &mut Requests) {
    let room = ui.max_rect();
    let fitting = ((room.height() - TARGET_HEIGHT - 100.0) / CONTROL_HEIGHT).max(0.0) as usize;
    let recent = &recent[..recent.len().min(fitting).min(6)];
    let list_height = if recent.is_empty() { 0.0 } else { 46.0 + CONTROL_HEIGHT * recent.len() as f32 };
    let whole = Rect::from_center_size(room.center().round(), vec2(WIDTH, TARGET_HEIGHT + list_height));
    let (target, list) = whole.split_top_bottom_at_y(whole.top() + TARGET_HEIGHT);

    dashed_outline(ui.painter(), target, Stroke::new(1.5, palette(ui).track));
    let inside = UiBuilder::new().max_rect(target.shrink(space::XL)).layout(Layout::top_down(Align::Center));
    ui.scope_builder(inside, |ui| invitation(ui, opener, requests));
    if !recent.is_empty() {
        ui.scope_builder(UiBuilder::new().max_rect(list.with_min_y(list.top() + 20.0)), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            menu::heading(ui, "Recent");
            for path in recent {
                let folder = printable(&path.parent().unwrap_or(path).to_string_lossy());
                if ui.add(menu::Item::new(&file_name(path)).icon(icons::PICTURE).detail(&folder)).clicked() {
                    requests.push(AppRequest::OpenPaths(vec![path.clone()]));
                }
            }
        });
    }
}

fn invitation(ui: &mut Ui, opener: &Opener, requests: &mut Requests) {
    ui.add_space(space::XL + space::XS);
    icon(ui, icons::PICTURE, 48.0, palette(ui).accent);
    ui.add_space(space::XS);
    let (title, hint) = if is_on_wayland() {
        ("Open a picture", "Any size will do. A batch edits a whole folder at once.")
    } else {
        ("Drop a picture here", "Any size will do. Drop a folder to edit all of it at once.")
    };
    ui.label(RichText::new(if opener.is_busy() { "Opening…" } else { title }).font(font::title()));
    ui.label(RichText::new(hint).weak());
    ui.add_space(space::L);
    if let Some(progress) = opener.sample_progress() {
        ui.label(weak("Painting the sample…"));
        progress_bar(ui, "Painting the sample", progress, 2.0 * BUTTON_WIDTH);
        ui.request_repaint_after(PROGRESS_TICK);
        return;
    }
    row(ui, 32.0, |ui| {
        ui.add_space((ui.available_width() - space::S) / 2.0 - BUTTON_WIDTH);
        for command in [Command::Open, Command::OpenSample] {
            let button = Button::new(command.label()).min_size(BUTTON_WIDTH, 32.0);
            if ui.add(if command == Command::Open { button.primary() } else { button.outlined() }).clicked() {
                requests.command(command);
            }
        }
    });
}
