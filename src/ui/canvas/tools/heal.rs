//! The heal tool: a click makes a spot and a drag a stroke, and either finds its own source.

use egui::{Context, Key, Response, Ui};

use super::bar;
use super::stroke::{Point, Stroke, distance, moved};
use super::surface::{Grip, Held, Surface};
use super::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::base::error::Result;
use crate::filters::heal::{self, AT, FEATHER, MODE, RADIUS, SOURCE};
use crate::filters::{Effect, Length, Position, Spot, Step};
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::local::{add_spot, dust_step, spot_owner};
use crate::ui::editor::options::{Tip, ToolOptions};
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{DARK, overlay};
use crate::ui::kit::{icon_button, icons, labelled_switch};

pub(crate) static HEAL_TOOL: ToolKind =
    ToolKind { label: "Heal", title: "Heal and clone", icon: icons::HEAL, key: Some(Key::H), accepts, start };

#[derive(Default)]
struct HealTool {
    held: Option<Held>,
    stroke: Option<Stroke>,
    /// Whether the picked spot was picked by its pin. The options are then its own, and not just the next spot's.
    is_revising: bool,
}

fn accepts(target: Target) -> bool {
    match target {
        Target::Picture => true,
        Target::NewStep(filter) | Target::Step { filter, .. } => filter.effect == Effect::Spots,
        _ => false,
    }
}

fn start(editor: &mut Editor, target: Target) -> Result<Box<dyn CanvasTool>> {
    match target {
        Target::NewStep(filter) => drop(editor.add(Step::new(filter))?),
        Target::Step { card, .. } => editor.choose(card),
        _ => {}
    }
    editor.picked_spot = None;
    Ok(Box::new(HealTool::default()))
}

fn picked(editor: &Editor) -> Option<Spot> {
    spot_owner(editor)?.1.spots().get(editor.picked_spot?).cloned()
}

/// Replaces the picked spot, or with `None` removes it.
fn replace_picked(editor: &mut Editor, spot: Option<Spot>) {
    let (Some((card, _)), Some(index)) = (spot_owner(editor), editor.picked_spot) else { return };
    editor.picked_spot.take_if(|_| spot.is_none());
    let replace = |step: &mut Step| {
        step.spots_mut().splice(index..=index, spot);
        Ok(())
    };
    editor.change(card, replace).ok();
}

/// Finds a source for a spot, which is then kept with it, so that it is the same at every zoom.
fn with_source(
    ctx: &Context,
    editor: &mut Editor,
    mut spot: Spot,
    edit: impl FnOnce(&mut Editor, Spot) -> Result<()> + Send + 'static,
) {
    let Some(scene) = editor.frame.as_ref().map(|frame| frame.scene.clone()) else { return };
    let step =
        spot_owner(editor).and_then(|(card, _)| editor.index_of(card)).unwrap_or(editor.leading_retouches());
    let find = move || {
        if let Some(source) = scene.source_for(step, &spot)? {
            spot.put(&SOURCE, source);
        }
        Ok(spot)
    };
    editor.edit_later(ctx, "heal", find, edit);
}

fn find_new_source(ctx: &Context, editor: &mut Editor, spot: Spot) {
    with_source(ctx, editor, spot.clone(), move |editor, found| {
        if picked(editor) == Some(spot) {
            replace_picked(editor, Some(found));
        }
        Ok(())
    });
}

impl HealTool {
    fn draw(&mut self, surface: &Surface, editor: &mut Editor) {
        let ToolOptions { heal: tip, heal_mode, .. } = editor.options;
        let radius = surface.radius_of(tip);
        let Some(press) = surface.press(&mut self.held) else { return };
        if press.is_new {
            self.stroke = Some(Stroke::new(press.from, radius, surface.pixel()));
            (editor.picked_spot, self.is_revising) = (None, false);
        }
        let Some(stroke) = &mut self.stroke else { return };
        for &point in &press.path {
            stroke.push(point);
        }
        surface.outline(&stroke.points(), radius, DARK.accent);
        let reach = surface.transform.picture().expand((radius / surface.pixel()) as f32);
        if press.is_over && (press.is_drag || reach.contains(surface.on_screen(press.from))) {
            let at = if press.is_drag { stroke.positions() } else { [Position::at(press.from)].into() };
            let mut spot = heal::spot(at, Length::Pixels(radius));
            spot.put(&MODE, heal_mode);
            spot.put(&FEATHER, tip.feather);
            with_source(surface.ui, editor, spot, add_spot);
        }
    }

