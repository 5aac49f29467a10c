//! The export dialog's controls: the format, what the table of output options declares, and the two
//! steps that the dialog can add.

use egui::Ui;

use super::form::ExportForm;
use crate::codec::FORMATS;
use crate::raster::Depth;
use crate::recipe::{DialogSection, OptionKind, OptionValue, OutputOption, OutputTarget};
use crate::ui::kit::theme::space;
use crate::ui::kit::{Slider, SliderSpec, caption, labelled_switch, segmented, select};

/// A long side that suits most screens.
const WEB_SIDE: f64 = 2048.0;

pub(super) fn show(ui: &mut Ui, form: &mut ExportForm, input_depth: Depth) {
    ui.spacing_mut().item_spacing.x = space::L;
    ui.columns_const(|[left, right]| {
        format_list(left, form);
        section(right, DialogSection::Format, form, input_depth);
    });
    section(ui, DialogSection::Encoding, form, input_depth);
    ui.add_space(space::XS);
    ui.spacing_mut().item_spacing.y = 6.0;
    ui.add_space(space::XS);
    section(ui, DialogSection::Sharing, form, input_depth);
    ui.add_space(space::S);
    labelled_switch(ui, "Convert to sRGB, for the web", &mut form.to_srgb);
    shrinking(ui, form);
}

fn format_list(ui: &mut Ui, form: &mut ExportForm) {
    caption(ui, "Format");
    let writable = FORMATS.iter().filter(|format| format.can_write());
    let formats: Vec<_> = writable.map(|format| (Some(*format), format.name)).collect();
    let mut chosen = form.format().ok();
    if select(ui, "Format", &mut chosen, &formats)
        && let Some(format) = chosen
    {
        form.set_format(format);
    }
}

/// Shows those options of a section that have an effect on the chosen format.
fn section(ui: &mut Ui, section: DialogSection, form: &mut ExportForm, input_depth: Depth) {
    let format = form.format().ok();
    for option in section.options() {
        let target = OutputTarget { format, settings: &form.output, input_depth };
        if !option.applies_to(&target) {
            continue;
        }
        if section == DialogSection::Encoding {
            ui.add_space(space::XS);
        }
        if let Some(value) = control(ui, option, &target) {
            option.set_by_control(&mut form.output, value);
        }
    }
}

/// Returns the value that the user has just chosen.
fn control(ui: &mut Ui, option: &OutputOption, target: &OutputTarget) -> Option<OptionValue> {
    let value = option.control_value(target);
    match option.control_kind(target) {
        OptionKind::Switch => {
            if option.section == Some(DialogSection::Encoding) {
                ui.spacing_mut().item_spacing.y = 2.0;
            }
            let mut on = value == Some(OptionValue::Switch(true));
            labelled_switch(ui, option.label, &mut on).changed().then_some(OptionValue::Switch(on))
        }
        OptionKind::Choice(choices) => {
            let choices: Vec<_> =
                choices.iter().map(|choice| (Some(OptionValue::Choice(choice.name)), choice.label)).collect();
            let mut chosen = value;
            caption(ui, option.label);
            // Half the dialog's width has room only for a drop-down list.
            let has_changed = if option.section == Some(DialogSection::Format) {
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
            ui.text_edit_singleline(&mut text).changed().then_some(OptionValue::Text(text))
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

fn shrinking(ui: &mut Ui, form: &mut ExportForm) {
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
