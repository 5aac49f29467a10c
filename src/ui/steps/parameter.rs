//! The control for one parameter, chosen by its kind in the filter's table.

use std::path::Path;

use egui::{Color32, Sense, StrokeKind, Ui, vec2};

use crate::base::geometry::Size;
use crate::colour::BUILT_IN;
use crate::filters::{
    self, Arguments, FromValue, Length, Param, ParamKind, PrintLength, Unit, Value, resize,
};
use crate::ui::kit::theme::{CONTROL_HEIGHT, palette, space};
use crate::ui::kit::{
    Button, Slider, SliderSpec, caption, entry_field, file_name, icon_button, icons, right_aligned, row,
    segmented, select, switch, weak,
};
use crate::ui::messages::wording::profile_title;

/// Choices whose labels have more letters than this between them are a list, and not tabs.
const LONGEST_TABS: usize = 28;

/// What the user did to a parameter.
pub(crate) enum ParamChange {
    Set(Value),
    Clear,
    /// Text that still has to be read.
    Typed(String),
    ChooseFile,
    /// The canvas tool for this parameter is to be taken up, or put down.
    ToggleTool,
}

/// A parameter, and all that its control shows.
pub(crate) struct ParamControl<'a> {
    /// A step's, or a shape's.
    pub values: &'a Arguments,
    pub param: &'static Param,
    /// What applies while it is left out, where that is known.
    pub measured: Option<Value>,
    /// The end of the track, where the picture's size sets it. For a length, it is the longer side.
    pub extent: Option<f64>,
    /// Whether the tool in hand is on this parameter.
    pub has_tool: bool,
}

