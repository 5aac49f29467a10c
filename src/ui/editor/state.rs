//! One open picture: its stack of steps, their history, the view, and the tool in hand.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::TextureHandle;

use super::history::History;
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::filters::{self, Effect, Step};
use crate::preview::{Document, Frame, Look, Show, StepFacts, Viewport};
use crate::recipe::{MAX_STEPS, OutputSettings, Recipe};
use crate::ui::canvas::tools::crop::frame::CropFrame;
use crate::ui::export::form::ExportForm;

/// A step, and what tells it from an equal one as the stack is rearranged.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Card {
    pub id: u64,
    pub step: Step,
}

pub(crate) enum Tool {
    /// The whole use of it is one edit.
    Crop { tool: CropFrame, place: Box<CropPlace> },
    /// An eyedropper for a parameter.
    Pick { card: u64, param: &'static str, eyedropper: filters::Eyedropper },
}

/// Where the crop tool's two steps go.
pub(crate) struct CropPlace {
    /// The stack without them.
    others: Vec<Card>,
    index: usize,
    ids: [u64; 2],
    /// The tool and the stack as they were at the start.
    untouched: (CropFrame, Vec<Card>),
}

pub(crate) struct Editor {
    pub document: Arc<Document>,
    pub history: History<Vec<Card>>,
    /// From the last recipe that was applied.
    pub output: OutputSettings,
    pub collapsed: HashSet<u64>,
    /// A card that the panel is to scroll to.
    pub reveal: Option<u64>,
    pub viewport: Viewport,
    /// Where the before and after split is, as a share of the picture's visible width.
    pub split: Option<f32>,
    pub tool: Option<Tool>,
    pub frame: Option<Arc<Frame<TextureHandle>>>,
    /// As it was last left.
    pub export_form: Option<ExportForm>,
    /// Where its steps are kept.
    pub(crate) edits_file: PathBuf,
    /// What was last sent there.
    pub(crate) saved: Recipe,
    next_id: u64,
}

impl Editor {
    pub fn new(document: Arc<Document>, edits_file: PathBuf, recipe: Recipe, viewport: Viewport) -> Self {
        let saved = recipe.clone();
        let cards: Vec<Card> = (0..).zip(recipe.steps).map(|(id, step)| Card { id, step }).collect();
        Self {
            document,
            next_id: cards.len() as u64,
            collapsed: cards.iter().rev().skip(2).map(|card| card.id).collect(),
            history: History::new(cards),
            output: recipe.output,
            reveal: None,
            viewport,
            split: None,
            tool: None,
            frame: None,
            export_form: None,
            edits_file,
            saved,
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

    pub fn recipe(&self) -> Recipe {
        Recipe { steps: self.steps().cloned().collect(), output: self.output.clone(), ..Recipe::default() }
    }

    /// What the export dialog would open with.
    pub fn next_export(&self) -> ExportForm {
        let fresh = || ExportForm::new(&self.document.picture, self.output.clone());
        self.export_form.clone().unwrap_or_else(fresh)
    }

    pub fn index_of(&self, card: u64) -> Option<usize> {
        self.cards().iter().position(|each| each.id == card)
    }

    /// Of the picture that is on the canvas now.
    pub fn shown_size(&self) -> Size {
        self.frame
            .as_ref()
            .map_or_else(|| self.document.size_after(self.steps()), |frame| frame.scene.shape.size)
    }

    /// What the preview last found out about a step. It may lag a moment behind an edit.
    pub fn facts(&self, index: usize) -> Option<&StepFacts> {
        let scene = &self.frame.as_ref()?.scene;
        let is_same = scene.look.steps.get(index)?.filter.name == self.cards().get(index)?.step.filter.name;
        scene.facts.get(index).filter(|_| is_same)
    }

    /// The step with its exact measurements written in, once the preview has caught up.
    pub fn measured(&self, index: usize) -> Option<&Step> {
        let is_current = self.frame.as_ref()?.scene.look.steps.iter().eq(self.steps());
        self.facts(index).filter(|facts| is_current && !facts.is_estimate)?.measured.as_ref()
    }

    pub fn look(&self) -> Look {
        let show = match &self.tool {
            Some(Tool::Crop { place, .. }) => {
                Show::Uncropped(self.index_of(place.ids[0]).map_or(place.index, |rotate| rotate + 1))
            }
            // Unexposed film is found at the edge, which a crop has usually cut away.
            Some(Tool::Pick { card, eyedropper, .. }) if eyedropper.needs_whole_picture => {
                self.index_of(*card).map_or(Show::Result, Show::Reaching)
            }
            _ => Show::Result,
        };
        Look { steps: self.steps().cloned().collect(), show }
    }

    fn fresh_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id - 1
    }

    fn edit(&mut self, change: impl FnOnce(&mut Vec<Card>)) {
        let mut cards = self.cards().to_vec();
        change(&mut cards);
        self.history.change(cards);
    }

    fn room_for(&self, more: usize) -> Result<()> {
        let is_full = self.cards().len() + more > MAX_STEPS;
        if is_full {
            Err(Error::failed(format!("a picture can have {MAX_STEPS} steps at most")))
        } else {
            Ok(())
        }
    }

    pub fn add(&mut self, step: Step) -> Result<()> {
        self.put_tool_away();
        self.room_for(1)?;
        let id = self.fresh_id();
        self.edit(|cards| cards.push(Card { id, step }));
        self.reveal = Some(id);
        Ok(())
    }

    /// Values that do not go together are refused, so the stack can always be saved and read back.
    pub fn update(&mut self, card: u64, change: impl FnOnce(&mut Step) -> Result<()>) -> Result<()> {
        let Some(index) = self.index_of(card) else { return Ok(()) };
        let mut step = self.cards()[index].step.clone();
        change(&mut step)?;
        step.check()?;
        self.edit(|cards| cards[index].step = step);
        Ok(())
    }

    pub fn set_enabled(&mut self, index: usize, enabled: bool) {
        self.edit(|cards| cards[index].step.enabled = enabled);
    }

    pub fn remove(&mut self, card: u64) {
        self.put_tool_away();
        self.edit(|cards| cards.retain(|each| each.id != card));
    }

    pub fn remove_all(&mut self) {
        self.edit(Vec::clear);
    }

    pub fn move_card(&mut self, from: usize, to: usize) {
        self.edit(|cards| {
            let card = cards.remove(from);
            cards.insert(to.min(cards.len()), card);
        });
    }

    /// Replaces the steps. The picture's own framing stays, unless the recipe brings one.
    pub fn apply(&mut self, recipe: Recipe) {
        self.put_tool_away();
        let keeps_framing = !recipe.steps.iter().any(is_framing);
        let mut cards: Vec<Card> = self.cards().to_vec();
        cards.retain(|card| keeps_framing && is_framing(&card.step));
        cards.truncate(MAX_STEPS - recipe.steps.len());
        for step in recipe.steps {
            cards.push(Card { id: self.fresh_id(), step });
        }
        self.collapsed.extend(cards.iter().rev().skip(2).map(|card| card.id));
        self.history.change(cards);
        if recipe.output != OutputSettings::default() {
            (self.output, self.export_form) = (recipe.output, None);
        }
    }

    /// Takes up the crop tool on a crop or rotate step, or else on the last such, or else on new
    /// ones. New ones go before the colour steps, which should measure only what is kept.
    pub fn start_crop(&mut self, card: Option<u64>) -> Result<()> {
        self.put_tool_away();
        self.room_for(2)?;
        let cards = self.cards().to_vec();
        let named =
            |index: usize, tool| cards.get(index).filter(|card| card.step.filter.presentation.tool == tool);
        let last_framing = || cards.iter().rposition(|card| card.step.enabled && is_framing(&card.step));
        let index = match card.and_then(|card| self.index_of(card)).or_else(last_framing) {
            Some(at @ 1..)
                if named(at, Some(filters::Tool::CropFrame))
                    .and(named(at - 1, Some(filters::Tool::CropAngle)))
                    .is_some_and(|card| card.step.enabled) =>
            {
                at - 1
            }
            Some(at) if named(at, None).is_some() => at + 1,
            at => at.unwrap_or(0),
        };
        let rotate = named(index, Some(filters::Tool::CropAngle));
        let crop = named(index + usize::from(rotate.is_some()), Some(filters::Tool::CropFrame));
        let input = self.document.size_after(self.steps().take(index));
        let tool = CropFrame::new(input, rotate.map(|card| &card.step), crop.map(|card| &card.step));
        let ids = [rotate, crop].map(|card| card.map_or_else(|| self.fresh_id(), |card| card.id));
        self.collapsed.extend(ids);
        let others = cards.iter().filter(|card| !ids.contains(&card.id)).cloned().collect();
        let place = Box::new(CropPlace { others, index, ids, untouched: (tool.clone(), cards) });
        (self.tool, self.split) = (Some(Tool::Crop { tool, place }), None);
        self.viewport.fit();
        Ok(())
    }

    pub fn crop_tool(&self) -> Option<&CropFrame> {
        if let Some(Tool::Crop { tool, .. }) = &self.tool { Some(tool) } else { None }
    }

    /// Changes the crop tool, and its steps with it.
    pub fn adjust_crop(&mut self, change: impl FnOnce(&mut CropFrame)) {
        let Some(Tool::Crop { tool, place }) = &mut self.tool else { return };
        change(tool);
        let mut cards = place.others.clone();
        let made =
            place.ids.into_iter().zip(tool.steps()).filter_map(|(id, step)| Some(Card { id, step: step? }));
        cards.splice(place.index..place.index, made);
        // A crop by aspect or margin is not turned into pixels for nothing.
        let is_untouched = tool.steps() == place.untouched.0.steps();
        self.history.change(if is_untouched { place.untouched.1.clone() } else { cards });
    }

    /// Keeps what the tool has done.
    pub fn put_tool_away(&mut self) {
        if let Some(Tool::Crop { .. }) = self.tool.take() {
            self.viewport.fit();
        }
        self.history.end_gesture();
    }

    pub fn cancel_tool(&mut self) {
        if let Some(Tool::Crop { place, .. }) = &self.tool {
            self.history.change(place.untouched.1.clone());
        }
        self.put_tool_away();
    }
}

/// Whether a step chooses what is in the picture and which way up, which differs from frame to frame.
fn is_framing(step: &Step) -> bool {
    step.filter.effect == Effect::Framing
}
