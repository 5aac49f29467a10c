//! One step in the stack: its heading, and the controls of its parameters.

use std::path::Path;

use egui::{Align2, CursorIcon, Margin, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};

use super::parameter::{ParamChange, ParamControl, shown_as, title_of};
use crate::base::geometry::Size;
use crate::filters::{self, Effect, Kind, Param, Step, Value};
use crate::ui::app::state::Session;
use crate::ui::editor::state::{Card, Editor, Tool};
use crate::ui::kit::theme::{self, CONTROL_RADIUS, font, palette, space};
use crate::ui::kit::{
    Button, elided, file_name, focus_ring, icon_button, icons, note, right_aligned, row, switch,
};
use crate::ui::messages::notices::sentence;
use crate::ui::shell::file_prompt::PathPurpose;

const HEADING_HEIGHT: f32 = 38.0;

/// Returns where the card is, and the response of the grip by which it is dragged.
pub(crate) fn show(
    ui: &mut Ui,
    session: &mut Session,
    card: &Card,
    index: usize,
) -> Option<(Rect, Response)> {
    let editor = session.editor.as_mut()?;
    let problem = editor.facts(index).and_then(|facts| facts.problem.clone());
    let is_open = !editor.collapsed.contains(&card.id) && !card.step.filter.params.is_empty();
    let shown = theme::card(ui).inner_margin(0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let grip = row(ui, HEADING_HEIGHT, |ui| heading(ui, session.editor.as_mut(), card, index, is_open));
        if is_open || problem.is_some() {
            let margin = Margin { left: 14, right: 14, top: 0, bottom: space::M as i8 };
            egui::Frame::new().inner_margin(margin).show(ui, |ui| {
                ui.take_available_width();
                ui.spacing_mut().item_spacing.y = 6.0;
                if let Some(problem) = problem {
                    let cause = &problem.cause;
                    note(ui, sentence(cause), palette(ui).bad);
                }
                if is_open {
                    body(ui, session, card, index);
                }
            });
        }
        grip
    });
    Some((shown.response.rect, shown.inner?))
}

fn heading(
    ui: &mut Ui,
    editor: Option<&mut Editor>,
    card: &Card,
    index: usize,
    is_open: bool,
) -> Option<Response> {
    let (editor, palette, label) = (editor?, palette(ui), card.step.filter.label);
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
    if title.clicked() && !editor.collapsed.remove(&card.id) {
        editor.collapsed.insert(card.id);
    }
    if !card.step.filter.params.is_empty() {
        let caret = if is_open { icons::CARET_DOWN } else { icons::CARET_RIGHT };
        ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, caret, font::icon(13.0), palette.weak);
    }
    let room = rect.with_min_x(rect.left() + 21.0).with_max_x(rect.right() - space::XS);
    let ink = if card.step.enabled { palette.text } else { palette.weak };
    let name = ui.painter().text(room.left_center(), Align2::LEFT_CENTER, label, font::strong(), ink);
    if !is_open || !card.step.enabled {
        let text = summary(&card.step, || editor.document.size_after(editor.steps().take(index + 1)));
        let galley = elided(ui, &text, font::small(), palette.weak, room.right() - name.right() - space::S);
        ui.painter().galley(room.right_center() - galley.size() * vec2(1.0, 0.5), galley, palette.weak);
    }

    ui.add_space(6.0);
    let mut enabled = card.step.enabled;
    if switch(ui, &format!("Use {label}"), &mut enabled).changed() {
        editor.set_enabled(index, enabled);
    }
    right_aligned(ui, |ui| {
        ui.add_space(6.0);
        if ui.add(icon_button(icons::CLOSE, &format!("Remove {label}")).icon_size(13.0)).clicked() {
            editor.remove(card.id);
        }
    });
    Some(if title.dragged() || title.drag_stopped() { title } else { grip.on_hover_cursor(CursorIcon::Grab) })
}

