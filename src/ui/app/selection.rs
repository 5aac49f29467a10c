//! What is done to all the selected pictures: steps, stars, undo and exporting.

use std::path::Path;
use std::sync::{Arc, Weak};

use super::state::App;
use crate::base::text::grouped;
use crate::filters::Step;
use crate::recipe::{Rating, Recipe};
use crate::ui::editor::state::CardId;
use crate::ui::messages::notices::Severity;
use crate::ui::request::BatchRequest;
use crate::ui::shoot::paste::PasteDialog;
use crate::ui::steps::step_file::{LoadedSteps, NamedSteps};

impl App {
    /// Does to the other selected pictures what has just been done to the open one. With `is_undone`,
    /// undoing that takes this back too.
    fn edit_others(&mut self, is_undone: bool, edit: impl Fn(&Recipe) -> Recipe + Send + 'static) {
        if let Some(picture) = self.pictures.current.as_mut().filter(|_| self.strip.other_count() > 0) {
            let number = self.groups.start(
                &self.storage,
                self.settings.current.place_of_edits(),
                self.strip.others(),
                edit,
            );
            if is_undone {
                picture.editor.set_group(number);
            }
        }
    }

    pub(super) fn paste_steps(&mut self, steps: NamedSteps) {
        self.paste =
            if let LoadedSteps::Recipe(recipe) = &steps.steps { PasteDialog::new(recipe) } else { None };
        if self.paste.is_none() {
            self.apply_steps(steps);
        }
    }

    pub(super) fn show_paste_dialog(&mut self) {
        let pictures = self.strip.other_count() + 1;
        let Some(answer) = self.paste.as_mut().and_then(|dialog| dialog.show(&self.ctx, pictures)) else {
            return;
        };
        self.paste = None;
        if let Some(recipe) = answer {
            self.apply_steps(NamedSteps {
                name: "the copied steps".into(),
                steps: LoadedSteps::Recipe(recipe),
            });
        }
    }

    pub(super) fn apply_steps(&mut self, NamedSteps { mut name, steps }: NamedSteps) {
        let recipe = if let LoadedSteps::Recipe(recipe) = &steps { Some(recipe.clone()) } else { None };
        if self.strip.other_count() > 0 {
            name += &format!(" to {} pictures", grouped(self.strip.other_count() + 1));
        }
        self.pictures.apply(NamedSteps { name, steps }, &mut self.notices);
        if let Some(recipe) = recipe {
            self.edit_others(true, move |own| own.with_pasted(&recipe));
        }
    }

    pub(super) fn fix_measured(&mut self, card: CardId, measured: Step) {
        let Some(picture) = &mut self.pictures.current else { return };
        if self.notices.check("fix the values", picture.editor.replace(card, measured.clone())).is_some() {
            let detail = match self.strip.other_count() {
                0 => "select the other frames and paste the steps, save them as a preset, or run a batch"
                    .into(),
                others => format!("all {} selected frames now share its colour", grouped(others + 1)),
            };
            self.notices.tell(Severity::Done, "Fixed for the roll", &detail);
            self.edit_others(true, move |own| own.with_measured(&measured));
        }
    }

    pub(super) fn rate(&mut self, rating: Rating) {
        let Some(picture) = &mut self.pictures.current else { return };
        picture.editor.rating = rating;
        self.edit_others(false, move |own| Recipe { rating, ..own.clone() });
    }

    pub(super) fn undo_or_redo(&mut self, is_undo: bool) {
        let Some(picture) = &mut self.pictures.current else { return };
        let before = picture.editor.group();
        if is_undo {
            picture.editor.undo()
        } else {
            picture.editor.redo()
        }
        let after = picture.editor.group();
        if before != after {
            self.groups.replay(
                &self.storage,
                self.settings.current.place_of_edits(),
                before.max(after),
                is_undo,
            );
        }
    }

    /// The selected pictures if there are several, or else all of the folder that are not rejected.
    pub(super) fn export_all(&mut self) {
        let Some(open) = self.pictures.editor().map(|editor| editor.path().to_owned()) else { return };
        let sources = match self.strip.other_count() {
            0 => vec![open.parent().unwrap_or(Path::new("")).to_owned()],
            _ => [vec![open], self.strip.others()].concat(),
        };
        self.export_with_edits(sources, self.strip.other_count() > 0);
    }

    pub(super) fn export_with_edits(&mut self, sources: Vec<std::path::PathBuf>, are_files: bool) {
        self.pictures.save_all_steps(&self.storage);
        self.waiting_batch = Some(BatchRequest { sources, are_files, with_own_edits: true, recipe: None });
    }

    pub(super) fn poll_selection(&mut self) {
        self.strip.thumbnails.scratch = self.settings.scratch().into();
        self.strip.thumbnails.open =
            self.pictures.editor().map_or_else(Weak::new, |editor| Arc::downgrade(&editor.document));
        self.strip.poll(&self.ctx, self.pictures.editor().map(|editor| editor.path()));
        while let Some(outcome) = self.groups.poll() {
            for change in outcome.changes {
                self.strip.tell(&change.picture, &change.after);
                self.pictures.remember(change.picture, change.before);
            }
            self.strip.sift();
            for error in outcome.failures.iter().take(3) {
                self.notices.failed("change", error);
            }
            if outcome.has_fallen_back {
                self.pictures.autosave.tell_of_fallback(&mut self.notices);
            }
        }
        // The batch reads the edits from the disk, so they must all be there.
        if !self.pictures.autosave.is_writing()
            && !self.groups.is_busy()
            && let Some(request) = self.waiting_batch.take()
        {
            let refusal = self
                .pictures
                .autosave
                .refused()
                .next()
                .map(|(picture, error)| (picture.to_owned(), error.clone()));
            match refusal {
                Some((picture, error)) => self.notices.failed_on("save the steps of", &picture, &error),
                None => self.open_batch(request),
            }
            self.ctx.request_repaint();
        }
    }
}
