//! One step in the stack: its heading, and the controls of its parameters.

use std::path::Path;

use egui::{
    Align2, CursorIcon, FocusDirection, Frame, Margin, Rect, Response, Role, Sense, StrokeKind, Ui,
    WidgetInfo, vec2,
};

use super::mask_list::MaskList;
use super::parameter::{ParamChange, ParamControl, shown_as};
use super::{curve, hues, levels};
use crate::base::error::Error;
use crate::base::geometry::Size;
use crate::base::text::grouped;
use crate::filters::{CardGraph, Effect, Note, Param, ParamKind, Step, Tool, Value, auto_crop};
use crate::ui::canvas::tools::tool::Target;
use crate::ui::canvas::tools::toolbox::{Toolbox, tool_for};
use crate::ui::editor::local::takes_shapes;
use crate::ui::editor::state::{Card, Editor, Owner};
use crate::ui::kit::theme::{self, CARD_RADIUS, CONTROL_RADIUS, font, palette, space};
use crate::ui::kit::{
    Button, elided, file_name, focus_ring, icon_button, icons, labelled_switch, note, right_aligned, row,
    switch,
};
use crate::ui::messages::wording;
use crate::ui::messages::wording::profile_title;
use crate::ui::request::{AppRequest, PathPurpose, Requests};

const HEADING_HEIGHT: f32 = 38.0;

pub(super) struct CardView<'a> {
    pub card: &'a Card,
    /// The card's place in the stack.
    pub index: usize,
    pub editor: &'a mut Editor,
    pub tools: &'a Toolbox,
    pub requests: &'a mut Requests,
}

pub(super) struct ShownCard {
    pub rect: Rect,
    /// The response of the part by which the card is dragged.
    pub grip: Response,
}

