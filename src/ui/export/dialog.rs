//! The export dialog.

use egui::{Context, Ui};

use super::form::ExportForm;
use super::queue::IfTaken;
use crate::base::error::Result;
use crate::base::text;
use crate::codec::{Compression, FORMATS, Format};
use crate::raster::{Depth, Shape};
use crate::ui::app::state::{Modal, Session};
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{
    Button, Dialog, Slider, SliderSpec, caption, dialog, labelled_switch, note, path_field, segmented,
    select, weak,
};
use crate::ui::messages::notices::sentence;
use crate::ui::shell::file_prompt::PathPurpose;

/// A long side that suits most screens.
const WEB_SIDE: f64 = 2048.0;

pub(crate) fn show(ctx: &Context, session: &mut Session) {
    let Some(editor) = &mut session.editor else { return };
    let Some(mut form) = editor.export_form.take() else { return };
    let (mut started, mut cancelled, mut browse) = (false, false, false);
    let answer = Dialog::new("Export", 520.0).show(ctx, |ui| {
        dialog::body(ui, |ui| {
            browse = destination(ui, &mut form);
            encoding(ui, &mut form, editor.document.picture.shape.layout.depth);
            ui.add_space(space::XS);
            for_sharing(ui, &mut form);
            match outcome(editor, &form) {
                Ok((_, Some(warning))) => drop(note(ui, warning, palette(ui).accent_text)),
                Err(error) => drop(note(ui, sentence(&error.cause), palette(ui).bad)),
                Ok(_) => {}
            }
        });
        dialog::foot(ui, |ui| {
            let outcome = outcome(editor, &form);
            let verb = if session.exports.is_busy() { "Add to queue" } else { "Export" };
            started = ui.add_enabled(outcome.is_ok(), Button::new(verb).primary().large()).clicked();
            cancelled = ui.add(Button::new("Cancel").large()).clicked();
            if let Ok((summary, _)) = outcome {
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.label(weak(summary))
                });
            }
        });
    });
    let can_start = outcome(editor, &form).is_ok();
    editor.export_form = Some(form);
    if browse {
        session.ask(PathPurpose::ExportPath);
    } else if (started || answer.entered) && can_start {
        session.export(IfTaken::Ask);
    } else if cancelled || answer.dismissed {
        session.modal.take_if(|modal| matches!(modal, Modal::Export));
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

fn encoding(ui: &mut Ui, form: &mut ExportForm, source_depth: Depth) {
    let mut format = form.format().ok();
    ui.spacing_mut().item_spacing.x = space::L;
    ui.columns_const(|[left, right]| {
        caption(left, "Format");
        let writable = FORMATS.iter().filter(|format| format.can_write());
        let formats: Vec<_> = writable.map(|format| (Some(*format), format.name)).collect();
        if let (true, Some(format)) = (select(left, "Format", &mut format, &formats), format) {
            form.set_format(format);
        }
        let depths = format.map_or(&[][..], |format| format.depths(&form.output.write));
        let wanted = form.output.depth.filter(|depth| depths.contains(depth)).unwrap_or(source_depth);
        let mut depth = depths.iter().copied().find(|&depth| depth >= wanted).or(depths.last().copied());
        let depths: Vec<_> = depths.iter().map(|depth| (Some(*depth), depth.to_string())).collect();
        caption(right, "Depth");
        if right.add_enabled_ui(depths.len() > 1, |ui| select(ui, "Depth", &mut depth, &depths)).inner {
            form.output.depth = depth;
        }
    });
    let options = &mut form.output.write;
    let is_tiff = format.is_some_and(|format| format.extensions.contains(&"tif"));
    if is_tiff {
        ui.add_space(space::XS);
        caption(ui, "Compression");
        use Compression::*;
        let schemes = [(None, "None"), (Lzw, "LZW"), (Deflate, "Deflate"), (Zstd, "Zstd"), (Jpeg, "JPEG")];
        let mut scheme = options.compression_or_default();
        if segmented(ui, &mut scheme, &schemes) {
            options.compression = Some(scheme);
        }
    }
    if format.is_some_and(Format::is_lossy) || (is_tiff && options.compression == Some(Compression::Jpeg)) {
        ui.add_space(space::XS);
        let mut quality = f64::from(options.quality_or_default());
        if ui.add(Slider::new("Quality", &mut quality, SliderSpec::whole(1.0..=100.0, 90.0))).changed() {
            options.quality = Some(quality.round() as u8);
        }
    }
    if is_tiff {
        ui.add_space(space::XS);
        ui.spacing_mut().item_spacing.y = 2.0;
        let pyramid = labelled_switch(ui, "Tiles and a pyramid, to open at once", &mut options.pyramid);
        if pyramid.changed() {
            options.tiled = options.pyramid;
        }
    }
}

fn for_sharing(ui: &mut Ui, form: &mut ExportForm) {
    ui.spacing_mut().item_spacing.y = 6.0;
    labelled_switch(ui, "Convert to sRGB, for the web", &mut form.to_srgb);
    labelled_switch(ui, "Leave out camera details and location", &mut form.output.strip);
    let mut shrinks = form.long_side.is_some();
    if labelled_switch(ui, "Make it smaller", &mut shrinks).changed() {
        form.long_side = shrinks.then_some(WEB_SIDE);
    }
    if let Some(side) = &mut form.long_side {
        let number = SliderSpec {
            limits: 1.0..=2e6,
            logarithmic: true,
            unit: " px",
            ..SliderSpec::whole(256.0..=32768.0, WEB_SIDE)
        };
        ui.add(Slider::new("Long side", side, number));
    }
}

/// The file's size in pixels and bytes with any warning, or why it cannot be written.
fn outcome(editor: &Editor, form: &ExportForm) -> Result<(String, Option<&'static str>)> {
    let (format, recipe) = (form.format()?, form.recipe(editor.steps().cloned())?);
    if let Some(problem) = (0..editor.cards().len()).find_map(|index| editor.facts(index)?.problem.clone()) {
        return Err(problem);
    }
    let layout =
        editor.frame.as_ref().map_or(editor.document.picture.shape, |frame| frame.scene.shape).layout;
    let layout = layout.with_depth(recipe.output.depth.unwrap_or(layout.depth));
    let size = editor.document.size_after(&recipe.steps);
    let stored = format.fit(Shape { size, layout }, &recipe.output.write)?;
    let bytes = format.estimate_bytes(Shape { size, layout: stored }, &recipe.output.write);
    let warning = (layout.alpha && !stored.alpha)
        .then_some("This format has no transparency, so the picture goes on white.");
    Ok((format!("{size}  ·  about {}", text::bytes(bytes)), warning))
}
