//! A labelled slider whose number can be typed, and which a double-click resets.

use egui::accesskit::Action;
use egui::{
    Align2, Color32, EventFilter, Id, Key, Margin, Mesh, Modifiers, Painter, Rangef, Rect, Response, Role,
    Sense, TextEdit, Ui, Widget, WidgetInfo, lerp, pos2, vec2,
};

use super::button::focus_ring;
use super::field::select_all;
use super::slider_spec::SliderSpec;
use super::theme::{font, palette, space};

const TEXT_HEIGHT: f32 = 20.0;
const TRACK_HEIGHT: f32 = 16.0;
const KNOB_RADIUS: f32 = 6.5;

#[must_use]
pub(crate) struct Slider<'a> {
    label: &'a str,
    value: &'a mut f64,
    spec: SliderSpec<'a>,
    placeholder: Option<&'a str>,
    help: Option<&'a str>,
}

impl<'a> Slider<'a> {
    pub fn new(label: &'a str, value: &'a mut f64, spec: SliderSpec<'a>) -> Self {
        Self { label, value, spec, placeholder: None, help: None }
    }

    /// A tooltip for the label.
    pub fn help(self, help: &'a str) -> Self {
        Self { help: Some(help), ..self }
    }

    /// Shows this in place of the number, for a value that is not set. A caller that has such
    /// values learns of a reset from the response's `double_clicked`.
    pub fn placeholder(self, placeholder: Option<&'a str>) -> Self {
        Self { placeholder, ..self }
    }

    /// The value that the pointer, the keys or a screen reader ask for.
    fn asked_of_track(&self, ui: &Ui, track: &Response, travel: Rangef) -> Option<f64> {
        if track.double_clicked() || track.triple_clicked() {
            return Some(self.spec.default);
        }
        if let Some(pointer) = track.interact_pointer_pos() {
            let position = (pointer.x - travel.min) / travel.span();
            let knob = self.spec.position_of(*self.value);
            // A click on the knob must not move it.
            let is_on_knob = (position - knob).abs() * travel.span() <= KNOB_RADIUS;
            return (track.dragged() || !is_on_knob).then(|| self.spec.value_at(position));
        }
        if track.has_focus() {
            let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(track.id, filter));
        }
        let focused = track.has_focus();
        let presses = ui.input(|input| {
            let count = |key, action| {
                let keys = if focused { input.num_presses(key) } else { 0 };
                (keys + input.num_accesskit_action_requests(track.id, action)) as f32
            };
            let stride = if input.modifiers.shift { 10.0 } else { 1.0 };
            stride * (count(Key::ArrowRight, Action::Increment) - count(Key::ArrowLeft, Action::Decrement))
        });
        (presses != 0.0).then(|| self.spec.nudged(*self.value, presses))
    }

    /// The number, which turns into a field while it has the keyboard. Returns what was typed.
    fn readout(&self, ui: &mut Ui, id: Id, rect: Rect) -> Option<f64> {
        let name = format!("{} value", self.label);
        let shown = self.placeholder.map_or_else(|| self.spec.text(*self.value), str::to_owned);
        let draft = ui.data_mut(|data| data.remove_temp::<String>(id));
        if draft.is_none() && !ui.memory(|memory| memory.has_focus(id)) {
            let response = ui.interact(rect, id, Sense::click()).on_hover_cursor(egui::CursorIcon::Text);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), &name));
            if response.clicked() {
                response.request_focus();
            }
            let ink = if self.placeholder.is_some() { palette(ui).weak } else { palette(ui).text };
            ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, shown, font::small(), ink);
            return None;
        }
        let mut text = draft.unwrap_or_else(|| {
            select_all(ui, id, &shown);
            shown.clone()
        });
        let edit = TextEdit::singleline(&mut text).id(id).font(font::small()).align(Align2::RIGHT_CENTER);
        let edit = edit.margin(Margin::symmetric(space::XS as i8, 0));
        if ui.place(rect.translate(vec2(space::XS, 0.0)), edit).accessible_name(name).has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
            return None;
        }
        ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let abandoned = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        self.spec.parse(&text).filter(|_| !abandoned && text != shown)
    }

    fn paint_track(&self, ui: &Ui, track: &Response, travel: Rangef) {
        let palette = palette(ui);
        let rail = Rect::from_center_size(track.rect.center(), vec2(track.rect.width(), 4.0));
        let x_of = |value| lerp(travel, self.spec.position_of(value));
        let knob = pos2(x_of(*self.value), rail.center().y);
        let origin = if *self.spec.span.start() < 0.0 { x_of(0.0) } else { rail.left() };
        let filled = Rect::from_x_y_ranges(origin.min(knob.x)..=origin.max(knob.x), rail.y_range());
        let radius = if track.hovered() || track.dragged() { KNOB_RADIUS + 0.75 } else { KNOB_RADIUS };
        let painter = ui.painter();
        painter.rect_filled(rail, 2.0, palette.track);
        if !self.spec.ramp.is_empty() {
            paint_ramp(painter, rail, self.spec.ramp);
        } else if self.placeholder.is_none() {
            painter.rect_filled(filled, 2.0, palette.accent);
        }
        painter.circle_filled(knob + vec2(0.0, 0.5), radius + 1.0, palette.shadow);
        painter.circle_filled(knob, radius, palette.knob);
        focus_ring(ui, track, Rect::from_center_size(knob, vec2(radius, radius) * 2.0), 8);
    }
}

