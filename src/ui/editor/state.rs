//! One open picture: its stack of steps, their history, and the view of it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use egui::{Context, TextureHandle};

use super::history::History;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::filters::{Effect, Param, Step, Value};
use crate::preview::{Document, Frame, StepFacts, Viewport};
use crate::recipe::{MAX_STEPS, OutputSettings, Recipe};
use crate::ui::kit::Task;
use crate::ui::messages::notices::Notices;

/// Tells a step from an equal one as the stack is rearranged.
pub(crate) type CardId = u64;

/// A step in the stack.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Card {
    pub id: CardId,
    pub step: Step,
}

/// A parameter's value that another thread is working out.
struct PendingValue {
    card: CardId,
    param: &'static Param,
    /// What a failure is reported as: "use", "pick the colour".
    action: &'static str,
    task: Task<Value>,
}

/// A step that is switched on once another thread has read its files.
struct PendingStep {
    /// As it was when the reading began.
    card: Card,
    task: Task<Step>,
}

pub(crate) struct Editor {
    pub document: Arc<Document>,
    pub viewport: Viewport,
    /// Where the before and after split is, as a share of the picture's visible width.
    pub split: Option<f32>,
    /// The latest that the preview has made.
    pub frame: Option<Arc<Frame<TextureHandle>>>,
    pub collapsed: HashSet<CardId>,
    /// A card that the panel is to scroll to.
    pub reveal: Option<CardId>,
    history: History<Vec<Card>>,
    /// The output settings of the last recipe that had any.
    output: OutputSettings,
    pending_values: Vec<PendingValue>,
    pending_steps: Vec<PendingStep>,
    next_id: CardId,
}

