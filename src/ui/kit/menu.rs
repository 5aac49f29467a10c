//! Menus and the rows of lists.

use egui::{Align2, Popup, Response, Role, ScrollArea, Sense, Ui, Widget, WidgetInfo, vec2};

use super::icons;
use super::label::elided;
use super::theme::{CONTROL_HEIGHT, CONTROL_RADIUS, font, palette, space};

/// Shows `popup`, if it is open, as a menu of this inner width.
pub(crate) fn show(popup: Popup, width: f32, contents: impl FnOnce(&mut Ui)) {
    let style = popup.ctx().global_style();
    popup.gap(space::XS).show(|ui| {
        // A tap that opens it also raises its dialog, in the same frame, and might leave it underneath.
        ui.ctx().move_to_top(ui.layer_id());
        ui.set_style(style);
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 0.0;
        // A long menu scrolls in a low window.
        let room = ui.ctx().content_rect().height() - 3.0 * CONTROL_HEIGHT;
        ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, contents);
    });
}

pub(crate) fn separator(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 9.0));
    ui.painter().hline(rect.x_range().shrink(space::XS), rect.center().y, (1.0, palette(ui).line));
}

/// The title of the items below it.
pub(crate) fn heading(ui: &mut Ui, text: &str) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    let start = rect.left_center() + vec2(10.0, 1.0);
    ui.painter().text(start, Align2::LEFT_CENTER, text, font::small(), palette(ui).weak);
}

/// A full-width row to click.
#[must_use]
#[derive(Default)]
pub(crate) struct Item<'a> {
    text: &'a str,
    icon: Option<&'a str>,
    detail: &'a str,
    checked: Option<bool>,
    highlighted: bool,
}

impl<'a> Item<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn icon(self, icon: &'a str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Quiet text at the right end, such as a shortcut.
    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    pub fn checked(self, checked: bool) -> Self {
        Self { checked: Some(checked), ..self }
    }

    pub fn highlighted(self, highlighted: bool) -> Self {
        Self { highlighted, ..self }
    }
}

impl Widget for Item<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = palette(ui);
        let size = vec2(ui.available_width(), CONTROL_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo {
            selected: self.checked,
            ..WidgetInfo::labeled(Role::MenuItem, ui.is_enabled(), self.text)
        });
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        let painter = ui.painter();
        if self.highlighted || response.hovered() || response.has_focus() {
            painter.rect_filled(rect, CONTROL_RADIUS, palette.hovered);
        }
        let mut room = rect.shrink2(vec2(10.0, 0.0));
        if let Some(icon) = self.icon {
            painter.text(room.left_center(), Align2::LEFT_CENTER, icon, font::icon(16.0), palette.weak);
            room.min.x += space::XL;
        }
        if self.checked == Some(true) {
            let ink = palette.accent_text;
            painter.text(room.right_center(), Align2::RIGHT_CENTER, icons::CHECK, font::icon(14.0), ink);
            room.max.x -= space::XL;
        }
        let text = elided(ui, self.text, font::body(), palette.text, room.width());
        let spare = room.width() - text.size().x - space::L;
        painter.galley(room.left_center() - vec2(0.0, text.size().y / 2.0), text, palette.text);
        if !self.detail.is_empty() && spare > space::S {
            let detail = elided(ui, self.detail, font::small(), palette.weak, spare);
            painter.galley(room.right_center() - detail.size() * vec2(1.0, 0.5), detail, palette.weak);
        }
        response
    }
}
