//! The list of tools, and the one in hand.

use egui::{Response, Ui};

use super::crop::tool::CROP_TOOL;
use super::eyedropper::EYEDROPPER_TOOL;
use super::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::base::error::Result;
use crate::filters::Param;
use crate::preview::Show;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::state::{CardId, Editor};

static TOOLS: &[&ToolKind] = &[&CROP_TOOL, &EYEDROPPER_TOOL];

/// The first tool that works on `target`.
pub(crate) fn tool_for(target: Target) -> Option<&'static ToolKind> {
    TOOLS.iter().copied().find(|kind| (kind.accepts)(target))
}

/// The tools that have a button and a menu item.
pub(crate) fn picture_tools() -> impl DoubleEndedIterator<Item = &'static ToolKind> {
    TOOLS.iter().copied().filter(|kind| (kind.accepts)(Target::Picture))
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

    pub fn cancel(&mut self, editor: &mut Editor) {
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
