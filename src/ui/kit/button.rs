//! What is clicked: buttons, switches and rows of choices.

use egui::{
    Align2, Color32, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, Widget, WidgetInfo, lerp,
    pos2, vec2,
};

use super::label::{elided, weak};
use super::theme::{CONTROL_HEIGHT, CONTROL_RADIUS, font, palette, space};

const ICON_GAP: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
enum ButtonStyle {
    Plain,
    Primary,
    Outlined,
    Quiet,
    Link,
    Tool,
}

#[must_use]
pub(crate) struct Button<'a> {
    /// The text is also its accessible name.
    text: &'a str,
    detail: &'a str,
    icon: Option<&'a str>,
    icon_only: bool,
    icon_size: f32,
    style: ButtonStyle,
    selected: Option<bool>,
    min_size: Vec2,
    is_padded: bool,
}

impl<'a> Button<'a> {
    pub fn new(text: &'a str) -> Self {
        let min_size = Vec2::splat(CONTROL_HEIGHT);
        Self {
            text,
            detail: "",
            icon: None,
            icon_only: false,
            icon_size: 16.0,
            style: ButtonStyle::Plain,
            selected: None,
            min_size,
            is_padded: true,
        }
    }

    /// Marks the one action that a view leads to.
    pub fn primary(self) -> Self {
        Self { style: ButtonStyle::Primary, ..self }
    }

    /// Outlines it, for a card, where a plain button would not stand out.
    pub fn outlined(self) -> Self {
        Self { style: ButtonStyle::Outlined, ..self }
    }

    /// Gives it no fill until it is hovered.
    pub fn quiet(self) -> Self {
        Self { style: ButtonStyle::Quiet, ..self }
    }

    /// Makes it small text in the accent colour.
    pub fn link(self) -> Self {
        Self { style: ButtonStyle::Link, min_size: Vec2::splat(22.0), ..self }
    }

    /// Makes it one of the tool rail's.
    pub fn tool(self) -> Self {
        Self {
            style: ButtonStyle::Tool,
            icon_only: true,
            icon_size: 19.0,
            min_size: Vec2::splat(36.0),
            ..self
        }
    }

    /// Quiet text after the name in the tooltip of a bare icon, such as its key.
    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    pub fn icon(self, icon: &'a str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn icon_size(self, icon_size: f32) -> Self {
        Self { icon_size, ..self }
    }

    /// Shows only the icon, and the text as a tooltip.
    pub fn icon_only(self, icon_only: bool) -> Self {
        Self { icon_only, ..self }
    }

    /// Makes it a toggle.
    pub fn selected(self, selected: bool) -> Self {
        Self { selected: Some(selected), ..self }
    }

    pub fn min_size(self, width: f32, height: f32) -> Self {
        Self { min_size: vec2(width, height), ..self }
    }

    /// Makes it this wide, for a grid of buttons, however little room that leaves beside the text.
    pub fn width(self, width: f32) -> Self {
        Self { min_size: vec2(width, self.min_size.y), is_padded: false, ..self }
    }

    /// Gives it the size of the buttons at the foot of a dialog.
    pub fn large(self) -> Self {
        self.min_size(88.0, 32.0)
    }

    /// The fill and the ink.
    fn colours(&self, ui: &Ui, response: &Response) -> (Color32, Color32) {
        let palette = palette(ui);
        let lit = response.hovered() || response.is_pointer_button_down_on();
        let resting = if self.style == ButtonStyle::Plain { palette.raised } else { Color32::TRANSPARENT };
        let fill = if lit { palette.hovered } else { resting };
        match self.style {
            ButtonStyle::Primary if lit => {
                (palette.accent.lerp_to_gamma(Color32::WHITE, 0.15), palette.on_accent)
            }
            ButtonStyle::Primary => (palette.accent, palette.on_accent),
            ButtonStyle::Link => (fill, palette.accent_text),
            ButtonStyle::Tool if self.selected == Some(true) => {
                (palette.accent.gamma_multiply(0.2), palette.accent_text)
            }
            ButtonStyle::Quiet if self.selected == Some(true) => (fill, palette.accent_text),
            ButtonStyle::Quiet if self.icon_only && !lit => (fill, palette.weak),
            _ => (fill, palette.text),
        }
    }
}