impl CardView<'_> {
    pub fn show(&mut self, ui: &mut Ui) -> ShownCard {
        let problem = self.editor.facts(self.index).and_then(|facts| facts.problem.clone());
        let is_open = !self.editor.collapsed.contains(&self.card.id) && has_body(&self.card.step);
        let shown = theme::card(ui).inner_margin(0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let tabs_in =
                self.editor.chosen == Some(self.card.id) && std::mem::take(&mut self.editor.tabs_into_chosen);
            let take_tab = |ui: &Ui| ui.memory_mut(|memory| memory.move_focus(FocusDirection::Next));
            if tabs_in && !is_open {
                take_tab(ui);
            }
            let grip = row(ui, HEADING_HEIGHT, |ui| self.heading(ui, is_open));
            if tabs_in && is_open {
                take_tab(ui);
            }
            if is_open || problem.is_some() {
                let margin = Margin { left: 14, right: 14, top: 0, bottom: space::M as i8 };
                Frame::new().inner_margin(margin).show(ui, |ui| self.body(ui, problem.as_ref(), is_open));
            }
            grip
        });
        let rect = shown.response.rect;
        // Only a click chooses it. A slider that is dragged must not move under the pointer.
        if ui.rect_contains_pointer(rect)
            && ui.input(|input| input.pointer.primary_released() && !input.pointer.is_decidedly_dragging())
        {
            self.editor.choose(self.card.id);
        }
        if self.editor.chosen == Some(self.card.id) {
            ui.painter().rect_stroke(rect, CARD_RADIUS, (1.0, palette(ui).accent), StrokeKind::Inside);
        }
        ShownCard { rect, grip: shown.inner }
    }

    fn heading(&mut self, ui: &mut Ui, is_open: bool) -> Response {
        let card = self.card;
        let label = card.step.filter.label;
        let palette = palette(ui);
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(space::XS);
        let (rect, grip) = ui.allocate_exact_size(vec2(20.0, 28.0), Sense::drag());
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Move {label}")));
        let ink = if grip.hovered() || grip.dragged() { palette.text } else { palette.weak };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, icons::GRIP, font::icon(17.0), ink);
        focus_ring(ui, &grip, rect, CONTROL_RADIUS);

        let (rect, title) =
            ui.allocate_exact_size(vec2(ui.available_width() - 72.0, 30.0), Sense::click_and_drag());
        title.widget_info(|| WidgetInfo::selected(Role::DisclosureTriangle, true, is_open, label));
        focus_ring(ui, &title, rect, CONTROL_RADIUS);
        // The first click on an open card only chooses it.
        if title.clicked() && !self.editor.collapsed.remove(&card.id) && self.editor.chosen == Some(card.id) {
            self.editor.collapsed.insert(card.id);
        } else if title.clicked() {
            self.editor.choose(card.id);
        }
        if has_body(&card.step) {
            let caret = if is_open { icons::CARET_DOWN } else { icons::CARET_RIGHT };
            ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, caret, font::icon(13.0), palette.weak);
        }
        let room = rect.with_min_x(rect.left() + 21.0).with_max_x(rect.right() - space::XS);
        let ink = if card.step.enabled { palette.text } else { palette.weak };
        let name = ui.painter().text(room.left_center(), Align2::LEFT_CENTER, label, font::strong(), ink);
        if !is_open || !card.step.enabled || card.step.filter.effect == Effect::Spots {
            let text = summary(&card.step, || {
                Some(self.editor.size_before(self.index + 1))
                    .filter(|size| *size != self.editor.size_before(self.index))
            });
            let galley =
                elided(ui, &text, font::small(), palette.weak, room.right() - name.right() - space::S);
            ui.painter().galley(room.right_center() - galley.size() * vec2(1.0, 0.5), galley, palette.weak);
        }

        ui.add_space(6.0);
        let mut enabled = card.step.enabled;
        if switch(ui, &format!("Use {label}"), &mut enabled).changed() {
            self.editor.set_enabled(ui, self.index, enabled);
        }
        right_aligned(ui, |ui| {
            ui.add_space(6.0);
            if ui.add(icon_button(icons::CLOSE, &format!("Remove {label}")).icon_size(13.0)).clicked() {
                self.requests.push(AppRequest::RemoveStep(card.id));
            }
        });
        if title.dragged() || title.drag_stopped() { title } else { grip.on_hover_cursor(CursorIcon::Grab) }
    }

    fn body(&mut self, ui: &mut Ui, problem: Option<&Error>, is_open: bool) {
        ui.take_available_width();
        ui.spacing_mut().item_spacing.y = 6.0;
        if let Some(problem) = problem {
            note(ui, wording::cause(problem), palette(ui).bad);
        }
        if !is_open {
            return;
        }
        let step = &self.card.step;
        let presentation = &step.filter.presentation;
        self.remark(ui);
        self.graph(ui);
        for param in step.filter.own_params() {
            if (presentation.shows)(step, param) {
                self.parameter(ui, param);
            }
        }
        self.actions(ui);
        if takes_shapes(step) || !step.mask().is_empty() {
            MaskList { card: self.card, editor: self.editor, requests: self.requests }.show(ui);
        }
    }

    /// What the step has found, or has not.
    fn remark(&mut self, ui: &mut Ui) {
        match self.editor.facts(self.index).and_then(|facts| facts.note.clone()) {
            Some(Note::Warning(text)) => {
                _ = note(ui, format!("{}{}.", text[..1].to_uppercase(), &text[1..]), palette(ui).accent_text)
            }
            Some(Note::FrameFound)
                if !self
                    .editor
                    .steps()
                    .any(|step| crops(step) || step.filter.name == auto_crop::FILTER.name) =>
            {
                let button = ui.add(wide_button(ui, "Crop to the frame", icons::CROP));
                if button
                    .on_hover_text("A frame was found within the holder. Only that is measured, either way")
                    .clicked()
                {
                    self.editor.add_ahead_of(self.index, Step::new(&auto_crop::FILTER));
                }
            }
            _ => {}
        }
    }

    fn graph(&mut self, ui: &mut Ui) {
        let (step, frame) = (&self.card.step, self.editor.frame.clone());
        let histogram = frame.as_ref().and_then(|frame| frame.input_histograms.get(self.index)?.as_deref());
        let change = match step.filter.presentation.graph {
            Some(CardGraph::Curves) => curve::show(ui, step, histogram),
            Some(CardGraph::Levels) => levels::show(ui, step, histogram),
            Some(CardGraph::Bands) => hues::bands(ui, step),
            Some(CardGraph::Tints) => hues::tints(ui, step),
            None => None,
        };
        if let Some((name, value)) = change {
            self.set_value(name, value);
        }
    }

    fn owner(&self) -> Owner {
        Owner { card: self.card.id, shape: None }
    }

    fn parameter(&mut self, ui: &mut Ui, param: &'static Param) {
        let card = self.card.id;
        let measured = self.editor.facts(self.index).and_then(|facts| facts.measured.as_ref());
        let control = ParamControl {
            values: &self.card.step,
            param,
            measured: measured.and_then(|measured| measured.get(param.name)),
            extent: param.along.map(|axis| self.editor.size_before(self.index).along(axis) as f64),
            has_tool: self.tools.is_on_param(card, param),
        };
        let Some(change) = ui.push_id(param.name, |ui| control.show(ui)).inner else { return };
        match change {
            ParamChange::Set(value) => self.set_value(param.name, Some(value)),
            ParamChange::Clear => self.set_value(param.name, None),
            ParamChange::Typed(text) => self.editor.set_typed(ui, self.owner(), param, text),
            ParamChange::ChooseFile => {
                self.requests.push(AppRequest::ChoosePath(PathPurpose::Param { owner: self.owner(), param }))
            }
            ParamChange::ToggleTool if control.has_tool => self.requests.push(AppRequest::PutToolDown),
            ParamChange::ToggleTool => self.requests.push(AppRequest::UseTool(Target::Param { card, param })),
        }
    }

    /// A value that the step refuses leaves the control where it was, which says enough.
    fn set_value(&mut self, name: &str, value: Option<Value>) {
        self.editor.set_value(self.owner(), name, value).ok();
    }

    /// Shows what can be done with the step as a whole.
    fn actions(&mut self, ui: &mut Ui) {
        let card = self.card.id;
        let target = Target::Step { card, filter: self.card.step.filter };
        if let Some(tool) = tool_for(target) {
            ui.add_space(2.0);
            if ui.add(wide_button(ui, "Adjust on the picture", tool.icon)).clicked() {
                self.requests.push(AppRequest::UseTool(target));
            }
        }
        if self.card.step.filter.presentation.marks.is_some() {
            labelled_switch(ui, "Show dust", &mut self.editor.overlays.dust)
                .on_hover_text("Outlines what is found. Page Down goes through the picture at 100%");
        }
        if self.card.step.has_values_to_measure() {
            let measured = self.editor.measured(self.index);
            let text = if measured.is_some() { "Use for the roll" } else { "Measuring…" };
            ui.add_space(2.0);
            let button = ui.add_enabled(measured.is_some(), wide_button(ui, text, icons::FILM));
            let help =
                "Fixes what was measured in this frame, so that every frame that gets these steps matches";
            if let Some(measured) = measured
                && button.on_hover_text(help).clicked()
            {
                self.requests.push(AppRequest::FixMeasured { card, measured: measured.clone() });
            }
        }
    }
}

