//! What is only looked at: text, icons, dots and bars, and the rows that hold them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, FontId, Galley, Label, Layout, Rect, Response, RichText, Role, Sense, Shape,
    Stroke, Ui, Vec2, WidgetInfo, vec2,
};

use super::theme::{font, palette, space};
use crate::base::text::printable;

/// How often progress is redrawn.
pub(crate) const PROGRESS_TICK: Duration = Duration::from_millis(200);

pub(crate) fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(font::strong())
}

/// Small, quiet text.
pub(crate) fn weak(text: impl Into<String>) -> RichText {
    RichText::new(text).small().weak()
}

/// The name above a field.
pub(crate) fn caption(ui: &mut Ui, text: &str) {
    ui.label(weak(text));
    ui.add_space(-3.0);
}

/// A small remark that wraps.
pub(crate) fn note(ui: &mut Ui, text: impl Into<String>, colour: Color32) -> Response {
    ui.add(Label::new(RichText::new(text).small().color(colour)).wrap())
}

/// The last part of a path, fit to be shown.
pub(crate) fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// One line of text, cut with an ellipsis at `width`.
pub(crate) fn elided(ui: &Ui, text: &str, font: FontId, colour: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

pub(crate) fn icon(ui: &mut Ui, icon: &str, size: f32, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(size), Sense::hover());
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon, font::icon(size), colour);
}

/// A status light.
pub(crate) fn dot(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(8.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.0, colour);
}

pub(crate) fn progress_bar(ui: &mut Ui, name: &str, fraction: f64, width: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 6.0), Sense::hover());
    response.widget_info(|| WidgetInfo {
        value: Some((fraction * 100.0).floor()),
        ..WidgetInfo::labeled(Role::ProgressIndicator, true, name)
    });
    ui.painter().rect_filled(rect, 3.0, palette(ui).track);
    if fraction > 0.0 {
        let done = (width * fraction as f32).max(rect.height()).min(width);
        ui.painter().rect_filled(rect.with_max_x(rect.left() + done), 3.0, palette(ui).accent);
    }
    response
}

/// A full-width row of a set height, whose contents are centred on its middle line.
pub(crate) fn row<R>(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), height);
    let fill = |ui: &mut Ui| {
        ui.set_min_size(size);
        contents(ui)
    };
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), fill).inner
}

/// Fills the rest of a row from its right end.
pub(crate) fn right_aligned<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

/// The mark of a place to drop on.
pub(crate) fn dashed_outline(painter: &egui::Painter, rect: Rect, stroke: Stroke) {
    let mut path = Vec::new();
    egui::epaint::tessellator::path::rounded_rectangle(
        &mut path,
        egui::epaint::RoundedRect::new(rect, space::L),
    );
    path.push(path[0]);
    painter.extend(Shape::dashed_line(&path, stroke, 7.0, 6.0));
}

/// A title and a bar for the status line. Returns the percentage, for the caller to show after them.
pub(crate) fn titled_progress(ui: &mut Ui, title: &str, fraction: f64) -> String {
    let title_width = (ui.available_width() - 420.0).clamp(120.0, 260.0);
    ui.add(Label::new(elided(ui, title, font::small(), palette(ui).text, title_width)));
    ui.add_space(space::XS);
    progress_bar(ui, title, fraction, 160.0);
    format!("{:.0}%", (fraction * 100.0).floor())
}

/// The text, with as much of its start cut as `width` demands. A path is told by its end.
pub(crate) fn end_that_fits(ui: &Ui, text: &str, font: FontId, width: f32) -> String {
    let galley = ui.painter().layout_no_wrap(text.into(), font, Color32::PLACEHOLDER);
    if galley.size().x <= width {
        return text.into();
    }
    let room_for_dots = 14.0;
    let first = galley.cursor_from_pos(egui::vec2(galley.size().x - width + room_for_dots, 0.0)).index;
    format!("…{}", String::from_iter(text.chars().skip(usize::from(first) + 1)))
}