impl ParamControl<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<ParamChange> {
        let param = self.param;
        match (&param.kind, self.values.get(param.name)) {
            (ParamKind::Number(number), Some(value)) if number.or_print => self.side(ui, number, value),
            (ParamKind::Number(number), value) => self.number(ui, number, value),
            (ParamKind::Paint, _) => self.paint(ui),
            (ParamKind::Triple(number), _) => self.triple(ui, number),
            (ParamKind::Colour(_), _) => self.colour(ui),
            (ParamKind::Switch, value) => {
                let mut on = value == Some(Value::Switch(true));
                let flipped = self.line(ui, 22.0, |ui| switch(ui, param.label, &mut on).changed());
                flipped.then_some(ParamChange::Set(Value::Switch(on)))
            }
            (ParamKind::Choice(options), value) => {
                let mut chosen = if let Some(Value::Choice(chosen)) = value { chosen } else { "" };
                let options: Vec<_> =
                    options.iter().map(|option| (option.name, option.label.to_owned())).collect();
                let has_changed =
                    if options.iter().map(|(_, label)| label.len()).sum::<usize>() > LONGEST_TABS {
                        caption(ui, param.label);
                        select(ui, param.label, &mut chosen, &options)
                    } else {
                        // Words such as "Red" and "Add" say by themselves what is being chosen.
                        if !["channel", "combine", "film"].contains(&param.name) {
                            caption(ui, param.label);
                        }
                        segmented(ui, &mut chosen, &options)
                    };
                has_changed.then_some(ParamChange::Set(Value::Choice(chosen)))
            }
            (ParamKind::Length { .. }, Some(Value::Length(length))) if self.extent.is_some() => {
                self.length(ui, length)
            }
            (ParamKind::Length { .. }, Some(Value::Length(Length::Percent(percent)))) => {
                self.share(ui, percent)
            }
            (ParamKind::Lut | ParamKind::Picture, value) => {
                let name = value.map_or_else(
                    || format!("{}…", self.named("Choose")),
                    |file| file_name(Path::new(&file.to_string())),
                );
                let button = Button::new(&name).icon(icons::FILE).outlined().width(ui.available_width());
                ui.add(button)
                    .on_hover_text("Choose another file")
                    .clicked()
                    .then_some(ParamChange::ChooseFile)
            }
            (ParamKind::Profile, value) => {
                self.profile(ui, value.map(|value| value.to_string()).unwrap_or_default())
            }
            (
                ParamKind::Matrix
                | ParamKind::Text
                | ParamKind::Aspect
                | ParamKind::Points
                | ParamKind::Position
                | ParamKind::Positions { .. }
                | ParamKind::Length { .. }
                | ParamKind::Radii,
                value,
            ) => self.text(ui, value.map(|value| value.to_string()).unwrap_or_default()),
        }
    }

    /// The parameter's name, and `contents` from the right end of the same line.
    fn line<R>(&self, ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
        row(ui, height, |ui| {
            ui.label(weak(self.param.label)).on_hover_text(self.param.help);
            ui.spacing_mut().item_spacing.x = 6.0;
            right_aligned(ui, contents)
        })
    }

    fn number(&self, ui: &mut Ui, declared: &filters::Number, value: Option<Value>) -> Option<ParamChange> {
        let resting = self.values.resting(self.param.name).and_then(f64::from_value);
        let mut number = shown_as(declared, resting.unwrap_or(*declared.slider.start()));
        if let Some(extent) = self.extent.filter(|extent| extent > number.span.start()) {
            number.span = *number.span.start()..=extent;
        }
        let given = value.and_then(f64::from_value);
        // What is left out to be measured rests in the middle, unless it is a size.
        if resting.is_none() && declared.unit == Unit::Fraction {
            number.default = declared.slider.start().midpoint(*declared.slider.end());
        }
        let mut value = given.unwrap_or(number.default);
        let slider = Slider::new(self.param.label, &mut value, number).help(self.param.help);
        match ui.add(slider.placeholder(given.is_none().then_some("Auto"))) {
            response if response.double_clicked() && resting.is_none() => Some(ParamChange::Clear),
            response => response.changed().then_some(ParamChange::Set(Value::Number(value))),
        }
    }

    /// A side in pixels or on paper. A new unit keeps its length.
    fn side(&self, ui: &mut Ui, declared: &filters::Number, value: Value) -> Option<ParamChange> {
        let dpi = self.values.optional(&resize::DPI).unwrap_or(resize::PRINT_DPI);
        let (inches, mut unit, change) = if let Value::Print(mut length) = value {
            let (name, in_an_inch) = (format!(" {}", length.unit.0), length.unit.1);
            let spec = SliderSpec::whole(in_an_inch..=80.0 * in_an_inch, 10.0 * in_an_inch);
            let spec = SliderSpec { limits: 0.01..=1e6, logarithmic: true, decimals: 1, unit: &name, ..spec };
            let has_changed = ui
                .add(Slider::new(self.param.label, &mut length.number, spec).help(self.param.help))
                .changed();
            (
                length.inches(),
                Some(length.unit),
                has_changed.then_some(ParamChange::Set(Value::Print(length))),
            )
        } else {
            (f64::from_value(value.clone())? / dpi, None, self.number(ui, declared, Some(value)))
        };
        let units = Vec::from_iter(
            [(None, "px")].into_iter().chain(PrintLength::UNITS.map(|unit| (Some(unit), unit.0))),
        );
        let converted = segmented(ui, &mut unit, &units).then(|| match unit {
            Some(unit) => Value::Print(PrintLength { number: (inches * unit.1 * 10.0).round() / 10.0, unit }),
            None => Value::Number((inches * dpi).round()),
        });
        converted.map(ParamChange::Set).or(change)
    }

    fn paint(&self, ui: &mut Ui) -> Option<ParamChange> {
        let mut bytes = self.given_triple()?.map(|value| (value * 255.0).round() as u8);
        let has_changed = self.line(ui, CONTROL_HEIGHT, |ui| {
            ui.spacing_mut().interact_size = vec2(44.0, 22.0);
            ui.color_edit_button_srgb(&mut bytes).accessible_name(self.param.label).changed()
        });
        has_changed.then(|| {
            ParamChange::Set(Value::Triple(bytes.map(|byte| (f64::from(byte) / 255.0 * 1e4).round() / 1e4)))
        })
    }

    /// A length as a share of the longer side, which suits a picture of any size.
    fn share(&self, ui: &mut Ui, mut percent: f64) -> Option<ParamChange> {
        let spec =
            SliderSpec { limits: 0.0..=100.0, decimals: 1, unit: "%", ..SliderSpec::whole(0.0..=20.0, 0.0) };
        let response = ui.add(Slider::new(self.param.label, &mut percent, spec).help(self.param.help));
        response.changed().then_some(ParamChange::Set(Value::Length(Length::Percent(percent))))
    }

    fn length(&self, ui: &mut Ui, length: Length) -> Option<ParamChange> {
        let side = self.extent?;
        let mut pixels = length.in_pixels(Size::new(side as usize, 1));
        let spec = SliderSpec {
            limits: 0.0..=side,
            unit: " px",
            ..SliderSpec::whole(0.0..=(side / 20.0).ceil(), 0.0)
        };
        let response = ui.add(Slider::new(self.param.label, &mut pixels, spec).help(self.param.help));
        response.changed().then_some(ParamChange::Set(Value::Length(Length::Pixels(pixels))))
    }

    fn given_triple(&self) -> Option<[f64; 3]> {
        self.values.get(self.param.name).and_then(FromValue::from_value)
    }

    fn measured_triple(&self) -> Option<[f64; 3]> {
        self.measured.clone().and_then(FromValue::from_value)
    }

    /// Three numbers take one line, which opens into a slider for each channel.
    fn triple(&self, ui: &mut Ui, declared: &filters::Number) -> Option<ParamChange> {
        let given = self.given_triple();
        let known = given.or(self.measured_triple());
        let id = ui.make_persistent_id(self.param.name);
        let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
        let summary = given
            .map_or_else(|| "Auto".into(), |values| values.map(|value| format!("{value:.2}")).join("  "));
        let mut change = self.line(ui, 24.0, |ui| {
            let icon = if is_open { icons::CARET_DOWN } else { icons::CARET_RIGHT };
            let name = self.named("Adjust");
            is_open ^= ui.add_enabled(known.is_some(), icon_button(icon, &name)).clicked();
            let cleared = given.is_some() && ui.add(icon_button(icons::UNDO, &self.named("Clear"))).clicked();
            ui.label(if given.is_some() { egui::RichText::new(summary).small() } else { weak(summary) });
            cleared.then_some(ParamChange::Clear)
        });
        ui.data_mut(|data| data.insert_temp(id, is_open));
        if let Some(mut values) = known.filter(|_| is_open) {
            for (channel, name) in ["Red", "Green", "Blue"].into_iter().enumerate() {
                let slider = Slider::new(name, &mut values[channel], shown_as(declared, 0.0));
                match ui.add(slider) {
                    response if response.double_clicked() => change = Some(ParamChange::Clear),
                    response if response.changed() => change = Some(ParamChange::Set(Value::Triple(values))),
                    _ => {}
                }
            }
        }
        change
    }

    fn colour(&self, ui: &mut Ui) -> Option<ParamChange> {
        let given = self.given_triple();
        let known = given.or(self.measured_triple());
        self.line(ui, CONTROL_HEIGHT, |ui| {
            let name = self.named("Pick");
            let pick = Button::new(&name).icon(icons::EYEDROPPER).icon_only(true).outlined();
            let picked = ui.add(pick.selected(self.has_tool).width(36.0)).clicked();
            if let Some(colour) = known {
                let [red, green, blue] = colour.map(|value| (value * 255.0).round() as u8);
                let (swatch, _) = ui.allocate_exact_size(vec2(36.0, CONTROL_HEIGHT), Sense::hover());
                let fill = Color32::from_rgb(red, green, blue);
                let outline = (1.0, palette(ui).track);
                ui.painter().rect(swatch, 6, fill, outline, StrokeKind::Inside);
            }
            let cleared = given.is_some()
                && !self.param.required
                && ui.add(icon_button(icons::UNDO, &self.named("Clear"))).clicked();
            if given.is_none() && known.is_some() {
                ui.label(weak("Auto"));
            }
            picked.then_some(ParamChange::ToggleTool).or(cleared.then_some(ParamChange::Clear))
        })
    }

    fn profile(&self, ui: &mut Ui, current: String) -> Option<ParamChange> {
        profile_list(ui, self.param.label, &current, None)
            .map(|chosen| chosen.map_or(ParamChange::ChooseFile, ParamChange::Typed))
    }

    fn text(&self, ui: &mut Ui, current: String) -> Option<ParamChange> {
        caption(ui, self.param.label);
        ui.add_space(space::XS);
        let text = entry_field(ui, self.param.label, current, &self.placeholder())?;
        Some(if text.trim().is_empty() { ParamChange::Clear } else { ParamChange::Typed(text) })
    }

    fn placeholder(&self) -> String {
        if let ParamKind::Text = self.param.kind { self.param.help.into() } else { self.param.accepts() }
    }

    fn named(&self, verb: &str) -> String {
        format!("{verb} {}", self.param.label.to_lowercase())
    }
}