    /// Shows a pin on each spot that is not picked. Returns the one that is pressed.
    fn show_others(surface: &Surface, editor: &Editor) -> Option<usize> {
        let mut pressed = None;
        for (index, spot) in spot_owner(editor)?
            .1
            .spots()
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != editor.picked_spot)
        {
            let at = spot.value(&AT);
            let Some(pin) = surface.handle("Spot", index + 1, at[0].in_pixels(surface.size), Grip::Faint)
            else {
                continue;
            };
            if pin.response.hovered() {
                surface.outline(
                    &surface.points_of(&at),
                    spot.value(&RADIUS).in_pixels(surface.size),
                    overlay::INK,
                );
            }
            if pin.response.is_pointer_button_down_on() || pin.response.clicked() {
                pressed = Some(index);
            }
        }
        pressed
    }

    fn show_picked(surface: &Surface, editor: &mut Editor, mut spot: Spot, number: usize) {
        let (points, radius) =
            (surface.points_of(&spot.value(&AT)), spot.value(&RADIUS).in_pixels(surface.size));
        let before = spot.clone();
        surface.outline(&points, radius, overlay::INK);
        if let Some(source) = spot.optional(&SOURCE).map(|source| source.in_pixels(surface.size)) {
            let copied: Vec<Point> = points.iter().map(|&point| moved(point, points[0], source)).collect();
            surface.outline(&copied, radius, DARK.accent);
            surface.arrow(source, points[0], radius);
            if let Some(to) = surface.moved("Source", source, Grip::Disc((radius / surface.pixel()) as f32)) {
                spot.put(&SOURCE, Position::at(to));
            }
        }
        // It has the name of its pin, so that one press both picks it and drags it.
        if let Some(to) =
            surface.handle("Spot", number, points[0], Grip::Plain).and_then(|handle| handle.moved_to)
        {
            spot.put(&AT, points.iter().map(|&point| Position::at(moved(point, points[0], to))).collect());
        }
        let edge = [points[0][0] + radius * 0.5f64.sqrt(), points[0][1] + radius * 0.5f64.sqrt()];
        if radius > 14.0 * surface.pixel()
            && let Some(to) = surface.moved("Radius", edge, Grip::Plain)
        {
            spot.put(&RADIUS, Length::Pixels((distance(points[0], to) * 10.0).round() / 10.0));
        }
        if spot != before {
            replace_picked(editor, Some(spot));
        }
    }

    fn show_bar(&self, ui: &mut Ui, editor: &mut Editor) {
        let options = &mut editor.options;
        let mut has_changed =
            bar::choice(ui, &mut options.heal_mode, &[("heal", "Heal"), ("clone", "Clone")]);
        bar::size(ui, &mut options.heal);
        has_changed |=
            bar::percentage(ui, "Feather", &mut options.heal.feather, ToolOptions::default().heal.feather);
        let picked = picked(editor);
        if let Some(mut spot) = picked.clone().filter(|_| has_changed && self.is_revising) {
            spot.put(&MODE, editor.options.heal_mode);
            spot.put(&FEATHER, editor.options.heal.feather);
            replace_picked(editor, Some(spot));
        }
        let mut button = |icon, name| ui.add_enabled(picked.is_some(), icon_button(icon, name)).clicked();
        match (button(icons::AGAIN, "Find another source"), button(icons::TRASH, "Remove the spot"), picked) {
            (true, _, Some(spot)) => find_new_source(ui, editor, spot),
            (_, true, Some(_)) => replace_picked(editor, None),
            _ => {}
        }
        if dust_step(editor).is_some() {
            labelled_switch(ui, "Show dust", &mut editor.overlays.dust);
        }
    }
}

impl CanvasTool for HealTool {
    fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) -> ToolStatus {
        bar::show(ui, transform.canvas, "Heal", |ui| self.show_bar(ui, editor));
        let Some(surface) = Surface::new(ui, response, editor, transform) else { return ToolStatus::InUse };
        self.draw(&surface, editor);
        // The marks go with the pointer, so that the result can be judged without them.
        if surface.has_pointer()
            || ui.memory(|memory| memory.focused().is_some())
            || ui.dragged_id().is_some()
        {
            let pressed = Self::show_others(&surface, editor);
            if let Some((spot, index)) = picked(editor).zip(editor.picked_spot) {
                Self::show_picked(&surface, editor, spot, index + 1);
            }
            if pressed.is_some() {
                (editor.picked_spot, self.is_revising) = (pressed, true);
                if let Some(spot) = picked(editor) {
                    (editor.options.heal_mode, editor.options.heal.feather) =
                        (spot.value(&MODE), spot.value(&FEATHER));
                    if spot.optional(&SOURCE).is_none() {
                        find_new_source(ui, editor, spot);
                    }
                }
            }
        }
        if picked(editor).is_some() && surface.wants_removal() {
            replace_picked(editor, None);
        }
        surface.show_tip(editor.options.heal, overlay::INK);
        ToolStatus::InUse
    }

    fn hint(&self) -> &'static str {
        "Click a spot or drag along a hair  ·  [ ] size  ·  Page Down goes through at 100%"
    }

    fn tip<'a>(&self, options: &'a mut ToolOptions) -> Option<&'a mut Tip> {
        Some(&mut options.heal)
    }

    fn takes_drags(&self) -> bool {
        true
    }
}