fn wide_button<'a>(ui: &Ui, text: &'a str, icon: &'a str) -> Button<'a> {
    Button::new(text).icon(icon).outlined().width(ui.available_width())
}

fn has_body(step: &Step) -> bool {
    !step.filter.params.is_empty() || takes_shapes(step)
}

/// Whether the step cuts the picture's edges away.
fn crops(step: &Step) -> bool {
    step.filter.presentation.tool == Some(Tool::CropFrame)
}

/// The gist of a step, for its closed card.
fn summary(step: &Step, new_size: impl FnOnce() -> Option<Size>) -> String {
    if !step.enabled {
        return "off".into();
    }
    if let Some(size) = (step.filter.effect == Effect::Scale || crops(step)).then(new_size).flatten() {
        return size.to_string();
    }
    let mut values: Vec<String> =
        step.given().filter_map(|(param, value)| short_text(param, value)).take(2).collect();
    if step.filter.effect == Effect::Spots {
        values.push(spot_count(step));
    }
    if !step.mask().is_empty() {
        values.push("masked".into());
    }
    values.join("  ·  ")
}

fn spot_count(step: &Step) -> String {
    match step.spots().len() {
        0 => "No spots yet".into(),
        1 => "1 spot".into(),
        count => format!("{} spots", grouped(count)),
    }
}

fn short_text(param: &Param, value: &Value) -> Option<String> {
    match (&param.kind, value) {
        (ParamKind::Number(number), Value::Number(value)) => Some(shown_as(number, 0.0).text(*value)),
        (_, Value::Text(text)) => Some(text.clone()),
        (ParamKind::Choice(choices), Value::Choice(chosen)) if param.former.is_none() => {
            choices.iter().find(|choice| choice.name == *chosen).map(|choice| choice.label.into())
        }
        (_, Value::Profile { name, .. }) if !Path::new(name).is_absolute() => Some(profile_title(name)),
        (_, Value::Lut(_) | Value::Profile { .. } | Value::Unread(_)) => {
            Some(file_name(Path::new(&value.to_string())))
        }
        _ => None,
    }
}
