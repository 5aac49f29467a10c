//! Takes in the results of background work. Pictures come and go here.

use std::path::PathBuf;
use std::time::Instant;

use super::dropped_paths::{DroppedPaths, LoadedSteps, neighbour};
use crate::base::error::{Error, InFile, Result};
use crate::preview::{Document, Viewport};
use crate::recipe::Recipe;
use crate::ui::app::state::{BatchRequest, Modal, Session};
use crate::ui::editor::state::Editor;
use crate::ui::export::queue::ExportEvent;
use crate::ui::kit::{Task, file_name};
use crate::ui::messages::notices::Severity;
use crate::ui::shell::file_prompt::{Opened, PendingTask, TaskResult};
use crate::ui::storage::folders::Recovered;

impl Session {
    /// Before a frame: takes in what the other threads have finished.
    pub fn poll(&mut self) {
        while let Some(result) = self.in_order.front().and_then(|pending| pending.task.poll()) {
            let action = self.in_order.pop_front().map_or("", |pending| pending.action);
            self.receive(action, result);
        }
        for pending in std::mem::take(&mut self.unordered) {
            match pending.task.poll() {
                Some(result) => self.receive(pending.action, result),
                None => self.unordered.push(pending),
            }
        }
        self.unsaved.poll(&mut self.notices);
        self.walk_on();
        self.check_loading();
        self.devices.poll(&self.ctx, self.settings.device.as_deref());
        if let Some(editor) = self.editor.as_ref().filter(|_| self.shows_engine || self.shows_tiles) {
            let scratch = self.scratch();
            self.planner.poll(&self.ctx, editor, &self.devices, scratch);
        }
        // Neither a failure nor a question must go unseen because the window was to close.
        match self.exports.poll(&self.ctx, &self.devices, &mut self.notices) {
            Some(ExportEvent::Failed) => self.is_quitting = false,
            Some(ExportEvent::NameTaken) => (self.is_quitting, self.modal) = (false, Some(Modal::Replace)),
            None => {}
        }
        if let Some(error) = self.preview.take_failure() {
            self.notices.failed("show", &error);
        }
        if let Some(left) = self.notices.expire(Instant::now()) {
            self.ctx.request_repaint_after(left);
        }
    }

    /// Starts work whose result takes effect after all that was asked for before.
    pub(crate) fn queue(
        &mut self,
        action: &'static str,
        work: impl FnOnce() -> Result<TaskResult> + Send + 'static,
    ) {
        self.in_order.push_back(PendingTask { action, task: Task::spawn(&self.ctx, work) });
    }

    /// Starts the next part of the work that has just arrived, ahead of whatever was asked for since.
    fn follow_up(
        &mut self,
        action: &'static str,
        work: impl FnOnce() -> Result<TaskResult> + Send + 'static,
    ) {
        self.in_order.push_front(PendingTask { action, task: Task::spawn(&self.ctx, work) });
    }

    pub fn apply_file(&mut self, path: PathBuf) {
        self.queue("apply", move || load_look(path));
    }

    fn receive(&mut self, action: &str, result: Result<TaskResult>) {
        match result {
            Err(error) => self.notices.failed(action, &error),
            Ok(TaskResult::Nothing | TaskResult::Neighbour(None)) => {}
            Ok(TaskResult::Dropped(dropped)) => self.receive_drop(dropped),
            Ok(TaskResult::Hovered(paths, dropped)) => {
                if paths == self.hovering.0 {
                    self.hovering.1 = Some(dropped);
                }
            }
            Ok(TaskResult::Neighbour(Some(path))) => self.open(path, Vec::new()),
            Ok(TaskResult::Sample(made)) => {
                self.sample = None;
                self.receive(
                    action,
                    made.map(|path| {
                        TaskResult::Dropped(DroppedPaths { sources: vec![path], ..DroppedPaths::default() })
                    }),
                );
            }
            Ok(TaskResult::Picture(opened)) => {
                // If this is the picture that is open, its last edit must be read back too.
                self.save_edits();
                let task = self.storage.run(&self.ctx, move |folders| {
                    let file = folders.edits_file(&opened.document.picture.path);
                    let edits = folders.load_edits(&file);
                    Ok(TaskResult::Edits(opened, file, edits))
                });
                self.in_order.push_front(PendingTask { action: "open", task });
            }
            Ok(TaskResult::Edits(opened, file, edits)) => self.show_picture(opened, file, edits),
            Ok(TaskResult::Look(name, look)) => self.apply(&name, look),
            Ok(TaskResult::Value { picture, card, param, value }) => self.edit("set the value", |editor| {
                if editor.path() == picture {
                    editor.update(card, |step| step.set(param, value))
                } else {
                    Ok(())
                }
            }),
            Ok(TaskResult::Presets(presets)) => self.presets = presets,
            Ok(TaskResult::Scratch(folder)) => {
                let detail = format!("what does not fit in memory now goes to {}", folder.display());
                self.notices.tell(Severity::Done, "Scratch folder changed", &detail);
                self.settings.scratch = Some(folder);
            }
            Ok(TaskResult::Saved(path)) => {
                let notice = self.notices.tell(Severity::Done, format!("Saved {}", file_name(&path)), "");
                notice.folder = path.parent().map(Into::into);
            }
        }
    }

