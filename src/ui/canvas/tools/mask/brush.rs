//! The brush: each press paints one stroke.

use egui::{Key, Ui};

use super::tool::{MaskInHand, ShapeTool, kind};
use crate::filters::masks::brush::{FEATHER, POINTS, RADIUS, SHAPE};
use crate::filters::{Length, OPACITY, Position, REFINE, ShapeKind};
use crate::ui::canvas::tools::bar;
use crate::ui::canvas::tools::stroke::{Stroke, moved};
use crate::ui::canvas::tools::surface::{Grip, Press, Surface};
use crate::ui::canvas::tools::tool::ToolKind;
use crate::ui::editor::local::{change_shapes, mask_owner, picked_shapes};
use crate::ui::editor::options::{Tip, ToolOptions};
use crate::ui::kit::theme::{DARK, overlay};
use crate::ui::kit::{icons, labelled_switch};

pub(crate) static BRUSH_TOOL: ToolKind = kind::<Brush>("Brush mask", icons::BRUSH, Some(Key::B));

#[derive(Default)]
struct Brush {
    /// The latest. Once there is one, no handle is shown, as it would be in the way of the next.
    stroke: Option<Stroke>,
}

/// Strokes with the same `refine` are refined as one, which is quicker and leaves no seams between them.
fn refine_for(mask: &MaskInHand, radius: f64) -> Length {
    let last =
        mask_owner(mask.editor).and_then(|(_, step)| step.mask().last()).filter(|shape| shape.is(&SHAPE));
    let of_last = last.map(|shape| shape.value(&REFINE)).filter(|refine| *refine != Length::Pixels(0.0));
    of_last.unwrap_or(Length::Pixels((radius / 2.0).ceil()))
}

impl ShapeTool for Brush {
    const KIND: &'static ShapeKind = &SHAPE;
    const LABEL: &'static str = "Brush";
    const HINT: &'static str = "Drag to paint  ·  Alt erases  ·  [ ] size  ·  Space pans";
    const RESUMES: bool = false;

    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand) {
        let ToolOptions { brush: tip, brush_opacity, brush_follows_edges, .. } = mask.editor.options;
        let radius = surface.radius_of(tip);
        let stroke = match &mut self.stroke {
            Some(stroke) if !press.is_new => stroke,
            slot => slot.insert(Stroke::new(press.from, radius, surface.pixel())),
        };
        for &point in &press.path {
            stroke.push(point);
        }
        if press.is_new {
            let refine = refine_for(mask, radius);
            mask.add(|shape| {
                shape.put(&POINTS, stroke.positions());
                shape.put(&RADIUS, Length::Pixels(radius));
                shape.put(&FEATHER, tip.feather);
                if brush_opacity < 1.0 {
                    shape.put(&OPACITY, brush_opacity);
                }
                if brush_follows_edges {
                    shape.put(&REFINE, refine);
                }
            });
        } else if !press.path.is_empty() {
            mask.change(|shape| shape.put(&POINTS, stroke.positions()));
        }
    }

    fn show(&mut self, surface: &Surface, mask: &mut MaskInHand) {
        surface.show_tip(
            mask.editor.options.brush,
            if mask.combine == "subtract" { DARK.accent } else { overlay::INK },
        );
        let Some((card, (group, strokes))) = mask.editor.chosen.zip(picked_shapes(mask.editor)) else {
            return;
        };
        if self.stroke.is_some() || !strokes[0].is(&SHAPE) {
            return;
        }
        let start = strokes[0].value(&POINTS)[0].in_pixels(surface.size);
        if let Some(to) = surface.moved("Start of the strokes", start, Grip::Main) {
            change_shapes(mask.editor, card, group, |shape| {
                let points = surface.points_of(&shape.value(&POINTS));
                shape.put(
                    &POINTS,
                    points.into_iter().map(|point| Position::at(moved(point, start, to))).collect(),
                );
            });
        }
    }

    fn show_options(ui: &mut Ui, options: &mut ToolOptions) {
        bar::size(ui, &mut options.brush);
        bar::percentage(ui, "Feather", &mut options.brush.feather, ToolOptions::default().brush.feather);
        bar::percentage(ui, "Opacity", &mut options.brush_opacity, 1.0);
        labelled_switch(ui, "Follow edges", &mut options.brush_follows_edges);
    }

    fn tip(options: &mut ToolOptions) -> Option<&mut Tip> {
        Some(&mut options.brush)
    }
}
