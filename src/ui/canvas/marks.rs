//! What lies over the picture: the zoom bar, the split, the eyedropper and the tile plan.

use egui::{
    Align2, Area, CursorIcon, EventFilter, Id, Key, Margin, Order, Pos2, Rect, Response, Sense, Stroke, Ui,
    Vec2, WidgetInfo, lerp, pos2, vec2,
};

use super::transform::CanvasTransform;
use crate::ui::app::state::Session;
use crate::ui::command::Command;
use crate::ui::diagnostics::planner::ExportPlan;
use crate::ui::editor::state::{Editor, Tool};
use crate::ui::kit::theme::{self, DARK, font, overlay, space};
use crate::ui::kit::{Button, focus_ring, icon_button, icons};

pub(crate) fn zoom_bar(ui: &Ui, session: &mut Session, transform: &CanvasTransform) {
    let is_fitted = session.editor.as_ref().is_some_and(|editor| editor.viewport.is_fitted());
    let percent = transform.placement.zoom * 100.0;
    let decimals = usize::from(percent < 9.95) + usize::from(percent < 0.995);
    let area = Area::new(Id::unique("zoom bar")).order(Order::Middle).pivot(Align2::CENTER_BOTTOM);
    let frame = theme::floating(ui).corner_radius(17).inner_margin(Margin::symmetric(space::S as i8, 3));
    let mut button = |ui: &mut Ui, command, button: Button| {
        if ui.add(button).clicked() {
            session.run(command);
        }
    };
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let word = |text, selected| Button::new(text).quiet().selected(selected).min_size(0.0, 24.0);
        button(ui, Command::ZoomOut, icon_button(icons::MINUS, "Zoom out"));
        ui.add_sized([54.0, 24.0], egui::Label::new(format!("{percent:.decimals$}%")));
        button(ui, Command::ZoomIn, icon_button(icons::ADD, "Zoom in"));
        ui.add_space(space::XS);
        button(ui, Command::Fit, word("Fit", is_fitted));
        button(ui, Command::ActualSize, word("100%", !is_fitted && percent == 100.0));
    };
    area.fixed_pos(transform.canvas.center_bottom() - vec2(0.0, space::M)).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 24.0;
        frame.show(ui, |ui| ui.horizontal(contents));
    });
}

/// A few words on a dark pill, readable on any picture.
pub(crate) fn tag(painter: &egui::Painter, at: Pos2, anchor: Align2, text: &str) {
    let galley = painter.layout_no_wrap(text.into(), font::small(), overlay::INK);
    let pill = anchor.anchor_size(at, galley.size() + vec2(space::XL, space::S));
    painter.rect_filled(pill, pill.height() / 2.0, overlay::SHADE);
    painter.galley(pill.center() - galley.size() / 2.0, galley, overlay::INK);
}

/// Says what to do with the tool in hand.
pub(crate) fn hint(ui: &Ui, transform: &CanvasTransform, text: &str) {
    tag(ui.painter(), transform.canvas.center_top() + vec2(0.0, space::L), Align2::CENTER_TOP, text);
}

/// Warns that what is on screen is not yet the real thing.
pub(crate) fn draft_mark(ui: &Ui, editor: &Editor, transform: &CanvasTransform) {
    if editor.frame.as_ref().is_some_and(|frame| frame.is_slow) {
        tag(
            ui.painter(),
            transform.canvas.right_top() + vec2(-space::M, space::M),
            Align2::RIGHT_TOP,
            "Refining…",
        );
    }
}

pub(crate) fn split(ui: &Ui, editor: &mut Editor, transform: &CanvasTransform) {
    let Some(split) = &mut editor.split else { return };
    let picture = transform.picture();
    let x = lerp(picture.x_range(), *split);
    let reach = Rect::from_x_y_ranges(x - 14.0..=x + 14.0, picture.y_range());
    let response = ui.interact(reach, Id::unique("split"), Sense::drag());
    let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::slider(true, f64::from(*split), "Before and after"));
    let mut moved = response.drag_delta().x / picture.width();
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let presses = |key| ui.input(|input| input.num_presses(key)) as f32;
        moved += 0.02 * (presses(Key::ArrowRight) - presses(Key::ArrowLeft));
    }
    if moved != 0.0 {
        let pointer = response.interact_pointer_pos().map(|at| (at.x - picture.left()) / picture.width());
        *split = pointer.unwrap_or(*split + moved).clamp(0.0, 1.0);
        ui.request_repaint();
    }

    let on_picture = ui.painter_at(picture);
    tag(&on_picture, pos2(x - 10.0, picture.top() + space::M), Align2::RIGHT_TOP, "Before");
    tag(&on_picture, pos2(x + 10.0, picture.top() + space::M), Align2::LEFT_TOP, "After");
    let (painter, knob) = (ui.painter(), pos2(x, picture.center().y));
    painter.vline(x, picture.y_range(), (2.0, overlay::INK));
    painter.circle(knob, 13.0, overlay::INK, (1.0, DARK.shadow));
    for (offset, icon) in [(-4.0, icons::CARET_LEFT), (4.0, icons::CARET_RIGHT)] {
        painter.text(knob + vec2(offset, 0.0), Align2::CENTER_CENTER, icon, font::icon(12.0), DARK.panel);
    }
    focus_ring(ui, &response, Rect::from_center_size(knob, Vec2::splat(28.0)), 14);
}

pub(crate) fn eyedropper(ui: &Ui, response: &Response, session: &mut Session, transform: &CanvasTransform) {
    let Some(Tool::Pick { eyedropper, .. }) = session.editor.as_ref().and_then(|editor| editor.tool.as_ref())
    else {
        return;
    };
    let target = eyedropper.target;
    hint(ui, transform, &format!("Click {target}  ·  Esc cancels"));
    // From the keyboard, it picks the middle of the view.
    let position =
        response.interact_pointer_pos().or(response.hover_pos()).unwrap_or(transform.picture().center());
    if transform.picture().contains(position) {
        if response.hovered() {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        if response.clicked() {
            session.pick(transform.to_picture(position), transform.placement.zoom);
        }
    }
}

/// The bands and tiles that an export would use, where they are far enough apart to be told apart.
pub(crate) fn tile_plan(ui: &Ui, plan: &ExportPlan, transform: &CanvasTransform) {
    const LEAST_GAP: f64 = 6.0;
    let (picture, painter) = (transform.picture(), ui.painter_at(transform.picture()));
    let visible = [picture.min, picture.max].map(|corner| transform.to_picture(corner).map(|at| at as usize));
    let is_legible = |pitch: usize| pitch as f64 * transform.placement.zoom >= LEAST_GAP;
    let starts =
        |axis: usize, pitch: usize| (visible[0][axis] / pitch * pitch..=visible[1][axis]).step_by(pitch);
    let at = |position: usize| transform.to_screen([position as f64; 2]);
    let [strong, faint] = [0.7, 0.3].map(|opacity| Stroke::new(1.0, DARK.accent.gamma_multiply(opacity)));
    if is_legible(plan.tile.width) {
        for x in starts(0, plan.tile.width) {
            painter.vline(at(x).x, picture.y_range(), faint);
        }
    }
    if !is_legible(plan.band_rows) {
        return hint(ui, transform, "Zoom in to see the tiles");
    }
    for band in starts(1, plan.band_rows) {
        let pitch = if is_legible(plan.tile.height) { plan.tile.height } else { plan.band_rows };
        for y in (band..band + plan.band_rows).step_by(pitch) {
            painter.hline(picture.x_range(), at(y).y, if y == band { strong } else { faint });
        }
    }
}
