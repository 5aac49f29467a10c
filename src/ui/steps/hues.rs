//! The controls of steps that work on colours: swatches for bands of hue, and a hue and a strength for a tint.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Rect, Rgba, Role, Sense, Ui, WidgetInfo, vec2};

use super::parameter::shown_as;
use crate::filters::{BANDS, FromValue, Number, Param, ParamKind, Step, Value};
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Slider, SliderSpec, focus_ring, segmented};

type Change = Option<(&'static str, Option<Value>)>;

const GREY: [u8; 3] = [128; 3];

fn triple(step: &Step, name: &str) -> [f64; 3] {
    step.get(name).and_then(FromValue::from_value).unwrap_or_default()
}

/// Shows the choice of one of several, which is remembered for the card.
fn picked(ui: &mut Ui, choose: impl FnOnce(&mut Ui, &mut usize)) -> usize {
    let id = ui.make_persistent_id("picked");
    let mut picked = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    choose(ui, &mut picked);
    ui.data_mut(|data| data.insert_temp(id, picked));
    picked
}

pub(super) fn bands(ui: &mut Ui, step: &Step) -> Change {
    let index = picked(ui, |ui, picked| swatches(ui, step, picked));
    let (band, mut amounts) = (&BANDS[index], triple(step, BANDS[index].name));
    let hues = [7, 0, 1].map(|by| BANDS[(index + by) % BANDS.len()].swatch);
    let sliders: [(&str, &[[u8; 3]]); 3] = [
        ("hue", &hues),
        ("saturation", &[GREY, band.swatch]),
        ("lightness", &[[28; 3], band.swatch, [235; 3]]),
    ];
    let mut has_changed = false;
    for (amount, (part, ramp)) in amounts.iter_mut().zip(sliders) {
        let spec = SliderSpec { ramp, ..shown_as(&Number::AMOUNT, 0.0) };
        has_changed |= ui.add(Slider::new(&format!("{} {part}", band.label), amount, spec)).changed();
    }
    has_changed.then(|| (band.name, (amounts != [0.0; 3]).then_some(Value::Triple(amounts))))
}

/// A dot under a swatch says that its band has been changed.
fn swatches(ui: &mut Ui, step: &Step, picked: &mut usize) {
    const RADIUS: f32 = 9.0;
    let (id, row) = ui.allocate_space(vec2(ui.available_width(), 36.0));
    let width = row.width() / BANDS.len() as f32;
    for (index, band) in BANDS.iter().enumerate() {
        let rect = Rect::from_min_size(row.min + vec2(index as f32 * width, 0.0), vec2(width, 28.0));
        let response = ui.interact(rect, id.with(index), Sense::click()).on_hover_text(band.label);
        response.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, *picked == index, band.label));
        if response.clicked() {
            *picked = index;
        }
        let ([red, green, blue], painter) = (band.swatch, ui.painter());
        painter.circle_filled(
            rect.center(),
            RADIUS + f32::from(response.hovered()),
            Color32::from_rgb(red, green, blue),
        );
        if *picked == index {
            painter.circle_stroke(rect.center(), RADIUS + 3.0, (1.5, palette(ui).text));
        }
        if triple(step, band.name) != [0.0; 3] {
            painter.circle_filled(rect.center_bottom() + vec2(0.0, space::XS), 1.75, palette(ui).text);
        }
        focus_ring(ui, &response, rect, 14);
    }
}

/// A tint is a colour about middle grey: its strength is how far its channels are apart.
pub(super) fn tints(ui: &mut Ui, step: &Step) -> Change {
    let params: Vec<&Param> =
        step.filter.params.iter().filter(|param| matches!(param.kind, ParamKind::Paint)).collect();
    let tabs = Vec::from_iter(params.iter().enumerate().map(|(index, param)| (index, param.label)));
    let param = params[picked(ui, |ui, picked| _ = segmented(ui, picked, &tabs))];
    let colour = triple(step, param.name);
    let (least, most) = (colour.into_iter().fold(1.0, f64::min), colour.into_iter().fold(0.0, f64::max));
    // A grey has no hue, so the slider's own is remembered.
    let id = ui.make_persistent_id(param.name);
    let (mut strength, remembered) = (most - least, ui.data(|data| data.get_temp(id)).unwrap_or(40.0));
    let mut hue =
        if strength == 0.0 || tint(remembered, strength) == colour { remembered } else { hue_of(colour) };

    let bytes = |hue: f64| tint(hue, 0.7).map(|value| (value * 255.0) as u8);
    let (rainbow, strengths) =
        ([0, 1, 2, 3, 4, 5, 0].map(|sixth| bytes(60.0 * f64::from(sixth))), [GREY, bytes(hue)]);
    let hue_spec = SliderSpec { unit: "°", ramp: &rainbow, ..SliderSpec::whole(0.0..=360.0, 40.0) };
    let strength_spec =
        SliderSpec { factor: 100.0, unit: "%", ramp: &strengths, ..SliderSpec::whole(0.0..=1.0, 0.0) };
    let has_changed = ui.add(Slider::new("Hue", &mut hue, hue_spec)).changed()
        | ui.add(Slider::new("Strength", &mut strength, strength_spec)).changed();
    ui.data_mut(|data| data.insert_temp(id, hue));
    has_changed.then(|| (param.name, (strength > 0.0).then_some(Value::Triple(tint(hue, strength)))))
}

fn tint(hue: f64, strength: f64) -> [f64; 3] {
    [0.0, 120.0, 240.0].map(|own: f64| {
        let away = ((hue - own + 180.0).rem_euclid(360.0) - 180.0).abs();
        ((0.5 + strength * (1.5 - away / 60.0).clamp(-0.5, 0.5)) * 1e4).round() / 1e4
    })
}

fn hue_of(colour: [f64; 3]) -> f64 {
    let [red, green, blue] = colour.map(|value| value as f32);
    (f64::from(HsvaGamma::from(Rgba::from_rgb(red, green, blue)).h) * 360.0).round()
}
