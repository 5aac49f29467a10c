//! The controls that the export dialog and the batch dialog share: the format, what the table of output
//! options declares, and the steps that a style adds.

use egui::Ui;

use crate::codec::{self, FORMATS, Format, WriteOptions};
use crate::colour::BUILT_IN;
use crate::raster::Depth;
use crate::recipe::{DialogSection, OptionKind, OptionValue, OutputOption, OutputSettings, OutputTarget};
use crate::ui::kit::theme::{CONTROL_HEIGHT, space};
use crate::ui::kit::{Slider, SliderSpec, caption, labelled_switch, row, segmented, select, text_field};
use crate::ui::messages::wording::profile_title;
use crate::ui::storage::export_style::{ExportStyle, OutputSize, Sharpening};

/// A long side that suits most screens.
const WEB_SIDE: f64 = 2048.0;

/// The format and its options. `input_depth` is `None` for a batch, whose pictures may also keep their
/// own formats. Returns a format that has just been chosen.
pub(crate) fn file_controls(
    ui: &mut Ui,
    output: &mut OutputSettings,
    format: Option<&'static Format>,
    input_depth: Option<Depth>,
) -> Option<Option<&'static Format>> {
    ui.spacing_mut().item_spacing.x = space::S;
    let mut chosen = format;
    let likely = format.map_or_else(
        || Vec::from_iter(["tif", "jpg"].map(codec::writable_format).into_iter().flatten()),
        |format| vec![format],
    );
    ui.columns_const(|[left, right]| {
        caption(left, "Format");
        let own = input_depth.is_none().then_some((None, "As each file"));
        let writable =
            FORMATS.iter().filter(|format| format.can_write()).map(|format| (Some(*format), format.name));
        select(left, "Format", &mut chosen, &Vec::from_iter(own.into_iter().chain(writable)));
        match input_depth {
            Some(depth) => section(right, DialogSection::Format, output, &likely, depth),
            None => any_depth(right, output, likely[0]),
        }
    });
    section(ui, DialogSection::Encoding, output, &likely, input_depth.unwrap_or(Depth::U8));
    (chosen != format).then_some(chosen)
}

fn any_depth(ui: &mut Ui, output: &mut OutputSettings, format: &Format) {
    caption(ui, "Depth");
    // Each choice is a depth, and whether that is cut to one bit.
    let mut options = vec![((None, false), "As each file".to_owned())];
    let plain = WriteOptions { bilevel: false, ..output.write.clone() };
    if format.is_bilevel(&WriteOptions { bilevel: true, ..plain.clone() }) {
        options.push(((None, true), "1-bit".into()));
    }
    options.extend(format.depths(&plain).iter().map(|depth| ((Some(*depth), false), depth.to_string())));
    let own = (output.depth, output.write.bilevel);
    let mut chosen = if options.iter().any(|(option, _)| *option == own) { own } else { (None, false) };
    if select(ui, "Depth", &mut chosen, &options) {
        (output.depth, output.write.bilevel) = chosen;
    }
}

/// What is done to a picture on its way out.
pub(crate) fn picture_controls(ui: &mut Ui, style: &mut ExportStyle) {
    ui.spacing_mut().item_spacing.x = space::S;
    size(ui, style);
    ui.columns_const(|[left, right]| {
        caption(left, "Colour profile");
        let mut profiles = vec![(None, "Its own".to_owned())];
        let other = style.profile.as_deref().filter(|name| !BUILT_IN.contains(name));
        profiles.extend(
            BUILT_IN.iter().copied().chain(other).map(|name| (Some(name.to_owned()), profile_title(name))),
        );
        select(left, "Colour profile", &mut style.profile, &profiles);
        caption(right, "Sharpening");
        let kinds = [
            (Sharpening::None, "None"),
            (Sharpening::Screen, "For screens"),
            (Sharpening::Print, "For print"),
        ];
        select(right, "Sharpening", &mut style.sharpening, &kinds);
    });
    caption(ui, "Watermark");
    text_field(ui, "Watermark", &mut style.watermark, "None, or text for the corner");
}

/// They go side by side, where there is room.
pub(crate) fn metadata_controls(ui: &mut Ui, output: &mut OutputSettings) {
    let options = DialogSection::Sharing.options();
    let count = if ui.available_width() > 600.0 { options.len() } else { 1 };
    ui.spacing_mut().item_spacing.x = space::S;
    ui.columns(count, |columns| {
        for (index, option) in options.into_iter().enumerate() {
            let target = OutputTarget { format: None, settings: output, input_depth: Depth::U8 };
            if let Some(value) = control(&mut columns[index % count], option, &target) {
                option.set_by_control(output, value);
            }
        }
    });
}

/// Shows those options of a section that have an effect on any of the formats.
fn section(
    ui: &mut Ui,
    section: DialogSection,
    output: &mut OutputSettings,
    formats: &[&Format],
    input_depth: Depth,
) {
    for option in section.options() {
        let mut targets =
            formats.iter().map(|format| OutputTarget { format: Some(format), settings: output, input_depth });
        if let Some(target) = targets.find(|target| option.applies_to(target))
            && let Some(value) = control(ui, option, &target)
        {
            option.set_by_control(output, value);
        }
    }
}

