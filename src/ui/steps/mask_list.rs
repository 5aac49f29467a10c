//! The part of a card that lists the shapes of its mask, with the controls of the picked one.

use std::ops::Range;
use std::path::Path;

use egui::{Align2, Popup, Rect, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::parameter::{ParamChange, ParamControl};
use crate::base::text::grouped;
use crate::filters::masks::{brush, file, luminance};
use crate::filters::{COMBINE, MaskShape, OPACITY, Param, ParamKind, REFINE, SHAPES};
use crate::ui::canvas::tools::tool::Target;
use crate::ui::canvas::tools::toolbox::tool_for;
use crate::ui::editor::local::{change_shapes, copy_mask, picked_shapes, remove_shapes, shape_groups};
use crate::ui::editor::state::{Card, Editor, Owner};
use crate::ui::kit::theme::{CONTROL_HEIGHT, CONTROL_RADIUS, font, palette, space};
use crate::ui::kit::{Button, elided, file_name, focus_ring, icon_button, icons, menu, right_aligned, row};
use crate::ui::request::{AppRequest, PathPurpose, Requests};

const ROW_HEIGHT: f32 = 30.0;
/// A longer list scrolls.
const MOST_ROWS: f32 = 8.5;

pub(super) struct MaskList<'a> {
    pub card: &'a Card,
    pub editor: &'a mut Editor,
    pub requests: &'a mut Requests,
}

