//! Short texts that lie over the picture.

use egui::{Align2, Pos2, Ui, vec2};

use super::transform::CanvasTransform;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{font, overlay, space};

/// A few words on a dark pill, readable on any picture.
pub(crate) fn tag(painter: &egui::Painter, at: Pos2, anchor: Align2, text: &str) {
    let galley = painter.layout_no_wrap(text.into(), font::small(), overlay::INK);
    let pill = anchor.anchor_size(at, galley.size() + vec2(space::XL, space::S));
    painter.rect_filled(pill, pill.height() / 2.0, overlay::SHADE);
    painter.galley(pill.center() - galley.size() / 2.0, galley, overlay::INK);
}

/// Says what to do with the tool in hand.
pub(crate) fn instruction(ui: &Ui, transform: &CanvasTransform, text: &str) {
    tag(ui.painter(), transform.canvas.center_top() + vec2(0.0, space::L), Align2::CENTER_TOP, text);
}

/// Warns that what is on screen is not yet the real thing.
pub(crate) fn draft_mark(ui: &Ui, editor: &Editor, transform: &CanvasTransform) {
    if editor.frame.as_ref().is_some_and(|frame| frame.is_slow) {
        tag(
            ui.painter(),
            transform.canvas.right_top() + vec2(-space::M, space::M),
            Align2::RIGHT_TOP,
            "Refining…",
        );
    }
}