/// Returns the value that the user has just chosen.
fn control(ui: &mut Ui, option: &OutputOption, target: &OutputTarget) -> Option<OptionValue> {
    let value = option.control_value(target);
    match option.control_kind(target) {
        OptionKind::Switch => {
            let mut on = value == Some(OptionValue::Switch(true));
            labelled_switch(ui, option.label, &mut on).changed().then_some(OptionValue::Switch(on))
        }
        OptionKind::Choice(choices) => {
            let choices: Vec<_> =
                choices.iter().map(|choice| (Some(OptionValue::Choice(choice.name)), choice.label)).collect();
            let mut chosen = value;
            caption(ui, option.label);
            // Only short names fit side by side.
            let has_changed = if option.section != Some(DialogSection::Encoding) {
                ui.add_enabled_ui(choices.len() > 1, |ui| select(ui, option.label, &mut chosen, &choices))
                    .inner
            } else {
                segmented(ui, &mut chosen, &choices)
            };
            chosen.filter(|_| has_changed)
        }
        OptionKind::Text => {
            let mut text = if let Some(OptionValue::Text(text)) = value { text } else { String::new() };
            caption(ui, option.label);
            let is_address = option.section == Some(DialogSection::Encoding);
            text_field(
                ui,
                option.label,
                &mut text,
                if is_address { "https://example.org/iiif" } else { "As the picture has it" },
            )
            .changed()
            .then_some(OptionValue::Text(text))
        }
        OptionKind::Whole(range) => {
            let span = f64::from(*range.start())..=f64::from(*range.end());
            let number = slider(ui, option, target, SliderSpec::whole(span, f64::from(*range.start())))?;
            Some(OptionValue::Whole(number.round() as u32))
        }
        OptionKind::Number(range) => {
            let start = *range.start();
            let spec =
                SliderSpec { decimals: 2, logarithmic: start > 0.0, ..SliderSpec::whole(range, start) };
            slider(ui, option, target, spec).map(OptionValue::Number)
        }
    }
}

fn slider(ui: &mut Ui, option: &OutputOption, target: &OutputTarget, mut spec: SliderSpec) -> Option<f64> {
    spec.default = option.default_for(target).and_then(as_number).unwrap_or(spec.default);
    let value = option.control_value(target).and_then(as_number);
    let mut number = value.unwrap_or(spec.default);
    let slider = Slider::new(option.label, &mut number, spec).placeholder(value.is_none().then_some("Auto"));
    ui.add(slider).changed().then_some(number)
}

fn as_number(value: OptionValue) -> Option<f64> {
    match value {
        OptionValue::Whole(whole) => Some(whole.into()),
        OptionValue::Number(number) => Some(number),
        OptionValue::Switch(_) | OptionValue::Choice(_) | OptionValue::Text(_) => None,
    }
}

fn size(ui: &mut Ui, style: &mut ExportStyle) {
    use OutputSize::*;
    caption(ui, "Size");
    let sizes =
        [(Full, "Full"), (Pixels(WEB_SIDE), "Pixels"), (Centimetres(30.0), "cm"), (Inches(12.0), "Inches")];
    let sizes = sizes.map(|(size, name)| {
        (
            if std::mem::discriminant(&size) == std::mem::discriminant(&style.size) {
                style.size
            } else {
                size
            },
            name,
        )
    });
    // As high as the presets' row beside it, so that the rows below line up.
    let has_changed = row(ui, CONTROL_HEIGHT + space::XS, |ui| segmented(ui, &mut style.size, &sizes));
    if has_changed && matches!(style.size, Full | Pixels(_)) {
        style.output.dpi = None;
    }
    let long = |range, usual, unit, decimals| SliderSpec {
        limits: 0.1..=2e6,
        logarithmic: true,
        unit,
        decimals,
        ..SliderSpec::whole(range, usual)
    };
    match &mut style.size {
        Full => return,
        Pixels(side) => {
            ui.add(Slider::new(
                "Long side",
                side,
                SliderSpec { limits: 1.0..=2e6, ..long(256.0..=32768.0, WEB_SIDE, " px", 0) },
            ));
            return;
        }
        Centimetres(side) => ui.add(Slider::new("Long side", side, long(5.0..=300.0, 30.0, " cm", 1))),
        Inches(side) => ui.add(Slider::new("Long side", side, long(2.0..=120.0, 12.0, " in", 1))),
    };
    let mut dpi = style.output.dpi.unwrap_or(ExportStyle::PRINT_DPI);
    if ui
        .add(Slider::new("Resolution", &mut dpi, long(72.0..=1200.0, ExportStyle::PRINT_DPI, " dpi", 0)))
        .changed()
    {
        style.output.dpi = Some(dpi);
    }
}
