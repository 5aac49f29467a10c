//! The dialog's left side: what to take, what to do with it, and where it goes.

use std::path::{Path, PathBuf};

use egui::{Align, Frame, Label, Layout, Margin, RichText, ScrollArea, Ui, vec2};

use super::form::{BatchForm, PathField, StepSource};
use super::runner::BatchRunner;
use crate::base::text::printable;
use crate::batch::Conflict;
use crate::ui::export::options;
use crate::ui::export::presets::ExportPresets;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{
    Button, caption, file_name, labelled_switch, note, path_field, select, text_field, weak,
};
use crate::ui::messages::wording;

const FIELDS: &str = "{stem} the name, {ext} its extension, {folder} its folder, {n} or {n:03} its number, \
                      {width} and {height} the new size, {date} the day it was taken";

/// Returns the path that the user wants to choose, if any.
pub(super) fn show(
    ui: &mut Ui,
    form: &mut BatchForm,
    runner: &BatchRunner,
    presets: &[PathBuf],
    exports: &mut ExportPresets,
) -> Option<PathField> {
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = space::S;
        if runner.is_running() {
            ui.disable();
        }
        let fields = [sources(ui, form), steps(ui, form, runner, presets), destination(ui, form)];
        outputs(ui, form, runner, exports);
        fields.into_iter().flatten().next()
    };
    let frame = Frame::new().inner_margin(Margin::symmetric(space::XL as i8, space::L as i8));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| frame.show(ui, contents).inner).inner
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(space::XS);
    caption(ui, text);
}

/// One line under a field. It keeps its room while it is empty, since its text comes from the background,
/// and the controls below would move under the pointer.
fn remark(ui: &mut Ui, text: RichText) {
    ui.add_space(-2.0);
    let line = vec2(ui.available_width(), 16.0);
    ui.allocate_ui_with_layout(line, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(line);
        ui.add(Label::new(text).truncate());
    });
}

fn sources(ui: &mut Ui, form: &mut BatchForm) -> Option<PathField> {
    caption(ui, "From");
    let (_, choose) = form.change_source(|from| path_field(ui, "From", &mut from.typed));
    text_field(ui, "Only names like", &mut form.only, "Every picture, or only *.tif, roll-*");
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        labelled_switch(ui, "Include subfolders", &mut form.recursive);
        labelled_switch(ui, "Keep watching for new files", &mut form.watch);
    });
    choose.accessible_name("Choose the source").clicked().then_some(PathField::From)
}

fn steps(ui: &mut Ui, form: &mut BatchForm, runner: &BatchRunner, presets: &[PathBuf]) -> Option<PathField> {
    heading(ui, "Steps");
    let named = |path: &Path| (Some(StepSource::File(path.into())), file_name(&path.with_extension("")));
    let mut options = vec![
        (Some(StepSource::None), "None: only convert".to_owned()),
        (Some(StepSource::Own), "Each picture's own".into()),
    ];
    if form.editor_recipe.is_some() {
        options.push((Some(StepSource::Editor), "Those of the open picture".into()));
    }
    options.extend(presets.iter().map(|path| named(path)));
    if let StepSource::File(path) = &form.steps
        && !presets.contains(path)
    {
        options.push(named(path));
    }
    options.push((None, "A recipe file…".into()));
    let mut chosen = Some(form.steps.clone());
    select(ui, "Steps", &mut chosen, &options);
    let steps = runner.batch.iter().flat_map(|batch| &batch.options.recipe.steps).filter(|step| step.enabled);
    let labels: Vec<_> = steps.map(|step| step.filter.label).collect();
    if form.steps == StepSource::Own {
        let leaves_out = runner.batch.as_ref().is_some_and(|batch| batch.options.without_rejected);
        remark(
            ui,
            weak(if leaves_out {
                "Rejected pictures are left out"
            } else {
                "One with no edit is only converted"
            }),
        );
    } else if form.steps != StepSource::None {
        remark(ui, weak(labels.join("  →  ")));
    }
    let Some(chosen) = chosen else { return Some(PathField::Recipe) };
    form.steps = chosen;
    None
}

fn destination(ui: &mut Ui, form: &mut BatchForm) -> Option<PathField> {
    heading(ui, "To");
    let (_, choose) = path_field(ui, "To", &mut form.to.typed);
    choose.accessible_name("Choose the output folder").clicked().then_some(PathField::To)
}

fn outputs(ui: &mut Ui, form: &mut BatchForm, runner: &BatchRunner, exports: &mut ExportPresets) {
    ui.add_space(space::XS);
    if exports.show(ui, &mut form.style) {
        form.follow_style();
    }
    form.more.retain(|preset| preset.style != form.style && exports.all.contains(preset));
    heading(ui, "Also make");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::Vec2::splat(6.0);
        for preset in exports.all.iter().filter(|preset| preset.style != form.style) {
            let place = form.more.iter().position(|other| other == preset);
            if ui.add(Button::new(&preset.name).outlined().selected(place.is_some())).clicked() {
                match place {
                    Some(place) => drop(form.more.remove(place)),
                    None => form.more.push(preset.clone()),
                }
            }
        }
    });
    names(ui, form, runner);
    conflicts(ui, form);
    ui.add_space(space::XS);
    let format = form.style.chosen_format();
    if let Some(format) = options::file_controls(ui, &mut form.style.output, format, None) {
        form.style.format = format.map(|format| format.extensions[0].into());
    }
    options::picture_controls(ui, &mut form.style);
    options::metadata_controls(ui, &mut form.style.output);
}

fn names(ui: &mut Ui, form: &mut BatchForm, runner: &BatchRunner) {
    heading(ui, "Names");
    text_field(ui, "Names", &mut form.style.names, "As they are, or {folder}-{n:03}").on_hover_text(FIELDS);
    let example = runner.batch.iter().flat_map(|batch| &batch.items).find(|item| item.size.is_some());
    if let Err(error) = form.style.template() {
        note(ui, wording::cause(&error), palette(ui).bad);
    } else {
        let names =
            example.map(|item| [&item.label, &item.name].map(|name| printable(&name.to_string_lossy())));
        remark(ui, weak(names.map_or_else(String::new, |names| names.join("  →  "))));
    }
}

fn conflicts(ui: &mut Ui, form: &mut BatchForm) {
    heading(ui, "If the name is taken");
    let policies = [
        (Conflict::Fail, "Report it, and go on"),
        (Conflict::Skip, "Skip the file"),
        (Conflict::Rename, "Keep both"),
        (Conflict::Overwrite, "Replace"),
    ];
    select(ui, "If the name is taken", &mut form.on_conflict, &policies);
}
