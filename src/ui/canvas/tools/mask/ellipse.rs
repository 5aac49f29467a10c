//! The ellipse tool: a drag goes from the centre outwards.

use egui::{Key, vec2};

use super::tool::{MaskInHand, ShapeTool, kind};
use crate::filters::masks::ellipse::{ANGLE, CENTRE, FEATHER, RADIUS, SHAPE};
use crate::filters::{Length, MaskShape, Position, ShapeKind};
use crate::ui::canvas::tools::stroke::{Point, between, distance, moved};
use crate::ui::canvas::tools::surface::{Grip, Press, Surface};
use crate::ui::canvas::tools::tool::ToolKind;
use crate::ui::kit::icons;
use crate::ui::kit::theme::overlay;

pub(crate) static ELLIPSE_TOOL: ToolKind = kind::<Ellipse>("Ellipse mask", icons::ELLIPSE, Some(Key::E));

/// However level a drag is, the ellipse that it draws is at least this share as high as the drag is long.
const FLATTEST: f32 = 0.3;

#[derive(Default)]
struct Ellipse;

fn set_radii(shape: &mut MaskShape, surface: &Surface, radii: [f64; 2]) {
    shape
        .put(&RADIUS, radii.map(|radius| Length::share(radius, surface.size.width.max(surface.size.height))));
}

/// Turns it so that its first radius points from `centre` to `end`.
fn set_angle(shape: &mut MaskShape, centre: Point, end: Point) {
    let degrees = (end[1] - centre[1]).atan2(end[0] - centre[0]).to_degrees();
    shape.put(&ANGLE, (degrees * 10.0).round() / 10.0 + 0.0);
}

impl ShapeTool for Ellipse {
    const KIND: &'static ShapeKind = &SHAPE;
    const LABEL: &'static str = "Ellipse";
    const HINT: &'static str = "Drag from the centre outwards  ·  Shift makes a circle  ·  Alt subtracts";

    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand) {
        let centre = surface.on_screen(press.from);
        let drag = surface.on_screen(press.to) - centre;
        let least =
            drag.length() * if surface.ui.input(|input| input.modifiers.shift) { 1.0 } else { FLATTEST };
        // It lies level on the screen, however the picture has been turned.
        let ends = [vec2(drag.x.abs().max(least), 0.0), vec2(0.0, drag.y.abs().max(least))]
            .map(|radius| surface.on_source(centre + radius));
        if press.is_new || !press.path.is_empty() {
            mask.draw(press, |shape| {
                shape.put(&CENTRE, Position::relative(press.from, surface.size));
                set_radii(shape, surface, ends.map(|end| distance(press.from, end)));
                set_angle(shape, surface.on_source(centre), ends[0]);
            });
        }
    }

    fn show(&mut self, surface: &Surface, mask: &mut MaskInHand) {
        surface.show_crosshair();
        let Some(shape) = mask.picked() else { return };
        let (centre, solid) = (shape.value(&CENTRE).in_pixels(surface.size), 1.0 - shape.value(&FEATHER));
        let [across, down] = shape.value(&RADIUS).map(|radius| radius.in_pixels(surface.size));
        let (sin, cos) = shape.value(&ANGLE).to_radians().sin_cos();
        let radii = [[across * cos, across * sin], [-down * sin, down * cos]];
        surface.ellipse(centre, radii, overlay::INK);
        surface.ellipse(centre, radii.map(|radius| radius.map(|part| part * solid)), overlay::FAINT_INK);

        let end = |axis: usize, share: f64| between(centre, moved(centre, [0.0; 2], radii[axis]), share);
        let corner = moved(end(0, 0.5f64.sqrt()), centre, end(1, -(0.5f64.sqrt())));
        if let Some(to) = surface.moved("Feather of the ellipse", between(centre, corner, solid), Grip::Plain)
        {
            let feather = 1.0 - distance(centre, to) / distance(centre, corner);
            mask.change(|shape| shape.put(&FEATHER, (feather.max(0.0) * 100.0).round() / 100.0));
        }
        for (number, side) in [(1, 1.0), (2, -1.0)] {
            let moved_end = |name, axis| surface.handle(name, number, end(axis, side), Grip::Plain)?.moved_to;
            if let Some(to) = moved_end("Width and angle", 0) {
                mask.change(|shape| {
                    set_radii(shape, surface, [distance(centre, to), down]);
                    set_angle(shape, centre, between(centre, to, side));
                });
            }
            if let Some(to) = moved_end("Height", 1) {
                mask.change(|shape| set_radii(shape, surface, [across, distance(centre, to)]));
            }
        }
        if let Some(to) = surface.moved("Centre of the ellipse", centre, Grip::Main) {
            mask.change(|shape| shape.put(&CENTRE, Position::relative(to, surface.size)));
        }
    }

    fn pin(shape: &MaskShape, surface: &Surface) -> Option<Point> {
        Some(shape.value(&CENTRE).in_pixels(surface.size))
    }
}
