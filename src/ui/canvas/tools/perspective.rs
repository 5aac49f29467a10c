//! The perspective tool: guides along what should be upright or level, or four corners.

use std::sync::Arc;

use egui::{Key, Response, Ui, vec2};

use super::bar;
use super::stroke::{Point, between};
use super::surface::{Grip, Held, Surface};
use super::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::base::error::Result;
use crate::filters::perspective::{CORNERS, FILTER, GUIDES, MOST_GUIDES};
use crate::filters::{Param, Position, Step, Tool};
use crate::preview::Show;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::state::{CardId, Editor};
use crate::ui::kit::theme::{DARK, overlay};
use crate::ui::kit::{icon_button, icons, labelled_switch};

pub(crate) static PERSPECTIVE_TOOL: ToolKind = ToolKind {
    label: "Perspective",
    title: "Perspective",
    icon: icons::PERSPECTIVE,
    key: Some(Key::P),
    accepts,
    start,
};

const CORNER_NAMES: [&str; 4] =
    ["Top left corner", "Top right corner", "Bottom right corner", "Bottom left corner"];

struct PerspectiveTool {
    /// The step is made by the first guide or corner.
    card: Option<CardId>,
    /// The name of the parameter that it draws.
    mode: &'static str,
    /// Otherwise the picture is shown as it reaches the step, where handles do not move under the pointer.
    shows_result: bool,
    held: Option<Held>,
}

fn accepts(target: Target) -> bool {
    match target {
        Target::Picture => true,
        Target::Step { filter, .. } => filter.presentation.tool == Some(Tool::Perspective),
        _ => false,
    }
}

fn start(editor: &mut Editor, target: Target) -> Result<Box<dyn CanvasTool>> {
    let last =
        editor.cards().iter().rfind(|card| card.step.filter.presentation.tool == Some(Tool::Perspective));
    let card = if let Target::Step { card, .. } = target { Some(card) } else { last.map(|card| card.id) };
    let has_corners =
        card.and_then(|card| editor.step(card)).is_some_and(|step| step.optional(&CORNERS).is_some());
    let mode = if has_corners { CORNERS.name } else { GUIDES.name };
    Ok(Box::new(PerspectiveTool { card, mode, shows_result: false, held: None }))
}

impl PerspectiveTool {
    fn points(
        &self,
        param: &Param<Arc<[Position]>>,
        surface: &Surface,
        editor: &Editor,
    ) -> Option<Vec<Point>> {
        Some(surface.points_of(&editor.step(self.card?)?.optional(param)?))
    }

    /// With no points, the parameter is left out.
    fn set(&mut self, param: &Param<Arc<[Position]>>, points: &[Point], editor: &mut Editor) {
        // Undo may have taken the step away.
        self.card = self
            .card
            .filter(|&card| editor.step(card).is_some())
            .or_else(|| editor.add(Step::new(&FILTER)).ok());
        let Some(card) = self.card else { return };
        let changed = editor.change(card, |step| {
            step.clear(param.name);
            step.put(param, points.iter().copied().map(Position::at).collect());
            Ok(())
        });
        changed.ok();
    }

    fn guides(&mut self, surface: &Surface, editor: &mut Editor) {
        let before = self.points(&GUIDES, surface, editor).unwrap_or_default();
        let mut ends = Vec::new();
        for (guide, number) in before.as_chunks::<2>().0.iter().zip(1..) {
            // The whole line shows how well it follows a wall.
            surface.line_on_picture(
                [-20.0, 21.0].map(|share| between(guide[0], guide[1], share)),
                overlay::FAINT_INK,
            );
            surface.line(*guide, DARK.accent);
            let handles = [("Start of guide", guide[0]), ("End of guide", guide[1])]
                .map(|(name, end)| surface.handle(name, number, end, Grip::Plain));
            let is_removed = handles.iter().flatten().any(|handle| {
                handle.response.secondary_clicked()
                    || (handle.response.hovered() || handle.response.has_focus()) && surface.wants_removal()
            });
            ends.extend(
                handles
                    .iter()
                    .zip(guide)
                    .filter(|_| !is_removed)
                    .map(|(handle, &end)| handle.as_ref().and_then(|handle| handle.moved_to).unwrap_or(end)),
            );
        }
        match surface.press(&mut self.held).filter(|_| ends.len() < 2 * MOST_GUIDES) {
            Some(press) if press.is_drag && press.is_over => ends.extend([press.from, press.to]),
            Some(press) if press.is_drag => surface.line([press.from, press.to], DARK.accent),
            // The keyboard cannot drag, so Enter makes an upright guide whose ends it can move.
            Some(press) if press.is_over && surface.ui.input(|input| input.key_pressed(Key::Enter)) => {
                ends.extend(
                    [-100.0, 100.0]
                        .map(|by| surface.on_source(surface.on_screen(press.from) + vec2(0.0, by))),
                );
            }
            _ => {}
        }
        surface.show_crosshair();
        if ends != before {
            self.set(&GUIDES, &ends, editor);
        }
    }

    fn corners(&mut self, surface: &Surface, editor: &mut Editor) {
        let shown = surface.transform.picture();
        let inset = shown.shrink2(shown.size() * 0.15);
        let first = || {
            [inset.left_top(), inset.right_top(), inset.right_bottom(), inset.left_bottom()]
                .map(|corner| surface.on_source(corner))
                .to_vec()
        };
        let before = self.points(&CORNERS, surface, editor).unwrap_or_else(first);
        surface.line((0..5).map(|index| before[index % 4]), DARK.accent);
        let moved = Vec::from_iter(
            CORNER_NAMES
                .iter()
                .zip(&before)
                .map(|(name, &corner)| surface.moved(name, corner, Grip::Main).unwrap_or(corner)),
        );
        if moved != before {
            self.set(&CORNERS, &moved, editor);
        }
    }
}

impl CanvasTool for PerspectiveTool {
    fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) -> ToolStatus {
        bar::show(ui, transform.canvas, "Perspective", |ui| {
            bar::choice(ui, &mut self.mode, &[(GUIDES.name, GUIDES.label), (CORNERS.name, CORNERS.label)]);
            labelled_switch(ui, "Show result", &mut self.shows_result);
            if ui.add_enabled(self.card.is_some(), icon_button(icons::TRASH, "Start again")).clicked()
                && let Some(card) = self.card
            {
                editor.replace(card, Step::new(&FILTER)).ok();
            }
        });
        match Surface::new(ui, response, editor, transform).filter(|_| !self.shows_result) {
            Some(surface) if self.mode == GUIDES.name => self.guides(&surface, editor),
            Some(surface) => self.corners(&surface, editor),
            None => {}
        }
        ToolStatus::InUse
    }

    fn hint(&self) -> &'static str {
        if self.mode == GUIDES.name {
            "Drag along two or more upright or level edges  ·  Right-click removes a guide  ·  Esc applies"
        } else {
            "Drag each handle onto a corner of the subject  ·  Esc applies"
        }
    }

    fn steps_shown(&self, editor: &Editor) -> Show {
        match self.card.and_then(|card| editor.index_of(card)) {
            Some(index) if !self.shows_result => Show::Uncropped(index),
            _ => Show::Result,
        }
    }

    fn takes_drags(&self) -> bool {
        !self.shows_result && self.mode == GUIDES.name
    }
}
