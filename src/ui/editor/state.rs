//! One open picture: its stack of steps, their history, and the view of it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use egui::{Context, TextureHandle};

use super::history::History;
use super::options::{Overlays, ToolOptions};
use super::reader::Reader;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::colour::Profile;
use crate::filters::{Effect, Group, Param, Step, Value};
use crate::preview::{Document, Frame, StepFacts, Viewport};
use crate::recipe::{InputSettings, MAX_STEPS, OutputSettings, Rating, Recipe, check_limits};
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

/// Whose parameter something is: a step's, or that of one shape of its mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Owner {
    pub card: CardId,
    pub shape: Option<usize>,
}

/// All that undo covers.
#[derive(Clone, Default, PartialEq)]
struct Stack {
    input: InputSettings,
    cards: Vec<Card>,
    /// The number of the last edit that other pictures got too, or 0.
    group: u64,
}

/// A picture's undo and redo, while another is open.
#[derive(Clone)]
pub(crate) struct Past {
    history: History<Stack>,
    next_id: CardId,
}

impl Past {
    /// Of a picture that has this edit, and nothing to undo.
    pub fn new(recipe: Recipe) -> Self {
        let cards: Vec<Card> = (0..).zip(recipe.steps).map(|(id, step)| Card { id, step }).collect();
        Self {
            next_id: cards.len() as CardId,
            history: History::new(Stack { input: recipe.input, cards, group: 0 }),
        }
    }
}

type Edit = Box<dyn FnOnce(&mut Editor) -> Result<()> + Send>;

/// An edit that another thread is working out.
struct PendingEdit {
    /// What a failure is reported as: "use", "pick the colour".
    action: &'static str,
    task: Task<Edit>,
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
    /// The step that mask tools draw on.
    pub chosen: Option<CardId>,
    /// The index of one of its shapes, and of one of its spots, whose handles are shown.
    pub picked_shape: Option<usize>,
    pub picked_spot: Option<usize>,
    /// Whether the keyboard is to go to the chosen step's first control.
    pub tabs_into_chosen: bool,
    pub options: ToolOptions,
    pub overlays: Overlays,
    /// Undo leaves it alone.
    pub rating: Rating,
    history: History<Stack>,
    /// The output settings of the last recipe that had any.
    output: OutputSettings,
    reader: Reader,
    pending: Vec<PendingEdit>,
    /// Why a tool's edit was not made. The next poll reports it.
    pub(super) refusal: Option<Error>,
    next_id: CardId,
}

impl Editor {
    /// If `recipe` is not where `past` ended, the change can be undone.
    pub fn new(document: Arc<Document>, recipe: Recipe, past: Option<Past>, viewport: Viewport) -> Self {
        let Past { history, next_id } = past.unwrap_or_else(|| Past::new(recipe.clone()));
        let mut editor = Self {
            document,
            viewport,
            split: None,
            frame: None,
            collapsed: HashSet::new(),
            reveal: None,
            next_id,
            history,
            rating: recipe.rating,
            output: OutputSettings::default(),
            chosen: None,
            picked_shape: None,
            picked_spot: None,
            tabs_into_chosen: false,
            options: ToolOptions::default(),
            overlays: Overlays::default(),
            reader: Reader::default(),
            pending: Vec::new(),
            refusal: None,
        };
        editor.set_recipe(recipe);
        editor.end_gesture();
        editor
    }

    pub fn past(&self) -> Past {
        Past { history: self.history.clone(), next_id: self.next_id }
    }

    pub fn group(&self) -> u64 {
        self.history.present().group
    }

    /// Notes that the edit in hand has been made to other pictures too.
    pub fn set_group(&mut self, group: u64) {
        self.history.change(Stack { group, ..self.history.present().clone() });
        self.end_gesture();
    }

    pub fn path(&self) -> &Path {
        &self.document.picture.path
    }

    pub fn cards(&self) -> &[Card] {
        &self.history.present().cards
    }

    /// How the file is to be read. The document follows it a moment later.
    pub fn input(&self) -> &InputSettings {
        &self.history.present().input
    }

    pub fn set_input(&mut self, input: InputSettings) {
        self.history.change(Stack { input, ..self.history.present().clone() });
    }

    /// Counted from 1.
    pub fn page(&self) -> usize {
        self.input().page.unwrap_or(1)
    }

