//! The canvas as a tool sees it: presses, handles and outlines, all placed on the upright source.

use std::f64::consts::TAU;
use std::sync::Arc;

use egui::{
    Color32, CursorIcon, Event, EventFilter, Id, Key, PointerButton, Pos2, Rect, Response, Role, Sense,
    Shape, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::stroke::{Point, between, distance, edge_of};
use crate::base::geometry::{Affine, Size};
use crate::base::mapping::Mapping;
use crate::filters::Position;
use crate::preview::Scene;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::options::Tip;
use crate::ui::editor::state::Editor;
use crate::ui::kit::focus_ring;
use crate::ui::kit::theme::{DARK, overlay};

/// How near the pointer must be to take hold of a handle, and how far it must go for a press to be a drag.
const REACH: f32 = 8.0;
const LEAST_DRAG: f64 = 5.0;

/// Whether a drag pans, whatever tool is in hand.
pub(crate) fn is_panning(ui: &Ui) -> bool {
    !ui.text_edit_focused() && ui.input(|input| input.key_down(Key::Space))
}

pub(super) struct Surface<'a> {
    pub ui: &'a Ui,
    response: &'a Response,
    pub transform: &'a CanvasTransform,
    /// What is on the canvas now.
    pub scene: Arc<Scene>,
    /// Of the upright source.
    pub size: Size,
    to_screen: Mapping,
    to_source: Mapping,
}

/// What a tool remembers of a press while it lasts.
#[derive(Clone, Copy)]
pub(super) struct Held {
    from: Point,
    to: Point,
    is_drag: bool,
}

/// A press of the primary button on the picture, in one frame.
pub(super) struct Press {
    pub from: Point,
    pub to: Point,
    /// Where it has been since the last frame.
    pub path: Vec<Point>,
    pub is_new: bool,
    pub is_drag: bool,
    pub is_over: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grip {
    /// It moves a whole shape.
    Main,
    Plain,
    /// It stands for something that is not picked, or not there yet. The keyboard passes it by.
    Faint,
    /// A disc of this radius on the screen, which the tool draws by itself.
    Disc(f32),
}

pub(super) struct Handle {
    pub response: Response,
    /// Where the pointer or the arrow keys have just taken it.
    pub moved_to: Option<Point>,
}

impl<'a> Surface<'a> {
    /// `None` until the picture is on the canvas.
    pub fn new(
        ui: &'a Ui,
        response: &'a Response,
        editor: &Editor,
        transform: &'a CanvasTransform,
    ) -> Option<Self> {
        let scene = editor.frame.as_ref()?.scene.clone();
        let (placement, points) = (transform.placement, 1.0 / f64::from(transform.pixels_per_point));
        let to_screen = (scene.to_upright.inverse())
            .then(Affine::scale(placement.zoom, placement.zoom))
            .then(Affine::shift(placement.origin[0], placement.origin[1]))
            .then(Affine::scale(points, points))
            .then(Affine::shift(transform.canvas.left().into(), transform.canvas.top().into()));
        let picture = &scene.document.picture;
        Some(Self {
            ui,
            response,
            transform,
            size: picture.orientation.apply(picture.shape.size),
            scene,
            to_source: to_screen.inverse(),
            to_screen,
        })
    }

    pub fn on_screen(&self, point: Point) -> Pos2 {
        let [x, y] = self.to_screen.apply(point);
        pos2(x as f32, y as f32)
    }

    pub fn on_source(&self, position: Pos2) -> Point {
        self.to_source.apply([position.x.into(), position.y.into()])
    }

    /// The length on the source of one point of the screen.
    pub fn pixel(&self) -> f64 {
        let middle = self.transform.picture().center();
        self.to_source.near([middle.x.into(), middle.y.into()]).stretch()[0]
    }

    pub fn points_of(&self, positions: &[Position]) -> Vec<Point> {
        positions.iter().map(|position| position.in_pixels(self.size)).collect()
    }

    /// On the source, to a tenth of a pixel.
    pub fn radius_of(&self, tip: Tip) -> f64 {
        ((tip.size * f64::from(self.transform.canvas.width()) * self.pixel() * 5.0).round() / 10.0).max(0.5)
    }

    /// Whether the pointer is on the canvas, or on anything that lies on it.
    pub fn has_pointer(&self) -> bool {
        self.ui.input(|input| input.pointer.hover_pos()).is_some_and(|at| self.transform.canvas.contains(at))
    }

    /// Where a press would begin now.
    pub fn pointer(&self) -> Option<Point> {
        self.response.hover_pos().filter(|_| !is_panning(self.ui)).map(|position| self.on_source(position))
    }

