//! The dialog's left side: what to take, what to do with it, and where it goes.

use std::path::{Path, PathBuf};

use egui::{Frame, Label, Margin, ScrollArea, Ui};

use super::form::{BatchForm, PathField, StepSource};
use super::runner::BatchRunner;
use crate::base::text::printable;
use crate::batch::Conflict;
use crate::codec::FORMATS;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{
    Slider, SliderSpec, caption, file_name, labelled_switch, note, path_field, select, text_field, weak,
};
use crate::ui::messages::wording;

const FIELDS: &str = "{stem} the name, {ext} its extension, {folder} its folder, {n} or {n:03} its number, \
                      {width} and {height} the new size";

/// Returns the path that the user wants to choose, if any.
pub(super) fn show(
    ui: &mut Ui,
    form: &mut BatchForm,
    runner: &BatchRunner,
    presets: &[PathBuf],
) -> Option<PathField> {
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = space::S;
        if runner.is_running() {
            ui.disable();
        }
        let fields = [sources(ui, form), steps(ui, form, runner, presets), destination(ui, form, runner)];
        names(ui, form, runner);
        fields.into_iter().flatten().next()
    };
    let frame = Frame::new().inner_margin(Margin::symmetric(space::XL as i8, space::L as i8));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| frame.show(ui, contents).inner).inner
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(space::XS);
    caption(ui, text);
}

/// One quiet line under a field.
fn remark(ui: &mut Ui, text: String) {
    ui.add_space(-2.0);
    ui.add(Label::new(weak(text)).truncate());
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
    let mut options = vec![(Some(StepSource::None), "None: only convert".to_owned())];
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
    if !labels.is_empty() {
        remark(ui, labels.join("  →  "));
    }
    let Some(chosen) = chosen else { return Some(PathField::Recipe) };
    form.steps = chosen;
    None
}

fn destination(ui: &mut Ui, form: &mut BatchForm, runner: &BatchRunner) -> Option<PathField> {
    heading(ui, "To");
    let (_, choose) = path_field(ui, "To", &mut form.to.typed);
    heading(ui, "Format");
    let writable =
        FORMATS.iter().filter(|format| format.can_write()).map(|format| (Some(*format), format.name));
    let formats: Vec<_> = [(None, "Same as each file")].into_iter().chain(writable).collect();
    select(ui, "Format", &mut form.format, &formats);
    if form.format.is_none_or(|format| format.is_lossy()) {
        let planned =
            runner.batch.as_ref().map(|batch| batch.options.recipe.output.write.quality_or_default());
        let mut quality = f64::from(form.quality.or(planned).unwrap_or(90));
        let label = if form.format.is_some() { "Quality" } else { "Quality of JPEG and WebP" };
        if ui.add(Slider::new(label, &mut quality, SliderSpec::whole(1.0..=100.0, 90.0))).changed() {
            form.quality = Some(quality.round() as u8);
        }
    }
    choose.accessible_name("Choose the output folder").clicked().then_some(PathField::To)
}

fn names(ui: &mut Ui, form: &mut BatchForm, runner: &BatchRunner) {
    heading(ui, "Names");
    text_field(ui, "Names", &mut form.names, "As they are, or {folder}-{n:03}").on_hover_text(FIELDS);
    let example = runner.batch.iter().flat_map(|batch| &batch.items).find(|item| item.size.is_some());
    match (form.template(), example) {
        (Err(error), _) => {
            note(ui, wording::cause(&error), palette(ui).bad);
        }
        (_, Some(item)) => remark(
            ui,
            format!(
                "{}  →  {}",
                printable(&item.label.to_string_lossy()),
                printable(&item.name.to_string_lossy())
            ),
        ),
        _ => {}
    }
    heading(ui, "If the name is taken");
    let policies = [
        (Conflict::Fail, "Report it, and go on"),
        (Conflict::Skip, "Skip the file"),
        (Conflict::Rename, "Keep both"),
        (Conflict::Overwrite, "Replace"),
    ];
    select(ui, "If the name is taken", &mut form.on_conflict, &policies);
}
