//! The export dialog, and the question that follows it if the name is taken.

use std::path::{Path, PathBuf};

use egui::{Align, Context, Ui};

use super::forecast::Lookahead;
use super::form::ExportForm;
use super::job::{ExportJob, IfTaken};
use super::options;
use super::presets::ExportPresets;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::text;
use crate::raster::Shape;
use crate::ui::command::Command;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{
    Button, Dialog, caption, dialog, end_that_fits, file_name, labelled_switch, note, path_field, weak,
};
use crate::ui::messages::wording;
use crate::ui::request::{AppRequest, PathPurpose, Requests};
use crate::ui::storage::export_style::ExportStyle;

const COLUMN_HEIGHT: f32 = 256.0;

#[derive(Clone, Copy)]
enum Page {
    Form,
    NameTaken,
}

/// Each open picture has one. It starts from the style of the last export.
#[derive(Default)]
pub(crate) struct ExportDialog {
    page: Option<Page>,
    /// The form as it was last left.
    form: Option<ExportForm>,
    lookahead: Lookahead,
}

impl ExportDialog {
    pub fn is_open(&self) -> bool {
        self.page.is_some()
    }

    /// What the dialog shows, or would open with.
    pub fn form(&self, editor: &Editor) -> ExportForm {
        self.form.clone().unwrap_or_else(|| ExportForm::new(editor, ExportStyle::default()))
    }

    pub fn open(&mut self, editor: &Editor, remembered: &ExportStyle) {
        self.form.get_or_insert_with(|| ExportForm::new(editor, remembered.clone()));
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
        self.lookahead = Lookahead::default();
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
        Ok(ExportJob {
            picture: editor.document.picture.clone(),
            output: form.path(),
            recipe,
            if_taken,
            makes_folder: form.makes_folder(),
        })
    }

    /// Returns the export to queue, once the user asks for it. `will_wait` is whether another is under way.
    pub fn show(
        &mut self,
        ctx: &Context,
        editor: &Editor,
        (presets, remembered): (&mut ExportPresets, &mut ExportStyle),
        scratch: &Path,
        will_wait: bool,
        requests: &mut Requests,
    ) -> Option<Result<ExportJob>> {
        let if_taken = match self.page? {
            Page::Form => {
                if let Ok(job) = self.job(editor, IfTaken::Ask) {
                    self.lookahead.follow(ctx, &job, scratch);
                }
                self.show_form(ctx, editor, presets, will_wait, requests)?
            }
            Page::NameTaken => self.show_name_taken(ctx)?,
        };
        self.close();
        Some(
            self.job(editor, if_taken).inspect(|_| *remembered = self.form(editor).style_to_remember(editor)),
        )
    }

    fn show_form(
        &mut self,
        ctx: &Context,
        editor: &Editor,
        presets: &mut ExportPresets,
        will_wait: bool,
        requests: &mut Requests,
    ) -> Option<IfTaken> {
        let (form, lookahead, is_naming) = (self.form.as_mut()?, &self.lookahead, presets.is_naming());
        let (mut can_start, mut started, mut cancelled) = (false, false, false);
        let answer = Dialog::new("Export", 720.0).show(ctx, |ui| {
            let forecast = dialog::body(ui, |ui| body(ui, form, editor, presets, lookahead, requests));
            can_start = forecast.is_some();
            dialog::foot(ui, |ui| {
                let verb = if will_wait { "Add to queue" } else { "Export" };
                started = ui.add_enabled(can_start, Button::new(verb).primary().large()).clicked();
                cancelled = ui.add(Button::new("Cancel").large()).clicked();
                if ui.add(Button::new(Command::ExportSeveral.label()).quiet().large()).clicked() {
                    requests.command(Command::ExportSeveral);
                }
                if let Some(Forecast { size, bytes, .. }) = forecast {
                    let summary =
                        weak(format!("{size}  ·  about {}", text::bytes(lookahead.bytes.unwrap_or(bytes))));
                    ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| ui.label(summary));
                }
            });
        });
        if cancelled || answer.dismissed && !is_naming {
            self.close();
        }
        (can_start && (started || answer.entered && !is_naming)).then_some(IfTaken::Ask)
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
fn body(
    ui: &mut Ui,
    form: &mut ExportForm,
    editor: &Editor,
    presets: &mut ExportPresets,
    lookahead: &Lookahead,
    requests: &mut Requests,
) -> Option<Forecast> {
    caption(ui, "Save as");
    if path_field(ui, "Save as", &mut form.typed_path).1.clicked() {
        requests.push(AppRequest::ChoosePath(PathPurpose::Export));
    }
    let forecast =
        Forecast::new(editor, form).and_then(|forecast| lookahead.refusal.clone().map_or(Ok(forecast), Err));
    // One line serves every remark, so that nothing moves as they come and go.
    let (path, palette) = (form.path(), palette(ui));
    match &forecast {
        Err(error) => drop(note(ui, wording::cause(error), palette.bad)),
        Ok(forecast) if forecast.loses_alpha => drop(note(
            ui,
            "This format has no transparency, so the picture goes on white.",
            palette.accent_text,
        )),
        Ok(_) if lookahead.is_taken => drop(note(
            ui,
            "A file has this name. You will be asked before it is replaced.",
            palette.accent_text,
        )),
        Ok(_) => {
            let folder = text::printable(&path.parent().unwrap_or(&path).to_string_lossy());
            note(
                ui,
                format!("In {}", end_that_fits(ui, &folder, font::small(), ui.available_width() - space::XL)),
                palette.weak,
            );
        }
    }
    ui.add_space(space::XS);
    ui.spacing_mut().item_spacing.x = space::XL;
    ui.columns_const(|[left, right]| {
        // The longest choice of controls fits, so the dialog keeps its size.
        left.set_min_height(COLUMN_HEIGHT);
        if presets.show(left, &mut form.style) {
            form.name_by_style(editor);
        }
        let (format, depth) = (form.format().ok(), editor.document.picture.shape.layout.depth);
        if let Some(Some(format)) = options::file_controls(left, &mut form.style.output, format, Some(depth))
        {
            form.set_format(format);
        }
        options::picture_controls(right, &mut form.style);
        let picture = &editor.document.picture;
        if form.can_have_all_pages(editor) {
            labelled_switch(right, &format!("All {} pages", picture.pages), &mut form.all_pages);
        }
        if form.as_stored || picture.as_stored().is_some_and(|(_, samples)| !samples.is_ordinary()) {
            labelled_switch(right, "Keep the samples as stored", &mut form.as_stored);
        }
    });
    options::metadata_controls(ui, &mut form.style.output);
    forecast.ok()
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
        recipe.check(Some(format))?;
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