/// At least two colours, evenly along a rail with round ends.
fn paint_ramp(painter: &Painter, rail: Rect, ramp: &[[u8; 3]]) {
    let (mut mesh, radius, last) = (Mesh::default(), rail.height() / 2.0, ramp.len() - 1);
    for (index, &[red, green, blue]) in ramp.iter().enumerate() {
        let (x, colour) = (
            lerp(rail.x_range().shrink(radius), index as f32 / last as f32),
            Color32::from_rgb(red, green, blue),
        );
        mesh.colored_vertex(pos2(x, rail.top()), colour);
        mesh.colored_vertex(pos2(x, rail.bottom()), colour);
        if index < last {
            let top = 2 * index as u32;
            mesh.indices.extend([top, top + 1, top + 2, top + 1, top + 2, top + 3]);
        }
        if index == 0 || index == last {
            painter.circle_filled(pos2(x, rail.center().y), radius, colour);
        }
    }
    painter.add(mesh);
}

impl Widget for Slider<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let (id, rect) = ui.allocate_space(vec2(ui.available_width(), TEXT_HEIGHT + TRACK_HEIGHT));
        let (text, below) = rect.split_top_bottom_at_y(rect.top() + TEXT_HEIGHT);
        let travel = below.x_range().shrink(KNOB_RADIUS);
        let mut track = ui.interact(below, id.with("track"), Sense::click_and_drag());
        let asked = self.asked_of_track(ui, &track, travel);
        let typed = self.readout(ui, id.with("number"), text.with_min_x(text.right() - 76.0));
        if let Some(value) = asked.or(typed).filter(|value| value != self.value || self.placeholder.is_some())
        {
            *self.value = value;
            track.mark_changed();
            ui.request_repaint();
        }
        track.widget_info(|| WidgetInfo::slider(ui.is_enabled(), *self.value, self.label));
        ui.accesskit_node_builder(track.id, |node| {
            node.set_min_numeric_value(*self.spec.limits.start());
            node.set_max_numeric_value(*self.spec.limits.end());
            node.add_action(Action::Increment);
            node.add_action(Action::Decrement);
        });
        let label = ui.painter().text(
            text.left_center(),
            Align2::LEFT_CENTER,
            self.label,
            font::small(),
            palette(ui).weak,
        );
        if let Some(help) = self.help {
            ui.interact(label, id.with("label"), Sense::hover()).on_hover_text(help);
        }
        self.paint_track(ui, &track, travel);
        track
    }
}
