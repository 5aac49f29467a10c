//! Where the crop tool's two steps lie in the stack, and the rewriting of them.

use super::frame::CropFrame;
use crate::base::error::Result;
use crate::filters::{Effect, Step, Tool, rotate};
use crate::ui::editor::state::{Card, CardId, Editor};

pub(super) struct CropSteps {
    /// The stack as the tool found it.
    original: Vec<Card>,
    /// The frame as the tool found it.
    original_frame: CropFrame,
    /// Where the angle's step is or would be. The frame's follows it.
    index: usize,
    /// The cards of the angle and of the frame.
    ids: [CardId; 2],
}

impl CropSteps {
    /// Finds the steps at `card`, or else the last that frame the picture, or else a place for new ones.
    pub fn find(editor: &mut Editor, card: Option<CardId>) -> Result<(Self, CropFrame)> {
        editor.check_room(2)?;
        let original = editor.cards().to_vec();
        let index = first_index(&original, card.and_then(|card| editor.index_of(card)))
            .unwrap_or(editor.leading_retouches());
        let angle = playing(&original, index, Tool::CropAngle);
        let kept = playing(&original, index + usize::from(angle.is_some()), Tool::CropFrame);
        let frame = CropFrame::new(
            editor.size_before(index),
            angle.map(|card| &card.step),
            kept.map(|card| &card.step),
        );
        let ids = [angle, kept].map(|card| card.map_or_else(|| editor.new_card_id(), |card| card.id));
        editor.collapsed.extend(ids);
        Ok((Self { original, original_frame: frame.clone(), index, ids }, frame))
    }

    /// The index of the first step whose geometry the canvas leaves out, so that all of the turned
    /// picture is seen.
    pub fn first_hidden(&self, editor: &Editor) -> usize {
        let [angle, _] = self.ids;
        editor.index_of(angle).map_or(self.index, |index| index + 1)
    }

    /// Makes the stack say what `frame` does.
    pub fn write(&self, editor: &mut Editor, frame: &CropFrame) {
        let steps = frame.steps();
        // A crop by aspect or margin is not turned into pixels for nothing.
        if steps == self.original_frame.steps() {
            return self.restore(editor);
        }
        let mut written = Vec::new();
        for (id, step) in self.ids.into_iter().zip(steps) {
            if let Some(step) = step {
                written.push(self.card_with(id, step));
            }
        }
        let mut cards = self.original.clone();
        cards.retain(|card| !self.ids.contains(&card.id));
        cards.splice(self.index..self.index, written);
        editor.set_cards(cards);
    }

    pub fn restore(&self, editor: &mut Editor) {
        editor.set_cards(self.original.clone());
    }

    /// A card that was there before takes only the values of `step`, and keeps all else that it carries.
    fn card_with(&self, id: CardId, step: Step) -> Card {
        let Some(mut card) = self.original.iter().find(|card| card.id == id).cloned() else {
            return Card { id, step };
        };
        card.step.enabled = true;
        for (param, value) in step.given() {
            card.step.set(param.name, value.clone()).expect("a step of the same filter holds this value");
        }
        card
    }
}

/// The card at `index`, if it plays this part in the tool.
fn playing(cards: &[Card], index: usize, part: Tool) -> Option<&Card> {
    cards
        .get(index)
        .filter(|card| card.step.filter.presentation.tool == Some(part) && !rotate::expands(&card.step))
}

/// Where the pair of steps begins, if the picture has any framing. New ones go before the colour
/// steps, which should measure only what is kept.
fn first_index(cards: &[Card], chosen: Option<usize>) -> Option<usize> {
    let last_framing =
        cards.iter().rposition(|card| card.step.enabled && card.step.filter.effect == Effect::Framing);
    let index = chosen.or(last_framing)?;
    Some(if playing(cards, index, Tool::CropFrame).is_some() {
        let follows_angle =
            index > 0 && playing(cards, index - 1, Tool::CropAngle).is_some_and(|card| card.step.enabled);
        if follows_angle { index - 1 } else { index }
    } else if playing(cards, index, Tool::CropAngle).is_some() {
        index
    } else {
        index + 1
    })
}
