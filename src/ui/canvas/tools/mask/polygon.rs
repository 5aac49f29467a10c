//! The polygon tool: each click is a corner, until the outline is closed.

use super::tool::{MaskInHand, ShapeTool, kind};
use crate::filters::masks::polygon::{POINTS, SHAPE};
use crate::filters::{MaskShape, Position, ShapeKind};
use crate::ui::canvas::tools::stroke::{Point, between, distance, moved};
use crate::ui::canvas::tools::surface::{Grip, Press, Surface};
use crate::ui::canvas::tools::tool::ToolKind;
use crate::ui::kit::icons;
use crate::ui::kit::theme::overlay;

pub(crate) static POLYGON_TOOL: ToolKind = kind::<Polygon>("Polygon mask", icons::POLYGON, None);

/// An outline with more corners, as from a recipe, is only moved as a whole.
const MOST_HANDLES: usize = 500;

#[derive(Default)]
struct Polygon {
    /// The first corners, while they are too few for a shape.
    first: Vec<Point>,
    /// Whether a click adds a corner to the picked shape.
    is_open: bool,
}

fn corners(shape: &MaskShape, surface: &Surface) -> Vec<Point> {
    surface.points_of(&shape.value(&POINTS))
}

fn set_corners(shape: &mut MaskShape, corners: &[Point]) {
    shape.put(&POINTS, corners.iter().copied().map(Position::at).collect());
}

fn middle(corners: &[Point]) -> Point {
    [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / corners.len() as f64)
}

impl Polygon {
    /// Moves, adds or removes corners as their handles ask.
    fn handle_corners(&mut self, surface: &Surface, corners: &mut Vec<Point>) {
        let count = corners.len();
        let (mut added, mut removed) = (None, None);
        for index in 0..count {
            let next = corners[(index + 1) % count];
            let halfway = between(corners[index], next, 0.5);
            if !self.is_open && distance(corners[index], next) > 40.0 * surface.pixel() {
                let handle = surface.handle("New corner", index + 1, halfway, Grip::Faint);
                added =
                    added.or(handle.filter(|handle| handle.response.clicked()).map(|_| (index + 1, halfway)));
            }
            let Some(handle) = surface.handle("Corner", index + 1, corners[index], Grip::Plain) else {
                continue;
            };
            corners[index] = handle.moved_to.unwrap_or(corners[index]);
            if self.is_open && handle.response.clicked() && [0, count - 1].contains(&index) {
                self.is_open = false;
            } else if count > 3 && handle.response.secondary_clicked() {
                removed = Some(index);
            }
        }
        if let Some((index, corner)) = added {
            corners.insert(index, corner);
        } else if let Some(index) = removed {
            corners.remove(index);
        }
    }
}

impl ShapeTool for Polygon {
    const KIND: &'static ShapeKind = &SHAPE;
    const LABEL: &'static str = "Polygon";
    const HINT: &'static str = "Click each corner, then the first again  ·  Right-click removes a corner";

    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand) {
        if !press.is_over {
            return;
        } else if self.is_open {
            return mask
                .change(|shape| set_corners(shape, &[corners(shape, surface), vec![press.to]].concat()));
        }
        mask.editor.picked_shape = None;
        self.first.push(press.to);
        if self.first.len() == 3 {
            mask.add(|shape| set_corners(shape, &std::mem::take(&mut self.first)));
            self.is_open = true;
        }
    }

    fn show(&mut self, surface: &Surface, mask: &mut MaskInHand) {
        surface.show_crosshair();
        let Some(shape) = mask.picked() else {
            self.is_open = false;
            surface.line(self.first.iter().copied().chain(surface.pointer()), overlay::INK);
            for &corner in &self.first {
                surface.circle(corner, 3.0 * surface.pixel(), overlay::INK);
            }
            return;
        };
        let before = corners(&shape, surface);
        let (first, last) = (before[0], before[before.len() - 1]);
        surface.line(
            before.iter().copied().chain(if self.is_open { surface.pointer() } else { Some(first) }),
            overlay::INK,
        );
        if self.is_open {
            surface.line([surface.pointer().unwrap_or(last), first], overlay::FAINT_INK);
        }
        let mut after = before.clone();
        if after.len() <= MOST_HANDLES {
            self.handle_corners(surface, &mut after);
        }
        let centre = middle(&before);
        if !self.is_open
            && let Some(to) = surface.moved("Middle of the polygon", centre, Grip::Main)
        {
            after = before.iter().map(|&corner| moved(corner, centre, to)).collect();
        }
        if after != before {
            mask.change(|shape| set_corners(shape, &after));
        }
    }

    fn pin(shape: &MaskShape, surface: &Surface) -> Option<Point> {
        Some(middle(&corners(shape, surface)))
    }
}