impl MaskList<'_> {
    pub fn show(&mut self, ui: &mut Ui) {
        let shapes = self.card.step.mask();
        if !self.card.step.filter.own_params().is_empty() {
            menu::separator(ui);
            ui.add_space(-space::S);
        }
        row(ui, 24.0, |ui| self.heading(ui));
        let picked = picked_shapes(self.editor)
            .filter(|_| self.editor.chosen == Some(self.card.id))
            .map(|(group, _)| group);
        let groups = shape_groups(shapes);
        if !groups.is_empty() {
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let height = ROW_HEIGHT * MOST_ROWS.min(groups.len() as f32);
                let list = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                list.show_rows(ui, ROW_HEIGHT, groups.len(), |ui, rows| {
                    for group in &groups[rows] {
                        ui.push_id(group.start, |ui| {
                            self.shape_row(ui, group.clone(), picked.as_ref() == Some(group))
                        });
                    }
                });
            });
        }
        // The card's copy of the step may be a moment older than the editor's.
        if let Some(group) = picked.filter(|group| group.end <= shapes.len()) {
            for param in shapes[group.start]
                .kind
                .params
                .iter()
                .filter(|param| has_control(&shapes[group.start], param))
            {
                ui.push_id(("shape", param.name), |ui| self.control(ui, group.clone(), param));
            }
        }
    }

    fn heading(&mut self, ui: &mut Ui) {
        let (card, label) = (self.card.id, self.card.step.filter.label);
        let count = self.card.step.mask().len();
        let ink = if count > 0 { palette(ui).text } else { palette(ui).weak };
        ui.label(egui::RichText::new("Mask").small().color(ink));
        right_aligned(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let add = ui.add(Button::new("Add shape").icon(icons::ADD).icon_size(11.0).link());
            menu::show(Popup::menu(&add.accessible_name(format!("Add a shape to {label}"))), 190.0, |ui| {
                self.shape_menu(ui)
            });
            if count == 0 {
                return;
            }
            if ui
                .add(icon_button(icons::TRASH, &format!("Remove the mask of {label}")).icon_size(14.0))
                .clicked()
            {
                remove_shapes(self.editor, card, 0..count);
            }
            let copy = ui.add(icon_button(icons::COPY, &format!("Copy the mask of {label}")).icon_size(14.0));
            menu::show(Popup::menu(&copy), 190.0, |ui| self.copy_menu(ui));
        });
    }

    fn shape_menu(&mut self, ui: &mut Ui) {
        for &kind in SHAPES {
            let (label, icon, request) = match tool_for(Target::NewShape(kind)) {
                Some(tool) => (tool.label, tool.icon, AppRequest::UseTool(Target::NewShape(kind))),
                None => ("From a file…", icons::FILE, AppRequest::ChoosePath(PathPurpose::AddMaskFile)),
            };
            if ui.add(menu::Item::new(label).icon(icon)).clicked() {
                self.editor.choose(self.card.id);
                self.requests.push(request);
                ui.close();
            }
        }
    }

    fn copy_menu(&mut self, ui: &mut Ui) {
        let takes_it = |other: &&Card| other.id != self.card.id && !other.step.filter.effect.moves_pixels();
        let others: Vec<Card> = self.editor.cards().iter().filter(takes_it).cloned().collect();
        menu::heading(ui, if others.is_empty() { "Add another step first" } else { "Copy to" });
        ScrollArea::vertical().max_height(10.0 * CONTROL_HEIGHT).show(ui, |ui| {
            for other in others {
                let detail = if other.step.mask().is_empty() { "" } else { "replaces" };
                if ui.add(menu::Item::new(other.step.filter.label).detail(detail)).clicked() {
                    copy_mask(self.editor, self.card.id, other.id);
                    ui.close();
                }
            }
        });
    }

    fn shape_row(&mut self, ui: &mut Ui, group: Range<usize>, is_picked: bool) {
        let (card, shape, palette) = (self.card.id, &self.card.step.mask()[group.start], palette(ui));
        let (name, tool) = (title(shape, group.len()), tool_for(Target::PickedShape(shape.kind)));
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_picked, &name));
        if is_picked || response.contains_pointer() {
            ui.painter().rect_filled(
                rect,
                CONTROL_RADIUS,
                palette.hovered.gamma_multiply(if is_picked { 1.0 } else { 0.5 }),
            );
        }
        focus_ring(ui, &response, rect.shrink(2.0), CONTROL_RADIUS);
        let ink = if is_picked { palette.accent_text } else { palette.weak };
        let icon = tool.map_or(icons::FILE, |tool| tool.icon);
        ui.painter().text(
            rect.left_center() + vec2(6.0, 0.0),
            Align2::LEFT_CENTER,
            icon,
            font::icon(16.0),
            ink,
        );
        let mode = shape.value(&COMBINE);
        let mode = mode[..1].to_uppercase() + &mode[1..];
        let mode = ui.painter().text(
            rect.right_center() - vec2(56.0, 0.0),
            Align2::RIGHT_CENTER,
            mode,
            font::small(),
            palette.weak,
        );
        let ink = if shape.enabled { palette.text } else { palette.weak };
        let text = elided(ui, &name, font::body(), ink, mode.left() - rect.left() - 36.0);
        ui.painter().galley(rect.left_center() + vec2(30.0, -text.size().y / 2.0), text, ink);

        let mut button = |from_right: f32, icon, name: &str| {
            let place = Rect::from_center_size(rect.right_center() - vec2(from_right, 0.0), vec2(24.0, 24.0));
            ui.new_child(UiBuilder::new().max_rect(place))
                .add(icon_button(icon, name).icon_size(14.0))
                .clicked()
        };
        let (eye, verb) = if shape.enabled { (icons::SHOWN, "Hide") } else { (icons::HIDDEN, "Show") };
        match (
            button(39.0, eye, &format!("{verb} {name}")),
            button(15.0, icons::CLOSE, &format!("Remove {name}")),
        ) {
            (true, _) => change_shapes(self.editor, card, group, |shape| shape.enabled ^= true),
            (_, true) => remove_shapes(self.editor, card, group),
            _ if !response.clicked() => {}
            _ => {
                self.editor.choose(card);
                self.editor.picked_shape = Some(group.start);
                self.requests.push(tool.map_or(AppRequest::PutToolDown, |_| {
                    AppRequest::UseTool(Target::PickedShape(shape.kind))
                }));
            }
        }
    }

    fn control(&mut self, ui: &mut Ui, group: Range<usize>, param: &'static Param) {
        let shape = &self.card.step.mask()[group.start];
        let size = self.editor.document.picture.shape.size;
        let extent =
            matches!(param.kind, ParamKind::Length { .. }).then(|| size.width.max(size.height) as f64);
        let owner = Owner { card: self.card.id, shape: Some(group.start) };
        match (ParamControl { values: shape, param, measured: None, extent, has_tool: false }).show(ui) {
            Some(ParamChange::Set(value)) => change_shapes(self.editor, owner.card, group, |shape| {
                drop(shape.set(param.name, value.clone()))
            }),
            Some(ParamChange::ChooseFile) => {
                self.requests.push(AppRequest::ChoosePath(PathPurpose::Param { owner, param }))
            }
            Some(ParamChange::ToggleTool) => {
                self.requests.push(AppRequest::UseTool(Target::PickedShape(shape.kind)))
            }
            Some(ParamChange::Clear | ParamChange::Typed(_)) | None => {}
        }
    }
}

/// What has handles on the picture needs no control here. Strokes have only what suits them all at once.
fn has_control(shape: &MaskShape, param: &Param) -> bool {
    if shape.is(&brush::SHAPE) {
        return [OPACITY.name, COMBINE.name, REFINE.name].contains(&param.name);
    }
    !matches!(param.kind, ParamKind::Position | ParamKind::Positions { .. } | ParamKind::Radii)
}

/// The name of `count` shapes like this one.
fn title(shape: &MaskShape, count: usize) -> String {
    if count > 1 {
        format!("{} strokes", grouped(count))
    } else if shape.is(&luminance::SHAPE) {
        let reaches = [shape.value(&luminance::LOW) <= 0.0, shape.value(&luminance::HIGH) >= 1.0];
        let name = match reaches {
            [true, true] => "Whole picture",
            [true, false] => "Dark tones",
            [false, true] => "Bright tones",
            [false, false] => "Midtones",
        };
        name.into()
    } else if let Some(tool) = tool_for(Target::PickedShape(shape.kind)) {
        tool.label.into()
    } else {
        file_name(Path::new(&shape.get(file::FILE.name).map(|file| file.to_string()).unwrap_or_default()))
    }
}