/// The gist of a step, for its closed card.
fn summary(step: &Step, output: impl FnOnce() -> Size) -> String {
    let describe = |(param, value): (&Param, &Value)| match (&param.kind, value) {
        (Kind::Number(number), Value::Number(value)) => Some(shown_as(number, 0.0).text(*value)),
        (Kind::Choice(choices), Value::Choice(chosen)) => {
            choices.iter().find(|choice| choice.name == *chosen).map(|choice| choice.label.into())
        }
        (_, Value::Profile { name, .. }) if !Path::new(name).is_absolute() => Some(title_of(name)),
        (_, Value::Lut(_) | Value::Profile { .. }) => Some(file_name(Path::new(&value.to_string()))),
        _ => None,
    };
    match step.filter {
        _ if !step.enabled => "off".into(),
        filter
            if filter.effect == Effect::Scale
                || filter.presentation.tool == Some(filters::Tool::CropFrame) =>
        {
            output().to_string()
        }
        _ => step.given().filter_map(describe).take(2).collect::<Vec<_>>().join("  ·  "),
    }
}

fn body(ui: &mut Ui, session: &mut Session, card: &Card, index: usize) {
    let Some(editor) = &session.editor else { return };
    let step = &card.step;
    let measured = editor.facts(index).and_then(|facts| facts.measured.as_ref());
    let presentation = &step.filter.presentation;
    let params = step.filter.params.iter().filter(|param| (presentation.shows)(step, param));
    let is_cropped = editor
        .steps()
        .take(index)
        .any(|step| step.filter.presentation.tool == Some(filters::Tool::CropFrame));
    if let Some(advice) = presentation.advice_if_uncropped
        && step.has_values_to_measure()
        && !is_cropped
    {
        note(ui, advice, palette(ui).weak);
    }
    let mut changed = None;
    for param in params {
        let field = ParamControl {
            step,
            param,
            measured: measured.and_then(|measured| measured.get(param.name)),
            extent: param
                .along
                .map(|axis| editor.document.size_after(editor.steps().take(index)).along(axis) as f64),
            is_picking: matches!(editor.tool, Some(Tool::Pick { card: id, param: name, .. }) if (id, name) == (card.id, param.name)),
        };
        let change = ui.push_id(param.name, |ui| field.show(ui)).inner;
        changed = changed.or(change.map(|change| (param, change, field.is_picking)));
    }
    if let Some((param, change, was_picking)) = changed {
        apply(session, card.id, param, change, was_picking);
    }
    actions(ui, session, card, index);
}

fn apply(session: &mut Session, card: u64, param: &'static Param, change: ParamChange, was_picking: bool) {
    let Some(editor) = &mut session.editor else { return };
    // A value that the step refuses leaves the control where it was, which says enough.
    match change {
        ParamChange::Set(value) => drop(editor.update(card, |step| step.set(param.name, value))),
        ParamChange::Clear => drop(editor.update(card, |step| {
            step.clear(param.name);
            Ok(())
        })),
        ParamChange::ToggleEyedropper => {
            if let Kind::Colour(eyedropper) = param.kind {
                editor.tool = (!was_picking).then_some(Tool::Pick { card, param: param.name, eyedropper });
            }
        }
        ParamChange::Typed(text) => session.set_typed(card, param, text),
        ParamChange::ChooseFile => session.ask(PathPurpose::Parameter { card, param }),
    }
}

/// What can be done with the step as a whole.
fn actions(ui: &mut Ui, session: &mut Session, card: &Card, index: usize) {
    let wide = |text, icon, ui: &Ui| Button::new(text).icon(icon).outlined().width(ui.available_width());
    if card.step.filter.presentation.tool.is_some() {
        ui.add_space(2.0);
        if ui.add(wide("Adjust on the picture", icons::CROP, ui)).clicked() {
            session.start_crop(Some(card.id));
        }
    }
    if card.step.has_values_to_measure() {
        let measured = session.editor.as_ref().and_then(|editor| editor.measured(index).cloned());
        let text = if measured.is_some() { "Use for the roll" } else { "Measuring…" };
        ui.add_space(2.0);
        let button = ui.add_enabled(measured.is_some(), wide(text, icons::FILM, ui));
        let help = "Fixes what was measured in this frame, so that every frame that gets these steps matches";
        if let Some(measured) = measured.filter(|_| button.on_hover_text(help).clicked()) {
            session.use_for_the_roll(card.id, measured);
        }
    }
}
