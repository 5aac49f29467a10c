//! The four tiles of `assets/icon.svg`, for the top bar and for the window's icon.

use egui::{Color32, IconData, Rect, Sense, Ui, Vec2, pos2, vec2};

use super::theme::DARK;

/// Each tile's place in a unit square, and its colour.
fn tiles() -> impl Iterator<Item = (Rect, Color32)> {
    [(0.0, 0.0, DARK.accent), (0.55, 0.0, DARK.accent), (0.0, 0.55, DARK.accent), (0.55, 0.55, DARK.weak)]
        .into_iter()
        .map(|(x, y, colour)| (Rect::from_min_size(pos2(x, y), Vec2::splat(0.45)), colour))
}

pub(crate) fn show(ui: &mut Ui, side: f32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    for (tile, colour) in tiles() {
        ui.painter().rect_filled((tile * side).translate(rect.min.to_vec2()), side * 0.1, colour);
    }
}

pub(crate) fn window_icon() -> IconData {
    const SIDE: u32 = 128;
    let plate = (Rect::from_min_max(pos2(4.0, 4.0), pos2(124.0, 124.0)), 26.0, DARK.panel);
    let tiles = tiles().map(|(tile, colour)| ((tile * 80.0).translate(vec2(24.0, 24.0)), 8.0, colour));
    let shapes: Vec<_> = std::iter::once(plate).chain(tiles).collect();
    let pixel = |index: u32| {
        let centre = pos2((index % SIDE) as f32 + 0.5, (index / SIDE) as f32 + 0.5);
        shapes.iter().fold(Color32::TRANSPARENT, |below, &(rect, radius, colour)| {
            let coverage = radius + 0.5 - rect.shrink(radius).distance_to_pos(centre);
            below.blend(colour.gamma_multiply(coverage.clamp(0.0, 1.0)))
        })
    };
    let rgba = (0..SIDE * SIDE).flat_map(|index| pixel(index).to_srgba_unmultiplied()).collect();
    IconData { rgba, width: SIDE, height: SIDE }
}
