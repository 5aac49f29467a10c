//! The eyedropper, which sets a colour parameter from a click on the picture.

use egui::{Context, CursorIcon, Response, Ui};

use super::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::base::error::{Error, Result};
use crate::filters::{Eyedropper, Param, ParamKind, Value};
use crate::preview::Show;
use crate::ui::canvas::marks::instruction;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::state::{CardId, Editor, Owner};
use crate::ui::kit::icons;

pub(crate) static EYEDROPPER_TOOL: ToolKind =
    ToolKind { label: "Pick", title: "Pick a colour", icon: icons::EYEDROPPER, key: None, accepts, start };

struct EyedropperTool {
    card: CardId,
    param: &'static Param,
    declared: Eyedropper,
}

impl EyedropperTool {
    fn for_target(target: Target) -> Option<Self> {
        let Target::Param { card, param } = target else { return None };
        let ParamKind::Colour(declared) = param.kind else { return None };
        Some(Self { card, param, declared })
    }

    fn pick(&self, ctx: &Context, editor: &mut Editor, point: [f64; 2], zoom: f64) {
        let (Some(frame), Some(index)) = (&editor.frame, editor.index_of(self.card)) else { return };
        let scene = frame.scene.clone();
        let (owner, name) = (Owner { card: self.card, shape: None }, self.param.name);
        editor.edit_later(
            ctx,
            "pick the colour",
            move || scene.colour_reaching(index, point, zoom),
            move |editor, colour| editor.set_value(owner, name, Some(Value::Triple(colour))),
        );
    }
}

fn accepts(target: Target) -> bool {
    EyedropperTool::for_target(target).is_some()
}

fn start(_: &mut Editor, target: Target) -> Result<Box<dyn CanvasTool>> {
    let tool =
        EyedropperTool::for_target(target).ok_or_else(|| Error::usage("only a colour can be picked"))?;
    Ok(Box::new(tool))
}

impl CanvasTool for EyedropperTool {
    fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) -> ToolStatus {
        instruction(ui, transform, &format!("Click {}  ·  Esc cancels", self.declared.target));
        // From the keyboard, it picks the middle of the view.
        let position =
            response.interact_pointer_pos().or(response.hover_pos()).unwrap_or(transform.picture().center());
        if !transform.picture().contains(position) {
            return ToolStatus::InUse;
        }
        if response.hovered() {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        if !response.clicked() {
            return ToolStatus::InUse;
        }
        self.pick(ui, editor, transform.to_picture(position), transform.placement.zoom);
        ToolStatus::Done
    }

    fn steps_shown(&self, editor: &Editor) -> Show {
        match editor.index_of(self.card) {
            // Unexposed film is found at the edge, which a crop has usually cut away.
            Some(index) if self.declared.needs_whole_picture => Show::Reaching(index),
            _ => Show::Result,
        }
    }
}
