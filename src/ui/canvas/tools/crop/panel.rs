//! The crop tool's controls, which take the place of the steps while it is in hand.

use std::path::Path;

use egui::{Ui, vec2};

use super::frame::{ASPECTS, CropFrame};
use crate::base::geometry::Size;
use crate::filters::{FromValue, crop};
use crate::ui::canvas::tools::tool::ToolStatus;
use crate::ui::kit::theme::{self, CONTROL_HEIGHT, space};
use crate::ui::kit::{
    Button, Slider, SliderSpec, caption, entry_field, icons, right_aligned, row, strong, weak,
};

pub(crate) fn show(ui: &mut Ui, frame: &mut CropFrame) -> ToolStatus {
    let mut status = ToolStatus::InUse;
    row(ui, CONTROL_HEIGHT, |ui| {
        ui.add_space(2.0);
        ui.label(strong("Crop"));
        right_aligned(ui, |ui| {
            if ui.add(Button::new("Done").primary()).on_hover_text("Enter or Esc").clicked() {
                status = ToolStatus::Done;
            }
            if ui.add(Button::new("Cancel")).on_hover_text("Back to the crop as it was").clicked() {
                status = ToolStatus::Cancelled;
            }
            if ui.add(Button::new("Reset").quiet()).clicked() {
                frame.reset();
            }
        });
    });
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        theme::card(ui).show(ui, |ui| aspect(ui, frame));
        theme::card(ui).show(ui, |ui| straighten(ui, frame));
        let kept = frame.kept().size();
        let megapixels = kept.area() as f64 / 1e6;
        ui.vertical_centered(|ui| ui.label(weak(format!("{kept}  ·  {megapixels:.1} megapixels"))));
    });
    status
}

fn aspect(ui: &mut Ui, frame: &mut CropFrame) {
    caption(ui, "Aspect");
    let Size { width, height } = frame.size();
    let kept = frame.kept();
    let original = [width.max(height), width.min(height)].map(|side| side as f64);
    let mut choices = vec![("Free".to_owned(), None), ("Original".into(), Some(original))];
    choices.extend(ASPECTS.map(|aspect| (ratio_text(aspect), Some(aspect))));
    ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
    let width = ((ui.available_width() - 18.0) / 4.0).floor();
    for line in choices.chunks(4) {
        row(ui, CONTROL_HEIGHT, |ui| {
            for &(ref name, aspect) in line {
                let is_chosen = frame.aspect == aspect || frame.aspect.map(|[a, b]| [b, a]) == aspect;
                if ui.add(Button::new(name).outlined().selected(is_chosen).width(width)).clicked() {
                    frame.set_aspect(aspect.map(|aspect| frame.oriented(aspect)));
                }
            }
        });
    }
    any_ratio(ui, frame);
    let swap = Button::new("Swap width and height").icon(icons::SWAP).outlined().width(4.0 * width + 18.0);
    if ui.add(swap).clicked() {
        let locked = frame.aspect;
        let [width, height] = locked.unwrap_or([kept.width as f64, kept.height as f64]);
        frame.set_aspect(Some([height, width]));
        frame.aspect = locked.and(frame.aspect);
    }
}

fn ratio_text([width, height]: [f64; 2]) -> String {
    format!("{width}:{height}")
}

fn any_ratio(ui: &mut Ui, frame: &mut CropFrame) {
    let current = frame.aspect.map(ratio_text).unwrap_or_default();
    if let Some(typed) = entry_field(ui, "Ratio", current, "Any ratio, such as 65:24") {
        match crop::ASPECT.any().parse(&typed, Path::new("")) {
            Ok(aspect) => frame.set_aspect(FromValue::from_value(aspect)),
            Err(_) if typed.trim().is_empty() => frame.set_aspect(None),
            Err(_) => {}
        }
    }
}

fn straighten(ui: &mut Ui, frame: &mut CropFrame) {
    let number =
        SliderSpec { limits: -45.0..=45.0, decimals: 2, unit: "°", ..SliderSpec::whole(-15.0..=15.0, 0.0) };
    let mut angle = frame.angle;
    if ui.add(Slider::new("Straighten", &mut angle, number)).changed() {
        frame.set_angle(angle);
    }
    row(ui, CONTROL_HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        let width = ui.available_width() - 2.0 * (space::XL + space::L + 6.0);
        let level = Button::new("Draw the horizon").icon(icons::RULER).outlined().selected(frame.levelling);
        frame.levelling ^= ui.add(level.width(width)).clicked();
        for (name, icon, clockwise) in
            [("Turn left", icons::TURN_LEFT, false), ("Turn right", icons::TURN_RIGHT, true)]
        {
            if ui
                .add(Button::new(name).icon(icon).icon_only(true).outlined().width(space::XL + space::L))
                .clicked()
            {
                frame.turn(clockwise);
            }
        }
    });
}
