//! A small copy of the picture that shows which part is in view, and moves the view.

use egui::{CursorIcon, Id, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::transform::CanvasTransform;
use crate::preview::Viewport;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{self, DARK, space};

const LARGEST: Vec2 = vec2(176.0, 124.0);

pub(crate) fn show(ui: &Ui, editor: &mut Editor, transform: &CanvasTransform) {
    let visible = editor.viewport.visible(transform.size);
    let Some(frame) = editor.frame.as_ref().filter(|_| visible != transform.size.rect()) else { return };
    let sides = vec2(transform.size.width as f32, transform.size.height as f32);
    let size = (sides * (LARGEST / sides).min_elem()).max(Vec2::splat(space::L)).round();
    let canvas =
        Rect::from_min_size(transform.canvas.right_bottom() - size - Vec2::splat(space::L + 2.0), size);
    let mut small = CanvasTransform { canvas, ..*transform };
    small.placement = Viewport::fitted(small.device_length(size)).place(transform.size);

    let response = ui.interact(canvas.expand(space::XS), Id::unique("navigator"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Navigator"));
    if let Some(pointer) = response.on_hover_and_drag_cursor(CursorIcon::Move).interact_pointer_pos() {
        let before = editor.viewport;
        editor.viewport.look_at(transform.size, small.to_picture(pointer));
        if editor.viewport != before {
            ui.request_repaint();
        }
    }
    let painter = ui.painter();
    painter.add(theme::floating(ui).corner_radius(6).inner_margin(space::XS).paint(canvas));
    small.paint(painter, &frame.after.overview, frame.scene.shape.layout.alpha);
    let view = small.rect_of(visible);
    let view = Rect::from_center_size(view.center(), view.size().max(Vec2::splat(5.0)));
    painter.rect_stroke(view, 1.0, (1.0, DARK.veil), StrokeKind::Outside);
    painter.rect_stroke(view, 1.0, (1.5, DARK.accent), StrokeKind::Inside);
}
