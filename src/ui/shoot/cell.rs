//! One picture of the filmstrip.

use egui::epaint::{Mesh, Shape};
use egui::{
    Align2, Color32, Painter, Pos2, Rect, Response, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::listing::Entry;
use super::strip::Filmstrip;
use crate::recipe::Rating;
use crate::ui::kit::theme::{CONTROL_RADIUS, font, palette};
use crate::ui::kit::{file_name, icons};
use crate::ui::messages::wording;

pub(super) const CELL: Vec2 = vec2(108.0, 88.0);
const MARKS_HEIGHT: f32 = 14.0;

pub(super) fn show(ui: &Ui, rect: Rect, entry: &Entry, strip: &Filmstrip) -> Response {
    let (painter, palette, marks) = (ui.painter(), palette(ui), strip.marks(entry));
    let (is_open, is_rejected) = (entry.path == strip.open, marks.rating == Rating::Rejected);
    let is_selected = is_open || strip.is_selected(&entry.path);
    // The arrow keys go through the pictures, so Tab need not.
    let response = ui.interact(rect, ui.auto_id_with(&entry.path), Sense::CLICK);
    if is_selected || response.hovered() {
        painter.rect_filled(rect, CONTROL_RADIUS, if is_selected { palette.hovered } else { palette.raised });
    }
    if is_selected {
        let colour = if is_open { palette.accent } else { palette.accent.gamma_multiply(0.55) };
        painter.rect_stroke(rect, CONTROL_RADIUS, (1.5, colour), StrokeKind::Inside);
    }

    let (room, below) = rect.shrink(4.0).split_top_bottom_at_y(rect.bottom() - 3.0 - MARKS_HEIGHT);
    let mut told = file_name(&entry.path);
    match strip.thumbnails.get(&entry.path) {
        Some(Ok(texture)) => {
            let size = texture.resolution_vec2() * (room.size() / texture.resolution_vec2()).min_elem();
            let tint = Color32::WHITE.gamma_multiply(if is_rejected { 0.3 } else { 1.0 });
            painter.image(
                texture.id(),
                Rect::from_center_size(room.center(), size),
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                tint,
            );
        }
        Some(Err(error)) => {
            painter.rect_filled(room, 3, palette.sunken);
            painter.text(
                room.center() - vec2(0.0, 9.0),
                Align2::CENTER_CENTER,
                icons::ERROR,
                font::icon(20.0),
                palette.bad,
            );
            painter.text(
                room.center() + vec2(0.0, 13.0),
                Align2::CENTER_CENTER,
                "Cannot be read",
                font::small(),
                palette.weak,
            );
            told += &format!("\n{}", wording::cause_about(&entry.path, error));
        }
        None => drop(painter.rect_filled(room, 3, palette.sunken)),
    }
    for index in 0..marks.rating.stars() {
        star(
            painter,
            below.left_center() + vec2(7.0 + 11.0 * f32::from(index), 1.0),
            5.0,
            palette.accent_text,
        );
    }
    if is_rejected {
        painter.text(
            below.left_center() + vec2(2.0, 1.0),
            Align2::LEFT_CENTER,
            "Rejected",
            font::small(),
            palette.bad,
        );
    }
    if marks.edit != 0 {
        painter.text(
            below.right_center() + vec2(-2.0, 1.0),
            Align2::RIGHT_CENTER,
            icons::STEPS,
            font::icon(12.0),
            palette.weak,
        );
    }
    let rating = match marks.rating {
        Rating::Rejected => ", rejected".into(),
        Rating::Stars(0) => String::new(),
        Rating::Stars(stars) => format!(", {stars} of 5 stars"),
    };
    response.widget_info(|| {
        WidgetInfo::selected(Role::ListBoxOption, true, is_selected, format!("Thumbnail of {told}{rating}"))
    });
    response.on_hover_text(told)
}

/// The icon font has only a hollow one.
pub(super) fn star(painter: &Painter, centre: Pos2, radius: f32, colour: Color32) {
    let corner = |index: u32| {
        let angle = (index as f32 / 10.0 - 0.25) * std::f32::consts::TAU;
        centre + Vec2::angled(angle) * radius * if index.is_multiple_of(2) { 0.92 } else { 0.42 }
    };
    let mut mesh = Mesh::default();
    mesh.colored_vertex(centre, colour);
    for index in 0..10 {
        mesh.colored_vertex(corner(index), colour);
        mesh.add_triangle(0, index + 1, (index + 1) % 10 + 1);
    }
    // A mesh has hard edges, which the outline smooths.
    painter.extend([Shape::mesh(mesh), Shape::closed_line((0..10).map(corner).collect(), (0.6, colour))]);
}
