//! Which picture is open. Whenever that changes, the steps of the one that goes are saved first.

use std::collections::HashMap;
use std::path::PathBuf;

use egui::Context;

use crate::base::error::Error;
use crate::preview::Viewport;
use crate::recipe::{OutputSettings, Recipe};
use crate::ui::canvas::tools::tool::{Target, ToolKind};
use crate::ui::canvas::tools::toolbox::Toolbox;
use crate::ui::editor::autosave::{Autosave, EditsFile};
use crate::ui::editor::state::{Editor, Past};
use crate::ui::export::dialog::ExportDialog;
use crate::ui::kit::file_name;
use crate::ui::messages::notices::{Notices, Severity};
use crate::ui::messages::wording;
use crate::ui::open::opener::OpenedPicture;
use crate::ui::steps::add_menu::AddMenu;
use crate::ui::steps::step_file::{LoadedSteps, NamedSteps};
use crate::ui::storage::settings::Settings;
use crate::ui::storage::worker::Storage;

/// The state that each feature has for one picture. It goes when the picture does.
pub(crate) struct OpenPicture {
    pub editor: Editor,
    pub tools: Toolbox,
    pub add_menu: AddMenu,
    pub export: ExportDialog,
    edits_file: EditsFile,
    /// How many of the decoder's warnings the user has been told.
    warnings_told: usize,
}

impl OpenPicture {
    /// The editor, for a change that a tool in hand would not expect.
    pub fn editor_without_tool(&mut self) -> &mut Editor {
        self.tools.put_down(&mut self.editor);
        &mut self.editor
    }

    pub fn use_tool(&mut self, kind: &'static ToolKind, target: Target, notices: &mut Notices) {
        self.add_menu.close();
        notices.check(&kind.label.to_lowercase(), self.tools.take_up(&mut self.editor, kind, target));
    }

    pub fn apply(&mut self, NamedSteps { name, steps }: NamedSteps, notices: &mut Notices) {
        match steps {
            LoadedSteps::Lut(step) => {
                notices.check("add the look", self.editor_without_tool().add(step));
            }
            LoadedSteps::Recipe(recipe) => {
                if recipe.output != OutputSettings::default() {
                    // The dialog starts again from the recipe's settings.
                    self.export = ExportDialog::default();
                }
                let detail =
                    if self.editor.cards().is_empty() { "" } else { "undo brings back the earlier steps" };
                self.editor_without_tool().apply(&recipe);
                notices.tell(Severity::Info, format!("Applied {name}"), detail);
            }
        }
    }

    pub fn has_dialog(&self) -> bool {
        self.add_menu.is_open() || self.export.is_open()
    }

    pub fn close_dialogs(&mut self) {
        self.add_menu.close();
        self.export.close();
    }
}

#[derive(Default)]
pub(crate) struct Pictures {
    pub current: Option<OpenPicture>,
    pub autosave: Autosave,
    /// The pictures to go back to if this one turns out to be damaged: the one before it, and under
    /// that the last that loaded, in case the one before is damaged too.
    earlier: Vec<OpenPicture>,
    /// The undo of each picture that has been edited since the window opened.
    pasts: HashMap<PathBuf, Past>,
}

impl Pictures {
    pub fn editor(&self) -> Option<&Editor> {
        self.current.as_ref().map(|picture| &picture.editor)
    }

    pub fn save_steps(&mut self, storage: &Storage) {
        if let Some(picture) = &mut self.current {
            self.autosave.save_if_changed(&picture.editor, &mut picture.edits_file, storage);
        }
    }

    /// Saves the open picture's steps, and tries again those that the disk has refused.
    pub fn save_all_steps(&mut self, storage: &Storage) {
        self.save_steps(storage);
        self.autosave.write_drafts(storage);
    }

