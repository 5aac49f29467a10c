//! The two eyedroppers that select by what a pixel is, and not by where it is: its tone, or its colour.

use super::tool::{MaskInHand, ShapeTool, kind};
use crate::filters::masks::{colour, luminance};
use crate::filters::{MaskShape, ShapeKind};
use crate::graph::LUMA;
use crate::ui::canvas::tools::surface::{Press, Surface};
use crate::ui::canvas::tools::tool::ToolKind;
use crate::ui::editor::local::{add_shape, change_shapes, mask_owner};
use crate::ui::kit::icons;

pub(crate) static TONES_TOOL: ToolKind = kind::<Tones>("Tone range mask", icons::TONES, None);
pub(crate) static COLOUR_TOOL: ToolKind = kind::<Colour>("Colour range mask", icons::EYEDROPPER, None);

/// How far each way from a picked tone its range reaches.
const TONE_REACH: f64 = 0.1;

#[derive(Default)]
struct Tones;

#[derive(Default)]
struct Colour;

/// Sets the picked shape from the colour under a click. With none, or with Shift or Alt, it adds one.
fn pick(
    surface: &Surface,
    press: &Press,
    mask: &mut MaskInHand,
    kind: &'static ShapeKind,
    fill: fn(&mut MaskShape, [f64; 3]),
) {
    let (position, transform) = (surface.on_screen(press.to), surface.transform);
    if !press.is_over || !transform.picture().contains(position) {
        return;
    }
    let owner = mask_owner(mask.editor).map(|(card, _)| card);
    let step = owner.and_then(|card| mask.editor.index_of(card)).unwrap_or(mask.editor.cards().len());
    let is_added = surface.ui.input(|input| input.modifiers.shift || input.modifiers.alt);
    let replaced = owner.zip(mask.editor.picked_shape).filter(|_| mask.picked().is_some() && !is_added);
    let (scene, point, zoom, combine) =
        (surface.scene.clone(), transform.to_picture(position), transform.placement.zoom, mask.combine);
    mask.editor.edit_later(
        surface.ui,
        "pick the colour",
        move || scene.colour_reaching(step, point, zoom),
        move |editor, colour| {
            match replaced {
                Some((card, index)) => {
                    change_shapes(editor, card, index..index + 1, |shape| fill(shape, colour))
                }
                None => {
                    let mut shape = MaskShape::new(kind);
                    fill(&mut shape, colour);
                    add_shape(editor, shape, combine);
                }
            }
            // What a range takes in can be seen in no other way.
            editor.overlays.mask = true;
            Ok(())
        },
    );
}

impl ShapeTool for Tones {
    const KIND: &'static ShapeKind = &luminance::SHAPE;
    const LABEL: &'static str = "Tone range";
    const HINT: &'static str = "Click the tone to select  ·  Shift adds another  ·  Alt subtracts one";
    const RESUMES: bool = false;

    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand) {
        pick(surface, press, mask, Self::KIND, |shape, colour| {
            let luma: f64 = colour.iter().zip(LUMA).map(|(value, weight)| value * f64::from(weight)).sum();
            let end = |value: f64| (value.clamp(0.0, 1.0) * 100.0).round() / 100.0;
            // Whoever picks a highlight means the lighter ones too, and the same goes for shadows.
            shape.put(&luminance::LOW, if luma < 0.25 { 0.0 } else { end(luma - TONE_REACH) });
            shape.put(&luminance::HIGH, if luma > 0.75 { 1.0 } else { end(luma + TONE_REACH) });
        });
    }

    fn show(&mut self, surface: &Surface, _: &mut MaskInHand) {
        surface.show_crosshair();
    }
}

impl ShapeTool for Colour {
    const KIND: &'static ShapeKind = &colour::SHAPE;
    const LABEL: &'static str = "Colour range";
    const HINT: &'static str = "Click the colour to select  ·  Shift adds another  ·  Alt subtracts one";
    const RESUMES: bool = false;

    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand) {
        pick(surface, press, mask, Self::KIND, |shape, picked| shape.put(&colour::COLOUR, picked));
    }

    fn show(&mut self, surface: &Surface, _: &mut MaskInHand) {
        surface.show_crosshair();
    }
}
