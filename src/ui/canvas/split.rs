//! The line between before and after, which can be dragged.

use egui::{Align2, CursorIcon, EventFilter, Id, Key, Rect, Sense, Ui, Vec2, WidgetInfo, lerp, pos2, vec2};

use super::marks::tag;
use super::transform::CanvasTransform;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{DARK, font, overlay, space};
use crate::ui::kit::{focus_ring, icons};

pub(crate) fn show(ui: &Ui, editor: &mut Editor, transform: &CanvasTransform) {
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
    let painter = ui.painter();
    let knob = pos2(x, picture.center().y);
    painter.vline(x, picture.y_range(), (2.0, overlay::INK));
    painter.circle(knob, 13.0, overlay::INK, (1.0, DARK.shadow));
    for (offset, icon) in [(-4.0, icons::CARET_LEFT), (4.0, icons::CARET_RIGHT)] {
        painter.text(knob + vec2(offset, 0.0), Align2::CENTER_CENTER, icon, font::icon(12.0), DARK.panel);
    }
    focus_ring(ui, &response, Rect::from_center_size(knob, Vec2::splat(28.0)), 14);
}