/// A list of profiles, headed by `unset` for the empty name. Returns the name that has just been
/// chosen, or `Some(None)` if a file is to be.
pub(super) fn profile_list(
    ui: &mut Ui,
    label: &str,
    current: &str,
    unset: Option<String>,
) -> Option<Option<String>> {
    let mut options = Vec::from_iter(unset.map(|text| (Some(String::new()), text)));
    options.extend(BUILT_IN.map(|name| (Some(name.to_owned()), profile_title(name))));
    if !options.iter().any(|(name, _)| name.as_deref() == Some(current)) {
        options.push((Some(current.into()), file_name(Path::new(current))));
    }
    options.push((None, "An ICC file…".into()));
    let mut chosen = Some(current.to_owned());
    select(ui, label, &mut chosen, &options).then_some(chosen)
}

/// How a declared number is shown: in its unit, to about a hundredth of its track.
pub(crate) fn shown_as(declared: &filters::Number, default: f64) -> SliderSpec<'static> {
    let (factor, unit) = match declared.unit {
        Unit::Plain => (1.0, ""),
        Unit::Pixels => (1.0, " px"),
        Unit::Fraction => (100.0, "%"),
        Unit::Percent => (1.0, "%"),
        Unit::Stops => (1.0, " EV"),
        Unit::Degrees => (1.0, "°"),
    };
    let start = declared.slider.start() * factor;
    let end = declared.slider.end() * factor;
    let finest = if declared.logarithmic { start } else { (end - start) / 100.0 };
    let decimals = match declared.unit {
        _ if declared.whole => 0,
        Unit::Pixels => 1,
        Unit::Degrees => 2,
        Unit::Fraction => 0,
        _ => (-finest.log10() - 1e-9).ceil().max(0.0) as usize + usize::from(declared.logarithmic),
    };
    let span = declared.slider.clone();
    let limits = declared.range.clone();
    SliderSpec {
        span,
        limits,
        default,
        logarithmic: declared.logarithmic,
        decimals,
        factor,
        unit,
        ramp: declared.ramp,
    }
}
