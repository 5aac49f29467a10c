//! Joins the crop's frame, handles, panel and steps into a canvas tool.

use egui::{Key, Response, Ui};

use super::frame::CropFrame;
use super::handles::{self, Drag};
use super::panel;
use super::steps::CropSteps;
use crate::base::error::Result;
use crate::filters::Tool;
use crate::preview::Show;
use crate::ui::canvas::tools::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::state::Editor;
use crate::ui::kit::icons;

pub(crate) static CROP_TOOL: ToolKind = ToolKind {
    label: "Crop",
    title: "Crop and straighten",
    icon: icons::CROP,
    key: Some(Key::C),
    accepts,
    start,
};

struct CropTool {
    frame: CropFrame,
    steps: CropSteps,
    drag: Option<Drag>,
}

fn accepts(target: Target) -> bool {
    match target {
        Target::Picture => true,
        Target::NewStep(filter) => filter.presentation.tool == Some(Tool::CropFrame),
        Target::Step { filter, .. } => {
            matches!(filter.presentation.tool, Some(Tool::CropFrame | Tool::CropAngle))
        }
        _ => false,
    }
}

fn start(editor: &mut Editor, target: Target) -> Result<Box<dyn CanvasTool>> {
    let card = if let Target::Step { card, .. } = target { Some(card) } else { None };
    let (steps, mut frame) = CropSteps::find(editor, card)?;
    frame.resume_aspect(editor.options.crop_aspect);
    editor.split = None;
    Ok(Box::new(CropTool { frame, steps, drag: None }))
}

impl CanvasTool for CropTool {
    fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) -> ToolStatus {
        let before = self.frame.clone();
        handles::show(ui, response, &mut self.frame, transform, &mut self.drag);
        if self.frame != before {
            self.steps.write(editor, &self.frame);
        }
        ToolStatus::InUse
    }

    fn steps_shown(&self, editor: &Editor) -> Show {
        Show::Uncropped(self.steps.first_hidden(editor))
    }

    fn hint(&self) -> &'static str {
        "Drag the handles, or draw a new frame  ·  Space pans"
    }

    fn takes_drags(&self) -> bool {
        true
    }

    fn is_one_edit(&self) -> bool {
        true
    }

    fn has_panel(&self) -> bool {
        true
    }

    fn show_panel(&mut self, ui: &mut Ui, editor: &mut Editor) -> ToolStatus {
        let before = self.frame.clone();
        let status = panel::show(ui, &mut self.frame);
        if self.frame != before {
            self.steps.write(editor, &self.frame);
        }
        status
    }

    fn revert(&mut self, editor: &mut Editor) {
        self.steps.restore(editor);
    }

    fn finish(&mut self, editor: &mut Editor) {
        editor.options.crop_aspect = self.frame.aspect;
    }
}
