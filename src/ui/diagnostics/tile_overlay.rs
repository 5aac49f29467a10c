//! The tile plan, drawn over the picture.

use egui::{Stroke, Ui};

use super::planner::ExportPlan;
use crate::ui::canvas::marks::instruction;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::kit::theme::DARK;

/// Lines that would be fewer screen pixels apart than this are left out.
const LEAST_GAP: f64 = 6.0;

pub(crate) fn show(ui: &Ui, plan: &ExportPlan, transform: &CanvasTransform) {
    let picture = transform.picture();
    let painter = ui.painter_at(picture);
    let [left, top] = transform.to_picture(picture.min).map(|at| at as usize);
    let [right, bottom] = transform.to_picture(picture.max).map(|at| at as usize);
    let is_legible = |pitch: usize| pitch as f64 * transform.placement.zoom >= LEAST_GAP;
    let [strong, faint] = [0.7, 0.3].map(|opacity| Stroke::new(1.0, DARK.accent.gamma_multiply(opacity)));
    if is_legible(plan.tile.width) {
        for x in starts(left, right, plan.tile.width) {
            painter.vline(transform.to_screen([x as f64, 0.0]).x, picture.y_range(), faint);
        }
    }
    if !is_legible(plan.band_rows) {
        return instruction(ui, transform, "Zoom in to see the tiles");
    }
    let pitch = if is_legible(plan.tile.height) { plan.tile.height } else { plan.band_rows };
    for band in starts(top, bottom, plan.band_rows) {
        for y in (band..band + plan.band_rows).step_by(pitch) {
            let stroke = if y == band { strong } else { faint };
            painter.hline(picture.x_range(), transform.to_screen([0.0, y as f64]).y, stroke);
        }
    }
}

/// Where the pieces of length `pitch` that cover `first..=last` begin.
fn starts(first: usize, last: usize, pitch: usize) -> impl Iterator<Item = usize> {
    (first / pitch * pitch..=last).step_by(pitch)
}
