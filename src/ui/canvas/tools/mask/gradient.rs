//! The gradient tool: a drag goes from where the step applies to where it has faded.

use egui::Key;

use super::tool::{MaskInHand, ShapeTool, kind};
use crate::filters::masks::gradient::{FROM, SHAPE, TO};
use crate::filters::{MaskShape, Position, ShapeKind};
use crate::ui::canvas::tools::stroke::{Point, between, distance, moved};
use crate::ui::canvas::tools::surface::{Grip, Press, Surface};
use crate::ui::canvas::tools::tool::ToolKind;
use crate::ui::kit::icons;
use crate::ui::kit::theme::overlay;

pub(crate) static GRADIENT_TOOL: ToolKind = kind::<Gradient>("Gradient mask", icons::GRADIENT, Some(Key::G));

#[derive(Default)]
struct Gradient;

fn ends(shape: &MaskShape, surface: &Surface) -> [Point; 2] {
    [FROM, TO].map(|end| shape.value(&end).in_pixels(surface.size))
}

fn set_ends(shape: &mut MaskShape, surface: &Surface, [from, to]: [Point; 2]) {
    shape.put(&FROM, Position::relative(from, surface.size));
    shape.put(&TO, Position::relative(to, surface.size));
}

/// With Shift, `end` lies level with `start` or straight above or below it, as the screen shows them.
fn aimed(surface: &Surface, start: Point, end: Point) -> Point {
    let (from, mut to) = (surface.on_screen(start), surface.on_screen(end));
    if surface.ui.input(|input| input.modifiers.shift && input.pointer.primary_down()) {
        let lesser = usize::from((to.y - from.y).abs() < (to.x - from.x).abs());
        to[lesser] = from[lesser];
        return surface.on_source(to);
    }
    end
}

impl ShapeTool for Gradient {
    const KIND: &'static ShapeKind = &SHAPE;
    const LABEL: &'static str = "Gradient";
    const HINT: &'static str = "Drag from full effect to none  ·  Shift keeps it level  ·  Alt subtracts";

    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand) {
        if press.is_new || !press.path.is_empty() {
            mask.draw(press, |shape| {
                set_ends(shape, surface, [press.from, aimed(surface, press.from, press.to)])
            });
        }
    }

    fn show(&mut self, surface: &Surface, mask: &mut MaskInHand) {
        surface.show_crosshair();
        let Some([from, to]) = mask.picked().map(|shape| ends(&shape, surface)) else { return };
        let middle = between(from, to, 0.5);
        for (point, ink) in [(from, overlay::FAINT_INK), (middle, overlay::INK), (to, overlay::FAINT_INK)] {
            // Far enough each way to cross the view.
            let canvas = surface.transform.canvas;
            let reach = distance(point, surface.on_source(canvas.center()))
                + f64::from(canvas.size().length()) * surface.pixel();
            let across =
                [from[1] - to[1], to[0] - from[0]].map(|part| part * reach / distance(from, to).max(1e-3));
            surface.line_on_picture([moved(point, across, [0.0; 2]), moved(point, [0.0; 2], across)], ink);
        }
        let moves = [
            surface
                .moved("Start of the gradient", from, Grip::Plain)
                .map(|from| [aimed(surface, to, from), to]),
            surface.moved("End of the gradient", to, Grip::Plain).map(|to| [from, aimed(surface, from, to)]),
            surface
                .moved("Middle of the gradient", middle, Grip::Main)
                .map(|new| [from, to].map(|end| moved(end, middle, new))),
        ];
        for ends in moves.into_iter().flatten() {
            mask.change(|shape| set_ends(shape, surface, ends));
        }
    }

    fn pin(shape: &MaskShape, surface: &Surface) -> Option<Point> {
        let [from, to] = ends(shape, surface);
        Some(between(from, to, 0.5))
    }
}