    fn receive_drop(&mut self, dropped: DroppedPaths) {
        let is_batch = dropped.is_batch();
        let DroppedPaths { mut sources, step_files, refused, .. } = dropped;
        if !is_batch {
            refused.iter().take(3).for_each(|error| self.notices.failed("open", error));
        }
        if is_batch {
            self.batch_request = Some(BatchRequest { sources, recipe: step_files.into_iter().next() });
        } else if let Some(picture) = sources.pop() {
            self.open(picture, step_files);
        } else if refused.is_empty() {
            for path in step_files.into_iter().rev() {
                self.follow_up("apply", move || load_look(path));
            }
        }
    }

    fn open(&mut self, path: PathBuf, step_files: Vec<PathBuf>) {
        self.walk.0.clone_from(&path);
        let scratch = self.scratch();
        self.follow_up("open", move || {
            let document = Document::open(&path, &scratch).in_file(&path)?;
            Ok(TaskResult::Picture(Opened {
                document,
                step_files: step_files.into_iter().map(load_look).collect(),
            }))
        });
    }

    fn apply(&mut self, name: &str, look: LoadedSteps) {
        let Some(editor) = &mut self.editor else {
            let error = Error::failed("there is no picture to apply it to; open one first");
            return self.notices.failed(&format!("apply {name}"), &error);
        };
        match look {
            LoadedSteps::Lut(step) => self.edit("add the look", |editor| editor.add(step)),
            LoadedSteps::Recipe(recipe) => {
                let detail =
                    if editor.cards().is_empty() { "" } else { "undo brings back the earlier steps" };
                editor.apply(recipe);
                self.notices.tell(Severity::Info, format!("Applied {name}"), detail);
            }
        }
    }

    fn show_picture(&mut self, opened: Opened, file: PathBuf, edits: Recovered<Recipe>) {
        let Opened { document, step_files } = opened;
        let name = file_name(&document.picture.path);
        if let Some(trouble) = &edits.trouble {
            self.notices.tell(
                Severity::Warning,
                format!("Some saved steps of {name} could not be read"),
                trouble,
            );
        }
        // Remarks on the picture before would be taken for remarks on this one.
        self.notices.0.retain(|notice| notice.severity != Severity::Info);
        if !document.warnings.is_empty() {
            self.notices.tell(
                Severity::Info,
                format!("About {name}"),
                &document.warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
            );
        }
        self.save_edits();
        let mut viewport =
            self.editor.as_ref().map_or(Viewport::fitted([1024.0; 2]), |editor| editor.viewport);
        viewport.fit();
        let recipe = self.unsaved.get(&file).cloned().unwrap_or(edits.value);
        let mut editor = Editor::new(document, file, recipe, viewport);
        if edits.trouble.is_some() {
            // Salvaged steps are in no file yet.
            editor.saved = Recipe::default();
        }
        if let Some(mut earlier) = self.editor.replace(editor) {
            earlier.put_tool_away();
            earlier.frame = None;
            earlier.document.pause_loading(true);
            self.fallback = Some(earlier);
        }
        step_files.into_iter().for_each(|look| self.receive("apply", look));
    }

    pub(crate) fn close_picture(&mut self) {
        self.save_edits();
        (self.editor, self.fallback) = (None, None);
    }

    /// Lets go of the picture before once this one has loaded, or goes back to it if this one fails.
    fn check_loading(&mut self) {
        let Some(editor) = &self.editor else { return };
        match editor.document.outcome().cloned() {
            None => {}
            Some(Ok(())) => {
                self.settings.note_opened(editor.path());
                self.fallback = None;
            }
            Some(Err(error)) => {
                self.notices.failed_on("open", editor.path(), &error);
                self.save_edits();
                self.modal.take_if(|modal| matches!(modal, Modal::Export | Modal::Replace));
                self.editor = self.fallback.take();
                if let Some(editor) = &self.editor {
                    editor.document.pause_loading(false);
                }
            }
        }
    }

    /// Follows the arrow keys, one opening at a time, so that a held key skips ahead.
    fn walk_on(&mut self) {
        if self.walk.1 != 0 && self.in_order.is_empty() {
            let Some(editor) = &self.editor else { return self.walk.1 = 0 };
            // Going on from the last picture that was tried gets past a damaged one.
            let is_nearby = self.walk.0.parent() == editor.path().parent();
            let from = if is_nearby { self.walk.0.clone() } else { editor.path().to_owned() };
            let places = std::mem::take(&mut self.walk.1);
            self.queue("list", move || neighbour(&from, places).map(TaskResult::Neighbour));
        }
    }
}

fn load_look(path: PathBuf) -> Result<TaskResult> {
    LoadedSteps::load(&path)
        .map(|look| TaskResult::Look(format!("“{}”", file_name(&path.with_extension(""))), look))
}
