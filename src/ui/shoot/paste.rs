//! Asks which of the copied steps to paste.

use egui::Context;

use crate::base::text::grouped;
use crate::recipe::{InputSettings, OwnWork, Recipe};
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Button, Dialog, dialog, labelled_switch, note};

pub(crate) struct PasteDialog {
    copied: Recipe,
    /// For each step, whether it is to be pasted.
    chosen: Vec<bool>,
    with_input: bool,
}

impl PasteDialog {
    /// `None` if there is nothing to choose between.
    pub fn new(copied: &Recipe) -> Option<Self> {
        let chosen = Vec::from_iter(copied.steps.iter().map(|step| OwnWork::of(step).is_none()));
        (chosen != [true] || copied.input != InputSettings::default()).then(|| Self {
            copied: copied.clone(),
            chosen,
            with_input: true,
        })
    }

    /// Once it has closed, it returns what to paste, if anything.
    pub fn show(&mut self, ctx: &Context, pictures: usize) -> Option<Option<Recipe>> {
        let (has_input, mut pasted, mut cancelled) =
            (self.copied.input != InputSettings::default(), false, false);
        let has_choice = self.chosen.contains(&true) || has_input && self.with_input;
        let answer = Dialog::new("Paste steps", 420.0).show(ctx, |ui| {
            dialog::body(ui, |ui| {
                ui.spacing_mut().item_spacing.y = space::XS;
                if has_input {
                    labelled_switch(ui, "Input settings", &mut self.with_input);
                }
                for (index, (step, is_chosen)) in self.copied.steps.iter().zip(&mut self.chosen).enumerate() {
                    let remark = if OwnWork::of(step) == Some(OwnWork::Masked) { ", with its drawn mask" } else { "" };
                    ui.push_id(index, |ui| labelled_switch(ui, &format!("{}{remark}", step.filter.label), is_chosen));
                }
                ui.add_space(space::S);
                let text = "These replace each picture's steps. It keeps its own crop, spots and drawn masks, unless you paste those too.";
                note(ui, text, palette(ui).weak);
            });
            dialog::foot(ui, |ui| {
                let verb = if pictures > 1 { format!("Paste to {} pictures", grouped(pictures)) } else { "Paste".into() };
                pasted = ui.add_enabled(has_choice, Button::new(&verb).primary().large()).clicked();
                cancelled = ui.add(Button::new("Cancel").large()).clicked();
            });
        });
        if has_choice && (pasted || answer.entered) {
            let (mut recipe, mut chosen) = (self.copied.clone(), self.chosen.iter());
            recipe.steps.retain(|_| chosen.next() == Some(&true));
            if !self.with_input {
                recipe.input = InputSettings::default();
            }
            return Some(Some(recipe));
        }
        (cancelled || answer.dismissed).then_some(None)
    }
}
