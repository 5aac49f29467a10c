//! The list of tools, and the one in hand.

use egui::{Response, Ui};

use super::crop::tool::CROP_TOOL;
use super::eyedropper::EYEDROPPER_TOOL;
use super::heal::HEAL_TOOL;
use super::mask;
use super::perspective::PERSPECTIVE_TOOL;
use super::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::base::error::Result;
use crate::filters::Param;
use crate::preview::Show;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::state::{CardId, Editor};

/// The rail's groups, from the top.
pub(crate) static RAIL: &[&[&ToolKind]] = &[
    &[&CROP_TOOL, &PERSPECTIVE_TOOL],
    &[&HEAL_TOOL],
    &[
        &mask::GRADIENT_TOOL,
        &mask::ELLIPSE_TOOL,
        &mask::BRUSH_TOOL,
        &mask::POLYGON_TOOL,
        &mask::TONES_TOOL,
        &mask::COLOUR_TOOL,
    ],
];

/// The first tool that works on `target`.
pub(crate) fn tool_for(target: Target) -> Option<&'static ToolKind> {
    picture_tools().chain([&EYEDROPPER_TOOL]).find(|kind| (kind.accepts)(target))
}

/// The tools that have a button and a menu item.
pub(crate) fn picture_tools() -> impl Iterator<Item = &'static ToolKind> {
    RAIL.iter().copied().flatten().copied()
}

struct InHand {
    kind: &'static ToolKind,
    target: Target,
    tool: Box<dyn CanvasTool>,
}

#[derive(Default)]
pub(crate) struct Toolbox {
    in_hand: Option<InHand>,
}

impl Toolbox {
    fn tool(&self) -> Option<&dyn CanvasTool> {
        self.in_hand.as_ref().map(|in_hand| &*in_hand.tool)
    }

    pub fn has_tool(&self) -> bool {
        self.in_hand.is_some()
    }

    pub fn holds(&self, kind: &ToolKind) -> bool {
        self.in_hand.as_ref().is_some_and(|in_hand| in_hand.kind == kind)
    }

    /// Whether the tool in hand was taken up for this parameter.
    pub fn is_on_param(&self, card: CardId, param: &Param) -> bool {
        match self.in_hand {
            Some(InHand { target: Target::Param { card: its_card, param: its_param }, .. }) => {
                its_card == card && its_param.name == param.name
            }
            _ => false,
        }
    }

    pub fn hint(&self) -> &'static str {
        self.tool().map_or("", CanvasTool::hint)
    }

    pub fn resize_tip(&self, editor: &mut Editor, larger: bool) {
        if let Some(tip) = self.tool().and_then(|tool| tool.tip(&mut editor.options)) {
            tip.resize(larger);
        }
    }

    pub fn takes_drags(&self) -> bool {
        self.tool().is_some_and(CanvasTool::takes_drags)
    }

    pub fn is_one_edit(&self) -> bool {
        self.tool().is_some_and(CanvasTool::is_one_edit)
    }

    pub fn has_panel(&self) -> bool {
        self.tool().is_some_and(CanvasTool::has_panel)
    }

    pub fn steps_shown(&self, editor: &Editor) -> Show {
        self.tool().map_or(Show::Result, |tool| tool.steps_shown(editor))
    }

    pub fn take_up(&mut self, editor: &mut Editor, kind: &'static ToolKind, target: Target) -> Result<()> {
        self.put_down(editor);
        self.in_hand = Some(InHand { kind, target, tool: (kind.start)(editor, target)? });
        Ok(())
    }

    /// Keeps what the tool has done, and ends the edit that is under way.
    pub fn put_down(&mut self, editor: &mut Editor) {
        if let Some(mut in_hand) = self.in_hand.take() {
            in_hand.tool.finish(editor);
        }
        editor.end_gesture();
    }

    fn cancel(&mut self, editor: &mut Editor) {
        if let Some(in_hand) = &mut self.in_hand {
            in_hand.tool.revert(editor);
        }
        self.put_down(editor);
    }

    pub fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) {
        if let Some(in_hand) = &mut self.in_hand {
            let status = in_hand.tool.show_on_canvas(ui, response, editor, transform);
            self.follow(status, editor);
        }
    }

    pub fn show_panel(&mut self, ui: &mut Ui, editor: &mut Editor) {
        if let Some(in_hand) = &mut self.in_hand {
            let status = in_hand.tool.show_panel(ui, editor);
            self.follow(status, editor);
        }
    }

    fn follow(&mut self, status: ToolStatus, editor: &mut Editor) {
        match status {
            ToolStatus::InUse => {}
            ToolStatus::Done => self.put_down(editor),
            ToolStatus::Cancelled => self.cancel(editor),
        }
    }
}