    pub fn show_crosshair(&self) {
        if self.pointer().is_some() {
            self.ui.set_cursor_icon(CursorIcon::Crosshair);
        }
    }

    /// Whether Delete was pressed, and no control outside the canvas has a use for it.
    pub fn wants_removal(&self) -> bool {
        let focused = self.ui.memory(|memory| memory.focused()).and_then(|id| self.ui.read_response(id));
        let is_elsewhere = focused.is_some_and(|control| {
            control.layer_id != self.ui.layer_id() || !self.transform.canvas.intersects(control.rect)
        });
        !is_elsewhere
            && self.ui.input(|input| input.key_pressed(Key::Delete) || input.key_pressed(Key::Backspace))
    }

    /// Follows a press through every event, since a frame may hold many. From the keyboard, Enter is a
    /// click in the middle of the view.
    pub fn press(&self, held: &mut Option<Held>) -> Option<Press> {
        let may_begin =
            (self.response.hovered() || self.response.is_pointer_button_down_on()) && !is_panning(self.ui);
        let (mut path, mut is_new, mut is_over) = (Vec::new(), false, false);
        let mut begin = |held: &mut Option<Held>, at: Pos2| {
            let from = self.on_source(at);
            (*held, is_new) = (Some(Held { from, to: from, is_drag: false }), true);
        };
        let has_focus = self.response.has_focus();
        self.ui.input(|input| {
            for event in &input.events {
                match *event {
                    Event::PointerButton { button: PointerButton::Primary, pos, pressed: true, .. }
                        if may_begin =>
                    {
                        begin(held, pos)
                    }
                    Event::Key { key: Key::Enter, pressed: true, .. } if has_focus && held.is_none() => {
                        begin(held, self.transform.picture().center())
                    }
                    Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                        if held.is_some() =>
                    {
                        break;
                    }
                    Event::PointerMoved(position) if held.is_some() => path.push(self.on_source(position)),
                    _ => {}
                }
            }
            is_over = !input.pointer.primary_down();
        });
        let now = held.as_mut()?;
        for &point in &path {
            now.to = point;
            now.is_drag |= distance(now.from, point) > LEAST_DRAG * self.pixel();
        }
        let Held { from, to, is_drag } = *now;
        held.take_if(|_| is_over);
        Some(Press { from, to, path, is_new, is_drag, is_over })
    }

