//! The middle of the window: the picture, and zooming and panning it.

use egui::emath::GuiRounding;
use egui::{
    CursorIcon, Key, PointerButton, Rect, Response, Role, Sense, TextureHandle, Ui, WidgetInfo, vec2,
};

use super::marks::draft_mark;
use super::probe::PixelProbe;
use super::tools::surface::is_panning;
use super::tools::toolbox::Toolbox;
use super::transform::CanvasTransform;
use super::{navigator, split, zoom_bar};
use crate::base::geometry;
use crate::preview::Pane;
use crate::ui::editor::state::Editor;
use crate::ui::kit::focus_ring;
use crate::ui::kit::theme::{palette, space};

/// What a fitted picture leaves free. A tool's bar needs the room above it, and the zoom bar
/// that below.
const MARGIN: [f32; 2] = [space::XL, 64.0];
/// Points of scrolling that double the zoom.
const SCROLL_PER_OCTAVE: f32 = 240.0;
const KEY_PAN: f32 = 80.0;

/// `overlay` paints directly on the picture, beneath the controls, while no tool is in hand.
pub(crate) fn show(
    ui: &mut Ui,
    editor: &mut Editor,
    tools: &mut Toolbox,
    probe: &mut PixelProbe,
    overlay: impl FnOnce(&Ui, &CanvasTransform),
) {
    let pixels_per_point = ui.pixels_per_point();
    let canvas = ui.max_rect().round_to_pixels(pixels_per_point);
    editor.viewport.screen =
        [canvas.width(), canvas.height()].map(|side| f64::from(side * pixels_per_point).round());
    editor.viewport.margin = MARGIN.map(|margin| f64::from(margin * pixels_per_point));
    let size = editor.shown_size();
    let mut transform =
        CanvasTransform { canvas, pixels_per_point, placement: editor.viewport.place(size), size };

    let response = ui.interact(canvas, ui.auto_id_with("picture"), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Picture"));
    navigate(ui, &response, editor, tools, &transform);
    transform.placement = editor.viewport.place(size);

    paint(ui, editor, &transform);
    if !tools.has_tool() {
        overlay(ui, &transform);
    }
    draft_mark(ui, editor, &transform);
    probe.follow(ui, &response, editor, &transform);
    if tools.has_tool() {
        tools.show_on_canvas(ui, &response, editor, &transform);
    } else {
        split::show(ui, editor, &transform);
    }
    navigator::show(ui, editor, &transform);
    zoom_bar::show(ui, editor, &transform);
}

fn navigate(ui: &Ui, response: &Response, editor: &mut Editor, tools: &Toolbox, transform: &CanvasTransform) {
    let viewport = &mut editor.viewport;
    let is_the_tools = tools.takes_drags() && !is_panning(ui);
    if tools.takes_drags() && !is_the_tools && response.hovered() {
        ui.set_cursor_icon(CursorIcon::Grab);
    }
    if response.dragged() && !(is_the_tools && response.dragged_by(PointerButton::Primary)) {
        viewport.pan(transform.size, transform.device_length(response.drag_delta()));
        if !viewport.is_fitted() {
            ui.set_cursor_icon(CursorIcon::Grabbing);
        }
    }
    if response.has_focus() {
        let filter =
            egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let net =
            |back, forth| ui.input(|input| input.num_presses(back) as f32 - input.num_presses(forth) as f32);
        let by = vec2(net(Key::ArrowLeft, Key::ArrowRight), net(Key::ArrowUp, Key::ArrowDown)) * KEY_PAN;
        if by != egui::Vec2::ZERO {
            viewport.pan(transform.size, transform.device_length(by));
        }
        focus_ring(ui, response, transform.canvas.shrink(3.0), 0);
    }
    let Some(pointer) = response.hover_pos() else { return };
    let factor =
        ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_PER_OCTAVE).exp2());
    if factor != 1.0 {
        viewport.zoom_about(
            transform.size,
            transform.placement.zoom * f64::from(factor),
            transform.device(pointer),
        );
    } else if response.double_clicked() && !tools.has_tool() {
        if viewport.is_fitted() {
            viewport.zoom_about(transform.size, 1.0, transform.device(pointer))
        } else {
            viewport.fit()
        }
    }
}

fn paint(ui: &Ui, editor: &Editor, transform: &CanvasTransform) {
    let is_loading = editor.frame.as_ref().is_none_or(|frame| frame.is_loading);
    if is_loading {
        ui.painter().rect_filled(transform.picture(), 0.0, palette(ui).raised);
    }
    let Some(frame) = &editor.frame else { return };
    let visible = editor.viewport.visible(transform.size);
    let has_alpha = frame.scene.shape.layout.alpha;
    let paint_layer = |layer: &Pane<TextureHandle>, clip: Rect| {
        let painter = ui.painter_at(clip);
        if geometry::Rect::intersection(layer.covered, visible) != visible {
            transform.paint(&painter, &layer.overview, has_alpha);
        }
        transform.paint(&painter, &layer.detail, has_alpha);
    };
    match editor.split.zip(frame.before.as_ref()) {
        Some((split, before)) => {
            let (left, right) = transform.picture().split_left_right_at_fraction(split);
            paint_layer(before, left);
            paint_layer(&frame.after, right);
        }
        None => paint_layer(&frame.after, transform.canvas),
    }
    transform.paint(ui.painter(), &frame.overlays, false);
}
