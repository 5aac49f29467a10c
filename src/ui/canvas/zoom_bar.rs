//! The bar at the foot of the canvas, which shows and sets the zoom, and the page of a file that has several.

use egui::{Align2, Area, Id, Label, Margin, Order, Ui, vec2};

use super::transform::CanvasTransform;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{self, space};
use crate::ui::kit::{Button, icon_button, icons};

pub(crate) fn show(ui: &Ui, editor: &mut Editor, transform: &CanvasTransform) {
    let area = Area::new(Id::unique("zoom bar")).order(Order::Middle).pivot(Align2::CENTER_BOTTOM);
    let frame = theme::floating(ui).corner_radius(17).inner_margin(Margin::symmetric(space::S as i8, 3));
    let before = editor.viewport;
    area.fixed_pos(transform.canvas.center_bottom() - vec2(0.0, space::M)).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 24.0;
        frame.show(ui, |ui| ui.horizontal(|ui| buttons(ui, editor, transform.placement.zoom * 100.0)));
    });
    if editor.viewport != before {
        ui.request_repaint();
    }
}

fn buttons(ui: &mut Ui, editor: &mut Editor, percent: f64) {
    let is_fitted = editor.viewport.is_fitted();
    let decimals = usize::from(percent < 9.95) + usize::from(percent < 0.995);
    let word = |text, selected| Button::new(text).quiet().selected(selected).min_size(0.0, 24.0);
    ui.spacing_mut().item_spacing.x = 0.0;
    if editor.document.picture.pages > 1 {
        page_buttons(ui, editor);
        ui.add_space(space::XS);
        ui.separator();
        ui.add_space(space::XS);
    }
    if ui.add(icon_button(icons::MINUS, "Zoom out")).clicked() {
        editor.zoom_out();
    }
    ui.add_sized([54.0, 24.0], Label::new(format!("{percent:.decimals$}%")));
    if ui.add(icon_button(icons::ADD, "Zoom in")).clicked() {
        editor.zoom_in();
    }
    ui.add_space(space::XS);
    if ui.add(word("Fit", is_fitted)).clicked() {
        editor.viewport.fit();
    }
    if ui.add(word("100%", !is_fitted && percent == 100.0)).clicked() {
        editor.zoom_to_actual_size();
    }
}

fn page_buttons(ui: &mut Ui, editor: &mut Editor) {
    let (page, pages) = (editor.page(), editor.document.picture.pages);
    if ui.add_enabled(page > 1, icon_button(icons::CARET_LEFT, "Previous page")).clicked() {
        editor.turn_to_page(page - 1);
    }
    // It is as wide on every page, so that the buttons stay under the pointer.
    let width = 62.0 + 16.0 * (pages.ilog10() + 1) as f32;
    ui.add_sized([width, 24.0], Label::new(format!("Page {page} of {pages}")));
    if ui.add_enabled(page < pages, icon_button(icons::CARET_RIGHT, "Next page")).clicked() {
        editor.turn_to_page(page + 1);
    }
}
