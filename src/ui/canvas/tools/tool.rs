//! What every canvas tool declares and does.

use egui::{Key, Response, Ui};

use crate::base::error::Result;
use crate::filters::{Filter, Param, ShapeKind};
use crate::preview::Show;
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::options::{Tip, ToolOptions};
use crate::ui::editor::state::{CardId, Editor};

/// What a tool is taken up for.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// The picture as a whole, by the tool's own button or key.
    Picture,
    /// A filter that was chosen from the menu of steps. The tool makes the step.
    NewStep(&'static Filter),
    Step {
        card: CardId,
        filter: &'static Filter,
    },
    Param {
        card: CardId,
        param: &'static Param,
    },
    /// A shape for the chosen step's mask that is still to be drawn.
    NewShape(&'static ShapeKind),
    /// The shape of that mask that is picked.
    PickedShape(&'static ShapeKind),
}

/// A tool's entry in the list of tools.
#[derive(Debug)]
pub(crate) struct ToolKind {
    /// Its short name: "Crop".
    pub label: &'static str,
    /// Its name on the rail, in menus and in the list of shortcuts.
    pub title: &'static str,
    pub icon: &'static str,
    pub key: Option<Key>,
    /// Whether it works on a target.
    pub accepts: fn(Target) -> bool,
    /// Takes it up, for a target that it accepts.
    pub start: fn(&mut Editor, Target) -> Result<Box<dyn CanvasTool>>,
}

impl PartialEq for ToolKind {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// Whether a tool stays in hand after a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToolStatus {
    InUse,
    Done,
    Cancelled,
}

/// A tool in hand. It changes the steps through the [`Editor`], so undo and saving need nothing of it.
pub(crate) trait CanvasTool {
    /// Draws on the picture, and answers the pointer. `response` is that of the whole canvas.
    fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) -> ToolStatus;

    /// What to do with it, for the status bar.
    fn hint(&self) -> &'static str {
        ""
    }

    /// The options of its round tip, if it has one.
    fn tip<'a>(&self, _options: &'a mut ToolOptions) -> Option<&'a mut Tip> {
        None
    }

    /// Which of the steps the canvas shows meanwhile.
    fn steps_shown(&self, _editor: &Editor) -> Show {
        Show::Result
    }

    /// Whether a drag with the primary button is the tool's, and so does not pan.
    fn takes_drags(&self) -> bool {
        false
    }

    /// Whether its whole use is undone as one edit. Otherwise each drag is one.
    fn is_one_edit(&self) -> bool {
        false
    }

    /// Whether [`Self::show_panel`] takes the place of the stack of steps.
    fn has_panel(&self) -> bool {
        false
    }

    fn show_panel(&mut self, _ui: &mut Ui, _editor: &mut Editor) -> ToolStatus {
        ToolStatus::InUse
    }

    /// Takes back its work, on Cancel. [`Self::finish`] follows.
    fn revert(&mut self, _editor: &mut Editor) {}

    /// It is put down, for whatever reason.
    fn finish(&mut self, _editor: &mut Editor) {}
}
