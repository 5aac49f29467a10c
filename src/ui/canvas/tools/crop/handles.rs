//! The crop tool on the canvas: the frame, its handles, and the line that levels the horizon.

use egui::{Align2, CursorIcon, PointerButton, Pos2, Rect, Response, StrokeKind, Ui, lerp, vec2};

use super::frame::{CropFrame, Edges, Grip};
use crate::ui::canvas::marks::{instruction, tag};
use crate::ui::canvas::tools::surface::is_panning;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::kit::theme::{DARK, overlay, space};

/// How near to an edge the pointer must be to take hold of it.
const REACH: f32 = 12.0;
const HANDLE_LENGTH: f32 = 20.0;
const HANDLE_WIDTH: f32 = 3.0;
/// A shorter line says too little about an angle.
const SHORTEST_LINE: f32 = 16.0;

#[derive(Clone, Copy)]
pub(crate) struct Drag {
    from: Pos2,
    to: Pos2,
    edges: Edges,
    grip: Grip,
}

pub(crate) fn show(
    ui: &Ui,
    response: &Response,
    frame: &mut CropFrame,
    transform: &CanvasTransform,
    drag: &mut Option<Drag>,
) {
    if response.drag_started_by(PointerButton::Primary)
        && !is_panning(ui)
        && let Some(from) = ui.input(|input| input.pointer.press_origin())
    {
        *drag = Some(Drag::begin(from, frame, transform));
    }
    if let Some(drag) = drag {
        drag.follow(response, frame, transform);
    }
    if !response.dragged() {
        *drag = None;
    }

    let outline = on_screen(frame.edges, transform);
    paint_frame(ui, transform, outline);
    if frame.levelling {
        instruction(ui, transform, "Drag along the horizon, or along anything upright");
        if let Some(drag) = drag {
            ui.painter().line_segment([drag.from, drag.to], (4.0, overlay::SHADE));
            ui.painter().line_segment([drag.from, drag.to], (2.0, DARK.accent));
        }
    } else if drag.is_some() {
        let below_top = outline.intersect(transform.canvas).center_top() + vec2(0.0, space::M);
        tag(ui.painter(), below_top, Align2::CENTER_TOP, &frame.kept().size().to_string());
    }
    if let Some(pointer) = response.hover_pos().filter(|_| !is_panning(ui)) {
        let grip = drag.map(|drag| drag.grip).or_else(|| grip_at(outline, pointer));
        ui.set_cursor_icon(cursor(grip, frame));
    }
}

impl Drag {
    fn begin(from: Pos2, frame: &CropFrame, transform: &CanvasTransform) -> Self {
        match grip_at(on_screen(frame.edges, transform), from) {
            Some(grip) if grip != [0, 0] || !frame.keeps_all() => {
                Self { from, to: from, edges: frame.edges, grip }
            }
            // Anywhere else, a new frame is drawn from this point.
            _ => {
                let point = transform.to_picture(from);
                let edges = [0, 1].map(|axis| [(point[axis] / sides(transform)[axis]).clamp(0.0, 1.0); 2]);
                Self { from, to: from, edges, grip: [1, 1] }
            }
        }
    }

    fn follow(&mut self, response: &Response, frame: &mut CropFrame, transform: &CanvasTransform) {
        self.to = response.interact_pointer_pos().unwrap_or(self.to);
        let by = transform.device_length(self.to - self.from).map(|device| device / transform.placement.zoom);
        if !frame.levelling {
            let is_new = self.edges[0][0] == self.edges[0][1];
            let grip = if is_new { by.map(|by| if by < 0.0 { -1 } else { 1 }) } else { self.grip };
            frame.drag(self.edges, grip, by);
        } else if response.drag_stopped() && self.from.distance(self.to) >= SHORTEST_LINE {
            frame.level_along(by);
            frame.levelling = false;
        }
    }
}

fn sides(transform: &CanvasTransform) -> [f64; 2] {
    [transform.size.width as f64, transform.size.height as f64]
}

/// The edges are placed as fractions, since the picture on screen may lag behind the angle.
fn on_screen(edges: Edges, transform: &CanvasTransform) -> Rect {
    let [[left, right], [top, bottom]] = edges;
    let [width, height] = sides(transform);
    Rect {
        min: transform.to_screen([left * width, top * height]),
        max: transform.to_screen([right * width, bottom * height]),
    }
}

fn cursor(grip: Option<Grip>, frame: &CropFrame) -> CursorIcon {
    match grip {
        _ if frame.levelling => CursorIcon::Crosshair,
        None => CursorIcon::Crosshair,
        Some([0, 0]) if frame.keeps_all() => CursorIcon::Crosshair,
        Some([0, 0]) => CursorIcon::Move,
        Some([_, 0]) => CursorIcon::ResizeHorizontal,
        Some([0, _]) => CursorIcon::ResizeVertical,
        Some([x, y]) if x == y => CursorIcon::ResizeNwSe,
        Some(_) => CursorIcon::ResizeNeSw,
    }
}

fn grip_at(frame: Rect, pointer: Pos2) -> Option<Grip> {
    frame.expand(REACH).contains(pointer).then(|| {
        [0, 1].map(|axis| {
            let reach = REACH.min(frame.size()[axis] / 3.0);
            i8::from(pointer[axis] > frame.max[axis] - reach)
                - i8::from(pointer[axis] < frame.min[axis] + reach)
        })
    })
}

fn paint_frame(ui: &Ui, transform: &CanvasTransform, frame: Rect) {
    let painter = ui.painter();
    let picture = transform.picture();
    let beside = picture.with_min_y(frame.top()).with_max_y(frame.bottom());
    for outside in [
        picture.with_max_y(frame.top()),
        picture.with_min_y(frame.bottom()),
        beside.with_max_x(frame.left()),
        beside.with_min_x(frame.right()),
    ] {
        let outside = outside.intersect(picture);
        if outside.is_positive() {
            painter.rect_filled(outside, 0.0, overlay::SHADE);
        }
    }
    for third in [1.0 / 3.0, 2.0 / 3.0] {
        painter.vline(lerp(frame.x_range(), third), frame.y_range(), (1.0, overlay::FAINT_INK));
        painter.hline(frame.x_range(), lerp(frame.y_range(), third), (1.0, overlay::FAINT_INK));
    }
    painter.rect_stroke(frame, 0.0, (1.0, overlay::INK), StrokeKind::Inside);

    // The handles are the parts of a thick outline that show through eight small windows.
    let outline = frame.expand(HANDLE_WIDTH - 1.0);
    for (x, y) in [0.0, 0.5, 1.0].into_iter().flat_map(|x| [0.0, 0.5, 1.0].map(|y| (x, y))) {
        let span = |at: f32| if at == 0.5 { HANDLE_LENGTH * 1.2 } else { HANDLE_LENGTH * 2.0 };
        if (x, y) != (0.5, 0.5) {
            let window = Rect::from_center_size(outline.lerp_inside([x, y]), vec2(span(x), span(y)));
            ui.painter_at(window).rect_stroke(outline, 0.0, (HANDLE_WIDTH, DARK.accent), StrokeKind::Inside);
        }
    }
}