impl Editor {
    pub fn new(document: Arc<Document>, recipe: Recipe, viewport: Viewport) -> Self {
        let cards: Vec<Card> = (0..).zip(recipe.steps).map(|(id, step)| Card { id, step }).collect();
        Self {
            document,
            viewport,
            split: None,
            frame: None,
            collapsed: all_but_last_two(&cards).collect(),
            reveal: None,
            next_id: cards.len() as CardId,
            history: History::new(cards),
            output: recipe.output,
            pending_values: Vec::new(),
            pending_steps: Vec::new(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.document.picture.path
    }

    pub fn cards(&self) -> &[Card] {
        self.history.present()
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.cards().iter().map(|card| &card.step)
    }

    pub fn output(&self) -> &OutputSettings {
        &self.output
    }

    pub fn recipe(&self) -> Recipe {
        Recipe { steps: self.steps().cloned().collect(), output: self.output.clone(), ..Recipe::default() }
    }

    pub fn index_of(&self, card: CardId) -> Option<usize> {
        self.cards().iter().position(|each| each.id == card)
    }

    /// The size of the picture as it reaches the step at `index`.
    pub fn size_before(&self, index: usize) -> Size {
        self.document.size_after(self.steps().take(index))
    }

    /// The size of the picture that is on the canvas now.
    pub fn shown_size(&self) -> Size {
        match &self.frame {
            Some(frame) => frame.scene.shape.size,
            None => self.document.size_after(self.steps()),
        }
    }

    pub fn zoom_to_actual_size(&mut self) {
        self.viewport.set_zoom(self.shown_size(), 1.0);
    }

    pub fn zoom_in(&mut self) {
        self.viewport.step_zoom(self.shown_size(), true);
    }

    pub fn zoom_out(&mut self) {
        self.viewport.step_zoom(self.shown_size(), false);
    }

    /// What the preview last found out about a step. It may lag a moment behind an edit.
    pub fn facts(&self, index: usize) -> Option<&StepFacts> {
        let scene = &self.frame.as_ref()?.scene;
        let is_same = std::ptr::eq(scene.look.steps.get(index)?.filter, self.cards().get(index)?.step.filter);
        scene.facts.get(index).filter(|_| is_same)
    }

    /// The step with its exact measurements written in, once the preview has caught up.
    pub fn measured(&self, index: usize) -> Option<&Step> {
        let is_current = self.frame.as_ref()?.scene.look.steps.iter().eq(self.steps());
        self.facts(index).filter(|facts| is_current && !facts.is_estimate)?.measured.as_ref()
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo(&mut self) {
        self.history.undo();
    }

    pub fn redo(&mut self) {
        self.history.redo();
    }

    /// Makes all changes since the last call one edit, to be undone together.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub fn new_card_id(&mut self) -> CardId {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Replaces the whole stack. Whoever adds cards this way asks [`Self::check_room`] first.
    pub fn set_cards(&mut self, cards: Vec<Card>) {
        self.history.change(cards);
    }

    fn edit(&mut self, change: impl FnOnce(&mut Vec<Card>)) {
        let mut cards = self.cards().to_vec();
        change(&mut cards);
        self.set_cards(cards);
    }

    pub fn check_room(&self, more_steps: usize) -> Result<()> {
        if self.cards().len() + more_steps > MAX_STEPS {
            return Err(Error::new(Kind::TooLarge, format!("a picture can have {MAX_STEPS} steps at most")));
        }
        Ok(())
    }

    pub fn add(&mut self, step: Step) -> Result<()> {
        self.check_room(1)?;
        let id = self.new_card_id();
        self.edit(|cards| cards.push(Card { id, step }));
        self.reveal = Some(id);
        Ok(())
    }

    /// Values that do not go together are refused, so the stack can always be saved and read back.
    pub fn replace(&mut self, card: CardId, step: Step) -> Result<()> {
        step.check()?;
        if let Some(index) = self.index_of(card) {
            self.edit(|cards| cards[index].step = step);
        }
        Ok(())
    }

    /// Sets a parameter, or with `None` leaves it out.
    pub fn set_value(&mut self, card: CardId, param: &Param, value: Option<Value>) -> Result<()> {
        let Some(index) = self.index_of(card) else { return Ok(()) };
        let mut step = self.cards()[index].step.clone();
        match value {
            Some(value) => step.set(param.name, value)?,
            None => step.clear(param.name),
        }
        self.replace(card, step)
    }

    /// Sets a parameter when `task` ends. A failure is reported as that of `action`.
    pub fn set_value_later(
        &mut self,
        card: CardId,
        param: &'static Param,
        action: &'static str,
        task: Task<Value>,
    ) {
        self.pending_values.push(PendingValue { card, param, action, task });
    }

    /// Sets a parameter from text, which may name a file to read.
    pub fn set_typed(&mut self, ctx: &Context, card: CardId, param: &'static Param, typed: String) {
        let task = Task::spawn(ctx, move || param.parse(&typed, Path::new("")));
        self.set_value_later(card, param, "use", task);
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        for pending in std::mem::take(&mut self.pending_values) {
            match pending.task.poll() {
                None => self.pending_values.push(pending),
                Some(Err(error)) => notices.failed(pending.action, &error),
                Some(Ok(value)) => {
                    notices.check("set the value", self.set_value(pending.card, pending.param, Some(value)));
                }
            }
        }
        for pending in std::mem::take(&mut self.pending_steps) {
            match pending.task.poll() {
                None => self.pending_steps.push(pending),
                Some(Err(error)) => notices.failed("use", &error),
                Some(Ok(step)) if self.cards().contains(&pending.card) => {
                    notices.check("use the step", self.replace(pending.card.id, step));
                }
                Some(Ok(_)) => {}
            }
        }
    }

    /// A step whose file was missing stays off unless the file can now be read.
    pub fn set_enabled(&mut self, ctx: &Context, index: usize, enabled: bool) {
        let card = self.cards()[index].clone();
        if enabled && card.step.unread_file().is_some() {
            let step = card.step.clone();
            self.pending_steps.push(PendingStep { card, task: Task::spawn(ctx, move || step.switched_on()) });
        } else {
            self.edit(|cards| cards[index].step.enabled = enabled);
        }
    }

    pub fn remove_mask(&mut self, index: usize) {
        self.edit(|cards| cards[index].step.mask_mut().unwrap().clear());
    }

    pub fn remove(&mut self, card: CardId) {
        self.edit(|cards| cards.retain(|each| each.id != card));
    }

    pub fn remove_all(&mut self) {
        self.set_cards(Vec::new());
    }

    pub fn move_card(&mut self, from: usize, to: usize) {
        self.edit(|cards| {
            let card = cards.remove(from);
            cards.insert(to.min(cards.len()), card);
        });
    }

    /// Replaces the steps. The picture's own framing stays, unless the recipe brings one.
    pub fn apply(&mut self, recipe: Recipe) {
        let is_framing = |step: &Step| step.filter.effect == Effect::Framing;
        let keeps_framing = !recipe.steps.iter().any(is_framing);
        let mut cards = self.cards().to_vec();
        cards.retain(|card| keeps_framing && is_framing(&card.step));
        cards.truncate(MAX_STEPS - recipe.steps.len());
        for step in recipe.steps {
            cards.push(Card { id: self.new_card_id(), step });
        }
        self.collapsed.extend(all_but_last_two(&cards));
        self.set_cards(cards);
        if recipe.output != OutputSettings::default() {
            self.output = recipe.output;
        }
    }
}

/// The cards that start collapsed.
fn all_but_last_two(cards: &[Card]) -> impl Iterator<Item = CardId> {
    cards.iter().rev().skip(2).map(|card| card.id)
}
