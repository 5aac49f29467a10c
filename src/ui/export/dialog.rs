//! The export dialog, and the question that follows it if the name is taken.

use std::path::PathBuf;

use egui::{Align, Context, Ui};

use super::form::ExportForm;
use super::job::{ExportJob, IfTaken};
use super::options;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::text;
use crate::raster::Shape;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Button, Dialog, caption, dialog, file_name, note, path_field, weak};
use crate::ui::messages::wording;
use crate::ui::request::{AppRequest, PathPurpose, Requests};

#[derive(Clone, Copy)]
enum Page {
    Form,
    NameTaken,
}

/// Each open picture has one, which remembers its answers.
#[derive(Default)]
pub(crate) struct ExportDialog {
    page: Option<Page>,
    /// The form as it was last left.
    form: Option<ExportForm>,
}

impl ExportDialog {
    pub fn is_open(&self) -> bool {
        self.page.is_some()
    }

    /// What the dialog shows, or would open with.
    pub fn form(&self, editor: &Editor) -> ExportForm {
        self.form
            .clone()
            .unwrap_or_else(|| ExportForm::new(&editor.document.picture, editor.output().clone()))
    }

    pub fn open(&mut self, editor: &Editor) {
        self.form = Some(self.form(editor));
        self.page = Some(Page::Form);
    }

    /// Asks what to do about the name that was last exported to.
    pub fn ask_about_name(&mut self) {
        if self.form.is_some() {
            self.page = Some(Page::NameTaken);
        }
    }

    pub fn close(&mut self) {
        self.page = None;
    }

    pub fn set_path(&mut self, path: PathBuf) {
        if let Some(form) = &mut self.form {
            form.set_path(path);
        }
    }

    /// The export that the form describes.
    pub fn job(&self, editor: &Editor, if_taken: IfTaken) -> Result<ExportJob> {
        let form = self.form(editor);
        let recipe = form.recipe(editor)?;
        Ok(ExportJob { picture: editor.document.picture.clone(), output: form.path(), recipe, if_taken })
    }

    /// Returns the export to queue, once the user asks for it. `will_wait` is whether another is under way.
    pub fn show(
        &mut self,
        ctx: &Context,
        editor: &Editor,
        will_wait: bool,
        requests: &mut Requests,
    ) -> Option<Result<ExportJob>> {
        let if_taken = match self.page? {
            Page::Form => self.show_form(ctx, editor, will_wait, requests)?,
            Page::NameTaken => self.show_name_taken(ctx)?,
        };
        self.close();
        Some(self.job(editor, if_taken))
    }

    fn show_form(
        &mut self,
        ctx: &Context,
        editor: &Editor,
        will_wait: bool,
        requests: &mut Requests,
    ) -> Option<IfTaken> {
        let form = self.form.as_mut()?;
        let mut can_start = false;
        let mut started = false;
        let mut cancelled = false;
        let answer = Dialog::new("Export", 520.0).show(ctx, |ui| {
            let forecast = dialog::body(ui, |ui| body(ui, form, editor, requests));
            can_start = forecast.is_some();
            dialog::foot(ui, |ui| {
                let verb = if will_wait { "Add to queue" } else { "Export" };
                started = ui.add_enabled(can_start, Button::new(verb).primary().large()).clicked();
                cancelled = ui.add(Button::new("Cancel").large()).clicked();
                if let Some(Forecast { size, bytes, .. }) = forecast {
                    let summary = weak(format!("{size}  ·  about {}", text::bytes(bytes)));
                    ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| ui.label(summary));
                }
            });
        });
        if cancelled || answer.dismissed {
            self.close();
        }
        (can_start && (started || answer.entered)).then_some(IfTaken::Ask)
    }

    fn show_name_taken(&mut self, ctx: &Context) -> Option<IfTaken> {
        let name = file_name(&self.form.as_ref()?.path());
        let question = format!(
            "{name} already exists. If you replace it, it stays as it is until the new one is whole."
        );
        // Enter, pressed once too often, must not cost a file.
        let answers =
            [(Some(IfTaken::KeepBoth), "Keep both"), (Some(IfTaken::Replace), "Replace"), (None, "Back")];
        let answer = dialog::ask(ctx, "Replace the file?", &question, &answers)?;
        if answer.is_none() {
            self.page = Some(Page::Form);
        }
        answer
    }
}

/// Returns what the form would write, unless it cannot.
fn body(ui: &mut Ui, form: &mut ExportForm, editor: &Editor, requests: &mut Requests) -> Option<Forecast> {
    if destination(ui, form) {
        requests.push(AppRequest::ChoosePath(PathPurpose::Export));
    }
    options::show(ui, form, editor.document.picture.shape.layout.depth);
    match Forecast::new(editor, form) {
        Ok(forecast) => {
            if forecast.loses_alpha {
                note(
                    ui,
                    "This format has no transparency, so the picture goes on white.",
                    palette(ui).accent_text,
                );
            }
            Some(forecast)
        }
        Err(error) => {
            note(ui, wording::cause(&error), palette(ui).bad);
            None
        }
    }
}

/// Returns whether Choose was clicked.
fn destination(ui: &mut Ui, form: &mut ExportForm) -> bool {
    caption(ui, "Save as");
    let (_, choose) = path_field(ui, "Save as", &mut form.typed_path);
    let path = form.path();
    let folder = text::printable(&path.parent().unwrap_or(&path).to_string_lossy());
    ui.add_space(-2.0);
    ui.add(egui::Label::new(weak(format!("In {folder}"))).truncate());
    ui.add_space(space::XS);
    choose.clicked()
}

/// What an export would write.
struct Forecast {
    size: Size,
    bytes: usize,
    loses_alpha: bool,
}

impl Forecast {
    fn new(editor: &Editor, form: &ExportForm) -> Result<Self> {
        let format = form.format()?;
        let recipe = form.recipe(editor)?;
        for (index, step) in editor.steps().enumerate() {
            if let Some(problem) = editor.facts(index).and_then(|facts| facts.problem.clone()) {
                return Err(problem.at(step.filter.label));
            }
        }
        let shown = editor.frame.as_ref().map_or(editor.document.picture.shape, |frame| frame.scene.shape);
        let layout = shown.layout.with_depth(recipe.output.depth.unwrap_or(shown.layout.depth));
        let size = editor.size_after(&recipe.steps);
        let (metadata, options) = (&editor.document.picture.metadata, &recipe.output.write);
        let stored = format.fit_with_holes(Shape { size, layout }, metadata, options)?;
        let bytes =
            format.estimate_bytes(format.stored_shape(Shape { size, layout: stored }, metadata), options);
        Ok(Self { size, bytes, loses_alpha: layout.alpha && !stored.alpha })
    }
}