impl Widget for Button<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let (font, padding) = match self.style {
            ButtonStyle::Primary => (font::strong(), space::L),
            ButtonStyle::Link => (font::small(), ICON_GAP),
            ButtonStyle::Quiet | ButtonStyle::Tool => (font::body(), 10.0),
            ButtonStyle::Plain | ButtonStyle::Outlined => (font::body(), space::M),
        };
        let galley = (!self.icon_only).then(|| elided(ui, self.text, font, Color32::PLACEHOLDER, 320.0));
        let lead = if self.icon.is_some() { self.icon_size + ICON_GAP } else { 0.0 };
        let content = galley.as_ref().map_or(self.icon_size, |galley| lead + galley.size().x);
        let width = if self.icon_only || !self.is_padded { 0.0 } else { (content + 2.0 * padding).ceil() };
        let (rect, response) = ui.allocate_exact_size(self.min_size.max(vec2(width, 0.0)), Sense::click());
        response.widget_info(|| WidgetInfo {
            selected: self.selected,
            ..WidgetInfo::labeled(Role::Button, ui.is_enabled(), self.text)
        });

        let (fill, ink) = self.colours(ui, &response);
        let outline = match (self.style, self.selected) {
            (ButtonStyle::Plain | ButtonStyle::Outlined, Some(true)) => Stroke::new(1.0, palette(ui).accent),
            (ButtonStyle::Outlined, _) => Stroke::new(1.0, palette(ui).track),
            _ => Stroke::NONE,
        };
        let painter = ui.painter();
        painter.rect(rect, CONTROL_RADIUS, fill, outline, StrokeKind::Inside);
        let start = pos2(rect.center().x - content / 2.0, rect.center().y);
        if let Some(icon) = self.icon {
            painter.text(start, Align2::LEFT_CENTER, icon, font::icon(self.icon_size), ink);
        }
        focus_ring(ui, &response, rect, CONTROL_RADIUS);
        match galley {
            Some(galley) => {
                painter.galley(start + vec2(lead, -galley.size().y / 2.0), galley, ink);
                response
            }
            None => response.on_hover_ui(|ui| {
                ui.spacing_mut().interact_size.y = 0.0;
                ui.horizontal(|ui| {
                    ui.label(self.text);
                    if !self.detail.is_empty() {
                        ui.label(weak(self.detail));
                    }
                });
            }),
        }
    }
}

/// A bare icon, with `name` as its tooltip and accessible name.
pub(crate) fn icon_button<'a>(icon: &'a str, name: &'a str) -> Button<'a> {
    Button::new(name).icon(icon).icon_only(true).quiet().min_size(24.0, 24.0)
}

/// Shows that the keyboard is on this control, and scrolls to it when it gets there.
pub(crate) fn focus_ring(ui: &Ui, response: &Response, rect: Rect, radius: u8) {
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    if response.has_focus() {
        let stroke = Stroke::new(1.5, palette(ui).accent_text);
        ui.painter().rect_stroke(rect.expand(1.0), radius + 1, stroke, StrokeKind::Outside);
    }
}

pub(crate) fn switch(ui: &mut Ui, name: &str, on: &mut bool) -> Response {
    switch_with_text(ui, name, on, "")
}

/// A switch with its name beside it. A click on either flips it.
pub(crate) fn labelled_switch(ui: &mut Ui, name: &str, on: &mut bool) -> Response {
    switch_with_text(ui, name, on, name)
}

fn switch_with_text(ui: &mut Ui, name: &str, on: &mut bool, text: &str) -> Response {
    const SIZE: Vec2 = vec2(28.0, 16.0);
    let palette = palette(ui);
    let galley = ui.painter().layout_no_wrap(text.to_owned(), font::body(), palette.text);
    let beside = if text.is_empty() { 0.0 } else { space::S + galley.size().x };
    let (rect, mut response) = ui.allocate_exact_size(vec2(SIZE.x + beside, 22.0), Sense::click());
    if response.clicked() {
        *on = !*on;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::selected(Role::Switch, ui.is_enabled(), *on, name));

    let track = Align2::LEFT_CENTER.align_size_within_rect(SIZE, rect);
    let travel = ui.animate_bool_responsive(response.id, *on);
    let knob = pos2(lerp(track.left() + 8.0..=track.right() - 8.0, travel), track.center().y);
    let painter = ui.painter();
    painter.rect_filled(track, 8.0, palette.track.lerp_to_gamma(palette.accent, travel));
    painter.circle_filled(knob, 6.0, palette.knob);
    painter.galley(track.right_center() + vec2(space::S, -galley.size().y / 2.0), galley, palette.text);
    focus_ring(ui, &response, track, 8);
    response
}

/// A few choices side by side, across the available width. Returns whether `value` changed.
pub(crate) fn segmented<T: PartialEq + Clone>(
    ui: &mut Ui,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
) -> bool {
    let palette = palette(ui);
    let (id, whole) = ui.allocate_space(vec2(ui.available_width(), CONTROL_HEIGHT));
    ui.painter().rect(whole, CONTROL_RADIUS, palette.sunken, (1.0, palette.line), StrokeKind::Inside);
    let inner = whole.shrink(3.0);
    let size = vec2(inner.width() / options.len() as f32, inner.height());
    let before = value.clone();
    for (index, (option, text)) in options.iter().enumerate() {
        let rect = Rect::from_min_size(inner.min + vec2(size.x * index as f32, 0.0), size);
        let response = ui.interact(rect, id.with(index), Sense::click());
        if response.clicked() {
            *value = option.clone();
        }
        let chosen = before == *option;
        let text = text.as_ref();
        response.widget_info(|| WidgetInfo::selected(Role::RadioButton, ui.is_enabled(), chosen, text));
        if chosen {
            ui.painter().rect_filled(rect, CONTROL_RADIUS - 2, palette.hovered);
        }
        let ink = if chosen || response.hovered() { palette.text } else { palette.weak };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, font::small(), ink);
        focus_ring(ui, &response, rect, CONTROL_RADIUS - 2);
    }
    before != *value
}