    pub fn open(&mut self, opened: OpenedPicture, storage: &Storage, notices: &mut Notices) {
        announce(&opened, notices);
        // If the same picture is opened again, this hands it its very last edit.
        self.save_steps(storage);
        self.keep_past();
        let (recipe, edits_file) = self.autosave.resume(opened.edits_file, opened.edits);
        let mut viewport = self.editor().map_or(Viewport::fitted([1024.0; 2]), |editor| editor.viewport);
        let path = &opened.document.picture.path;
        // Going through a shoot at 100% is how its focus is judged.
        if !viewport.is_actual_size()
            || self.editor().is_some_and(|editor| editor.path().parent() != path.parent())
        {
            viewport.fit();
        }
        let past = self.pasts.remove(path);
        let mut editor = Editor::new(opened.document, recipe, past, viewport);
        editor.options = self.editor().map(|earlier| earlier.options).unwrap_or_default();
        if let Some(mut earlier) = self.current.take() {
            earlier.close_dialogs();
            // It keeps its frame, as the preview sends no other unless it is asked for a new view.
            earlier.editor_without_tool().document.pause_loading(true);
            self.earlier.truncate(1);
            self.earlier.push(earlier);
        }
        let picture = self.current.insert(OpenPicture {
            editor,
            tools: Toolbox::default(),
            add_menu: AddMenu::default(),
            export: ExportDialog::default(),
            edits_file,
            warnings_told: 0,
        });
        for loaded in opened.dropped_steps {
            if let Some(steps) = notices.check("apply", loaded) {
                picture.apply(steps, notices);
            }
        }
    }

    fn keep_past(&mut self) {
        if let Some(editor) = self.editor().filter(|editor| editor.can_undo() || editor.can_redo()) {
            self.pasts.insert(editor.path().into(), editor.past());
        }
    }

    /// Lets a picture that has been changed while it was not open be taken back to `before`.
    pub fn remember(&mut self, picture: PathBuf, before: Recipe) {
        self.pasts.entry(picture).or_insert_with(|| Past::new(before));
    }

    pub fn apply(&mut self, steps: NamedSteps, notices: &mut Notices) {
        match &mut self.current {
            Some(picture) => picture.apply(steps, notices),
            None => {
                let error = Error::usage("there is no picture to apply it to; open one first");
                notices.failed(&format!("apply {}", steps.name), &error);
            }
        }
    }

    pub fn close(&mut self, storage: &Storage) {
        self.save_steps(storage);
        self.keep_past();
        self.current = None;
        self.earlier.clear();
    }

    /// Lets go of the picture before once this one has loaded, or goes back to it if this one fails.
    pub fn poll(&mut self, ctx: &Context, storage: &Storage, settings: &mut Settings, notices: &mut Notices) {
        self.autosave.place = settings.place_of_edits();
        self.autosave.poll(notices);
        let Some(OpenPicture { editor, warnings_told, .. }) = &mut self.current else { return };
        editor.poll(ctx, notices);
        match editor.outcome() {
            None => {}
            Some(Ok(())) => {
                settings.note_opened(editor.path());
                let warnings = editor.document.picture.decoding_warnings();
                if warnings.len() > *warnings_told {
                    *warnings_told = warnings.len();
                    let title = format!("About {}", file_name(editor.path()));
                    notices.tell(Severity::Info, title, &wording::warnings(&warnings));
                }
                self.earlier.clear();
            }
            Some(Err(error)) => {
                notices.failed_on("open", editor.path(), error);
                self.save_steps(storage);
                self.current = self.earlier.pop();
                if let Some(editor) = self.editor() {
                    editor.document.pause_loading(false);
                }
            }
        }
    }
}

/// Tells what was found while a picture was opened.
fn announce(opened: &OpenedPicture, notices: &mut Notices) {
    let name = file_name(&opened.document.picture.path);
    if let Some(trouble) = &opened.edits.trouble {
        notices.tell(Severity::Warning, format!("Some saved steps of {name} could not be read"), trouble);
    }
    // Remarks on the picture before would be taken for remarks on this one.
    notices.dismiss_info();
    if !opened.document.warnings.is_empty() {
        notices.tell(Severity::Info, format!("About {name}"), &wording::warnings(&opened.document.warnings));
    }
}