    /// A handle, unless it is out of view. `name` is for screen readers, and with `number` tells it apart.
    pub fn handle(&self, name: &str, number: usize, at: Point, grip: Grip) -> Option<Handle> {
        let (id, centre) = (Id::unique(("handle", name, number)), self.on_screen(at));
        let reach = if let Grip::Disc(radius) = grip { (0.8 * radius).max(REACH) } else { REACH };
        let rect = Rect::from_center_size(centre, Vec2::splat(2.0 * reach));
        if is_panning(self.ui) || !(rect.intersects(self.transform.canvas) || self.ui.is_being_dragged(id)) {
            return None;
        }
        let sense = if grip == Grip::Faint { Sense::CLICK | Sense::DRAG } else { Sense::click_and_drag() };
        let response = self.ui.interact(rect, id, sense).on_hover_and_drag_cursor(CursorIcon::Move);
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Button,
                true,
                if number == 0 { name.into() } else { format!("{name} {number}") },
            )
        });
        let moved_to = self.asked_of(&response, centre).map(|position| self.on_source(position));
        let (radius, fill) = match grip {
            Grip::Main => (6.0, DARK.accent),
            Grip::Plain => (4.5, overlay::INK),
            Grip::Faint => (3.0, overlay::FAINT_INK),
            Grip::Disc(_) => (0.0, Color32::TRANSPARENT),
        };
        if radius > 0.0 {
            let radius = radius + if response.hovered() { 1.5 } else { 0.0 };
            self.ui.painter().circle(centre, radius + 1.0, Color32::TRANSPARENT, (1.5, overlay::HALO));
            self.ui.painter().circle(
                centre,
                radius,
                fill,
                (if grip == Grip::Main { 1.5 } else { 1.0 }, overlay::INK),
            );
        }
        focus_ring(self.ui, &response, Rect::from_center_size(centre, Vec2::splat(2.0 * REACH)), REACH as u8);
        Some(Handle { response, moved_to })
    }

    /// Where a handle has just been moved to, if anywhere.
    pub fn moved(&self, name: &str, at: Point, grip: Grip) -> Option<Point> {
        self.handle(name, 0, at, grip)?.moved_to
    }

    fn asked_of(&self, handle: &Response, centre: Pos2) -> Option<Pos2> {
        if handle.dragged_by(PointerButton::Primary) {
            // It keeps the hold that the pointer took, and so does not jump.
            let taken_at = self.ui.input(|input| input.pointer.press_origin())?;
            let hold = self.ui.data_mut(|data| {
                if handle.drag_started() {
                    data.insert_temp(handle.id, centre - taken_at);
                }
                data.get_temp::<Vec2>(handle.id)
            })?;
            return Some(handle.interact_pointer_pos()? + hold)
                .filter(|position| position.distance(centre) > 0.3);
        } else if !handle.has_focus() {
            return None;
        }
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        self.ui.memory_mut(|memory| memory.set_focus_lock_filter(handle.id, filter));
        let by = self.ui.input(|input| {
            let net = |forth, back| input.num_presses(forth) as f32 - input.num_presses(back) as f32;
            vec2(net(Key::ArrowRight, Key::ArrowLeft), net(Key::ArrowDown, Key::ArrowUp))
                * if input.modifiers.shift { 20.0 } else { 2.0 }
        });
        (by != Vec2::ZERO).then_some(centre + by)
    }

    /// A line that can be seen on any picture.
    pub fn line(&self, points: impl IntoIterator<Item = Point>, ink: Color32) {
        self.line_within(self.transform.canvas, points, ink);
    }

    /// The same, cut off at the picture's edges.
    pub fn line_on_picture(&self, points: impl IntoIterator<Item = Point>, ink: Color32) {
        self.line_within(self.transform.picture(), points, ink);
    }

    fn line_within(&self, clip: Rect, points: impl IntoIterator<Item = Point>, ink: Color32) {
        let points: Vec<Pos2> = points.into_iter().map(|point| self.on_screen(point)).collect();
        if Rect::from_points(&points).intersects(clip) {
            let halo = overlay::HALO.gamma_multiply(f32::from(ink.a()) / 255.0);
            self.ui
                .painter_at(clip)
                .extend([Shape::line(points.clone(), (3.0, halo)), Shape::line(points, (1.25, ink))]);
        }
    }

    /// The ellipse round `centre` whose radii are these two vectors.
    pub fn ellipse(&self, centre: Point, radii: [Point; 2], ink: Color32) {
        let longest =
            radii.map(|radius| distance(radius, [0.0; 2])).into_iter().fold(0.0, f64::max) / self.pixel();
        let count = (8.0 * longest.sqrt()).clamp(12.0, 1024.0) as u32;
        let on_it = |step: u32| {
            let (sin, cos) = (f64::from(step) * TAU / f64::from(count)).sin_cos();
            [0, 1].map(|axis| centre[axis] + cos * radii[0][axis] + sin * radii[1][axis])
        };
        self.line((0..=count).map(on_it), ink);
    }

    pub fn circle(&self, centre: Point, radius: f64, ink: Color32) {
        self.ellipse(centre, [[radius, 0.0], [0.0, radius]], ink);
    }

    /// The edge of all that lies within `radius` of a line.
    pub fn outline(&self, points: &[Point], radius: f64, ink: Color32) {
        let on_screen: Vec<Pos2> = points.iter().map(|&point| self.on_screen(point)).collect();
        if !Rect::from_points(&on_screen)
            .expand((radius / self.pixel()) as f32)
            .intersects(self.transform.canvas)
        {
            return;
        }
        for run in edge_of(points, radius, self.pixel()) {
            self.line(run, ink);
        }
    }

    /// A line from the edge of one disc to that of another, with a head at its end.
    pub fn arrow(&self, from: Point, to: Point, radius: f64) {
        let share = radius / distance(from, to);
        if share < 0.45 {
            let (tail, head) = (between(from, to, share), between(from, to, 1.0 - share));
            let back = (self.on_screen(tail) - self.on_screen(head)).normalized() * 7.0;
            let barbs =
                [0.6, -0.6].map(|side| self.on_source(self.on_screen(head) + back + back.rot90() * side));
            self.line([tail, head], overlay::INK);
            self.line([barbs[0], head, barbs[1]], overlay::INK);
        }
    }

    /// Shows a round tip at the pointer.
    pub fn show_tip(&self, tip: Tip, ink: Color32) {
        if let Some(pointer) = self.pointer() {
            let radius = self.radius_of(tip);
            self.circle(pointer, radius, ink);
            self.circle(pointer, radius * (1.0 - tip.feather), overlay::FAINT_INK);
            self.show_crosshair();
        }
    }
}