    /// To the nearest that the file has.
    pub fn turn_to_page(&mut self, page: usize) {
        let page = page.clamp(1, self.document.picture.pages);
        if page != self.page() {
            self.set_input(InputSettings {
                page: Some(page).filter(|&page| page > 1),
                ..self.input().for_page(page)
            });
        }
    }

    /// How the picture's loading ended, once it has.
    pub fn outcome(&self) -> Option<&Result<()>> {
        self.document.outcome().filter(|_| !self.reader.has_fallback())
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.cards().iter().map(|card| &card.step)
    }

    pub fn output(&self) -> &OutputSettings {
        &self.output
    }

    pub fn recipe(&self) -> Recipe {
        Recipe {
            steps: self.steps().cloned().collect(),
            output: self.output.clone(),
            input: self.input().clone(),
            deliveries: Vec::new(),
            rating: self.rating,
        }
    }

    /// The same for other pictures, to which this one's page and stars mean nothing.
    pub fn recipe_to_share(&self) -> Recipe {
        Recipe {
            input: InputSettings { page: None, ..self.input().clone() },
            rating: Rating::default(),
            ..self.recipe()
        }
    }

    pub fn step(&self, card: CardId) -> Option<&Step> {
        Some(&self.cards()[self.index_of(card)?].step)
    }

    pub fn choose(&mut self, card: CardId) {
        if self.chosen.replace(card) != Some(card) {
            (self.picked_shape, self.picked_spot) = (None, None);
        }
    }

    pub fn index_of(&self, card: CardId) -> Option<usize> {
        self.cards().iter().position(|each| each.id == card)
    }

    /// The size of the picture as it reaches the step at `index`.
    pub fn size_before(&self, index: usize) -> Size {
        self.size_after(self.steps().take(index))
    }

    /// Steps that crop to what they find go by what the preview last found.
    pub fn size_after<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Size {
        match &self.frame {
            Some(frame) => frame.scene.size_after(steps),
            None => self.document.size_after(steps),
        }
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
        self.history.change(Stack { input: self.input().clone(), cards, group: self.group() });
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

    /// A step goes last, unless it retouches. Dust then goes first, and spots after that, so that no
    /// other edit makes their patches stale. The new step is the chosen one.
    pub fn add(&mut self, step: Step) -> Result<CardId> {
        self.check_room(1)?;
        let index = match (step.filter.group, step.filter.effect) {
            (Group::Retouch, Effect::Spots) => self.leading_retouches(),
            (Group::Retouch, _) => 0,
            _ => self.cards().len(),
        };
        let id = self.new_card_id();
        self.edit(|cards| cards.insert(index, Card { id, step }));
        self.reveal = Some(id);
        self.choose(id);
        Ok(id)
    }

    /// The new step starts closed, and the chosen one stays so.
    pub fn add_ahead_of(&mut self, index: usize, step: Step) {
        self.refusal = self.check_room(1).err();
        if self.refusal.is_none() {
            let id = self.new_card_id();
            self.edit(|cards| cards.insert(index, Card { id, step }));
            self.collapsed.insert(id);
        }
    }

    /// How many steps at the top of the stack retouch.
    pub fn leading_retouches(&self) -> usize {
        self.steps().take_while(|step| step.filter.group == Group::Retouch).count()
    }

    /// What could not be saved and read back is refused: values that do not go together, and too many.
    pub fn replace(&mut self, card: CardId, step: Step) -> Result<()> {
        let Some(index) = self.index_of(card) else { return Ok(()) };
        step.check()?;
        step.mask().iter().try_for_each(|shape| shape.check())?;
        check_limits(self.steps().take(index).chain([&step]).chain(self.steps().skip(index + 1)))?;
        self.edit(|cards| cards[index].step = step);
        Ok(())
    }

    /// Changes a copy of a step, which then replaces it.
    pub fn change(&mut self, card: CardId, change: impl FnOnce(&mut Step) -> Result<()>) -> Result<()> {
        let Some(mut step) = self.step(card).cloned() else { return Ok(()) };
        change(&mut step)?;
        self.replace(card, step)
    }

    /// Sets a parameter, or with `None` leaves it out.
    pub fn set_value(&mut self, owner: Owner, name: &str, value: Option<Value>) -> Result<()> {
        // Whoever moves a step's own slider wants to see what it does.
        self.overlays.mask &= owner.shape.is_some();
        self.change(owner.card, |step| {
            let arguments = match owner.shape {
                None => Some(&mut **step),
                Some(index) => step.mask_mut()?.get_mut(index).map(|shape| &mut **shape),
            };
            match (arguments, value) {
                (Some(arguments), Some(value)) => arguments.set(name, value)?,
                (Some(arguments), None) => arguments.clear(name),
                (None, _) => {}
            }
            Ok(())
        })
    }

    /// Runs `work` on another thread, and then edits with its result. A failure is reported as that of
    /// `action`, and the edits of one action keep their order.
    pub fn edit_later<T: Send + 'static>(
        &mut self,
        ctx: &Context,
        action: &'static str,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        edit: impl FnOnce(&mut Self, T) -> Result<()> + Send + 'static,
    ) {
        let task = Task::spawn(ctx, || {
            work().map(|result| Box::new(|editor: &mut Self| edit(editor, result)) as Edit)
        });
        self.pending.push(PendingEdit { action, task });
    }

