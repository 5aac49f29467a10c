//! The middle of the window: the picture, and zooming and panning it.

use std::sync::Arc;

use egui::emath::GuiRounding;
use egui::{
    CursorIcon, Key, PointerButton, Rect, Response, Role, Sense, TextureHandle, Ui, WidgetInfo, vec2,
};

use super::tools::crop::handles;
use super::transform::CanvasTransform;
use super::{marks, navigator};
use crate::base::geometry;
use crate::preview::{Layer, Scene};
use crate::ui::app::state::Session;
use crate::ui::editor::state::{Editor, Tool};
use crate::ui::kit::Task;
use crate::ui::kit::theme::{palette, space};

/// What a fitted picture leaves free. The zoom bar needs the room below it.
const MARGIN: [f32; 2] = [space::XL, 56.0];
/// Points of scrolling that double the zoom.
const SCROLL_PER_OCTAVE: f32 = 240.0;
const KEY_PAN: f32 = 80.0;

#[derive(Default)]
pub(crate) struct Canvas {
    /// The pixel under the pointer.
    pub(crate) pointer: Option<[usize; 2]>,
    /// Its samples, or those of the last pixel until they arrive.
    pub(crate) samples: Option<Vec<f32>>,
    probe: Option<Task<Option<Vec<f32>>>>,
    /// What was last probed. The weak reference keeps the address from being reused.
    probed: Option<([usize; 2], std::sync::Weak<Scene>)>,
    crop_drag: Option<handles::Drag>,
}

impl Canvas {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(editor) = &mut session.editor else { return };
        let pixels_per_point = ui.pixels_per_point();
        let canvas = ui.max_rect().round_to_pixels(pixels_per_point);
        editor.viewport.screen =
            [canvas.width(), canvas.height()].map(|side| f64::from(side * pixels_per_point).round());
        editor.viewport.margin = MARGIN.map(|margin| f64::from(margin * pixels_per_point));
        let size = editor.shown_size();
        let transform_of = |editor: &Editor| CanvasTransform {
            canvas,
            pixels_per_point,
            placement: editor.viewport.place(size),
            size,
        };

        let response = ui.interact(canvas, ui.auto_id_with("picture"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Picture"));
        let before_moving = transform_of(editor);
        navigate(ui, &response, editor, &before_moving);
        let transform = transform_of(editor);
        paint(ui, editor, &transform);
        if let Some(plan) =
            session.planner.plan.as_ref().filter(|_| session.shows_tiles && editor.tool.is_none())
        {
            marks::tile_plan(ui, plan, &transform);
        }
        marks::draft_mark(ui, editor, &transform);
        self.read_pixel(ui, &response, editor, &transform);

        match editor.tool {
            Some(Tool::Crop { .. }) => handles::show(ui, &response, editor, &transform, &mut self.crop_drag),
            Some(Tool::Pick { .. }) => marks::eyedropper(ui, &response, session, &transform),
            None => marks::split(ui, editor, &transform),
        }
        if let Some(editor) = &mut session.editor {
            navigator::show(ui, editor, &transform);
        }
        marks::zoom_bar(ui, session, &transform);
    }

    /// Keeps one question in flight at a time, and always comes to the latest.
    fn read_pixel(&mut self, ui: &Ui, response: &Response, editor: &Editor, transform: &CanvasTransform) {
        let position = response.hover_pos().filter(|position| transform.picture().contains(*position));
        let limits = [transform.size.width - 1, transform.size.height - 1];
        let pointer =
            position.map(|at| [0, 1].map(|axis| (transform.to_picture(at)[axis] as usize).min(limits[axis])));
        if let Some(samples) = Task::finished(&mut self.probe) {
            self.samples = samples.ok().flatten();
            ui.request_repaint();
        }
        if std::mem::replace(&mut self.pointer, pointer) != pointer {
            ui.request_repaint();
        }
        let Some((pixel, frame)) = pointer.zip(editor.frame.as_ref()) else { return };
        let scene = Arc::downgrade(&frame.scene);
        let is_known = self.probed.as_ref().is_some_and(|(at, of)| *at == pixel && of.ptr_eq(&scene));
        if !is_known && self.probe.is_none() && !response.dragged() {
            self.probed = Some((pixel, scene));
            let scene = frame.scene.clone();
            self.probe = Some(Task::spawn(ui, move || scene.pixel_at(pixel)));
        }
    }
}

fn navigate(ui: &Ui, response: &Response, editor: &mut Editor, transform: &CanvasTransform) {
    let (is_cropping, has_tool) = (editor.crop_tool().is_some(), editor.tool.is_some());
    let viewport = &mut editor.viewport;
    if response.dragged() && !(is_cropping && response.dragged_by(PointerButton::Primary)) {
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
        crate::ui::kit::focus_ring(ui, response, transform.canvas.shrink(3.0), 0);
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
    } else if response.double_clicked() && !has_tool {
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
    let paint_layer = |layer: &Layer<TextureHandle>, clip: Rect| {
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
}