    /// Sets a parameter from text, which may name a file to read.
    pub fn set_typed(&mut self, ctx: &Context, owner: Owner, param: &'static Param, typed: String) {
        let parse = move || param.parse(&typed, Path::new(""));
        self.edit_later(ctx, "use", parse, move |editor, value| {
            editor.set_value(owner, param.name, Some(value))
        });
    }

    /// Has the file read by a built-in profile, or by an ICC file.
    pub fn assume_profile(&mut self, ctx: &Context, name: String) {
        self.edit_later(
            ctx,
            "use",
            move || Profile::named(&name, Path::new("")),
            |editor, profile| {
                editor.set_input(InputSettings { profile: Some(profile), ..editor.input().clone() });
                Ok(())
            },
        );
    }

    pub fn poll(&mut self, ctx: &Context, notices: &mut Notices) {
        for pending in std::mem::take(&mut self.pending) {
            let is_next = self.pending.iter().all(|earlier| earlier.action != pending.action);
            match is_next.then(|| pending.task.poll()).flatten() {
                None => self.pending.push(pending),
                Some(edit) => {
                    self.end_gesture();
                    notices.check(pending.action, edit.and_then(|edit| edit(self)));
                    self.end_gesture();
                }
            }
        }
        if let Some(refusal) = self.refusal.take() {
            notices.failed("draw that", &refusal);
        }
        if let Err(error) = self.reader.follow(ctx, &mut self.document, &self.history.present().input) {
            notices.failed("read", &error);
            self.history
                .amend(Stack { input: self.document.input.clone(), ..self.history.present().clone() });
        }
    }

    /// A step whose file was missing stays off unless the file can now be read.
    pub fn set_enabled(&mut self, ctx: &Context, index: usize, enabled: bool) {
        let card = self.cards()[index].clone();
        if enabled && card.step.unread_file().is_some() {
            let step = card.step.clone();
            self.edit_later(
                ctx,
                "use",
                move || step.switched_on(),
                move |editor, step| {
                    // An edit that was made meanwhile is not overwritten.
                    if editor.cards().contains(&card) { editor.replace(card.id, step) } else { Ok(()) }
                },
            );
        } else {
            self.edit(|cards| cards[index].step.enabled = enabled);
        }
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

    /// See [`Recipe::with_pasted`].
    pub fn apply(&mut self, pasted: &Recipe) {
        self.set_recipe(self.recipe().with_pasted(pasted));
    }

    /// A step that is there already keeps its card.
    fn set_recipe(&mut self, recipe: Recipe) {
        let (mut old, mut cards) = (self.cards().to_vec(), Vec::new());
        for step in recipe.steps {
            let kept = old.iter().position(|card| card.step == step).map(|index| old.remove(index));
            cards.push(kept.unwrap_or_else(|| Card { id: self.new_card_id(), step }));
        }
        self.collapsed.extend(all_but_last_two(&cards));
        self.history.change(Stack { input: recipe.input, cards, group: self.group() });
        self.output = recipe.output;
    }
}

/// The cards that start collapsed.
fn all_but_last_two(cards: &[Card]) -> impl Iterator<Item = CardId> {
    cards.iter().rev().skip(2).map(|card| card.id)
}
