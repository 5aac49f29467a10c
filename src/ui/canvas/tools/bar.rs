//! The bar over the canvas that holds the options of the tool in hand.

use egui::{Align, Align2, Area, Id, Layout, Margin, Order, Rect, Role, Ui, vec2};

use crate::ui::editor::options::Tip;
use crate::ui::kit::theme::{self, CONTROL_HEIGHT, space};
use crate::ui::kit::{Slider, SliderSpec, segmented, strong};

const HEIGHT: f32 = 36.0;
/// On a narrower canvas, the title gives way to the controls.
const ROOMY: f32 = 900.0;

pub(super) fn show(ui: &Ui, canvas: Rect, title: &str, contents: impl FnOnce(&mut Ui)) {
    // Each title has an area of its own, so that none starts with the size of another.
    let area = Area::new(Id::unique(("tool bar", title))).order(Order::Middle).pivot(Align2::CENTER_TOP);
    let area = area.role(Role::Toolbar).accessible_name(title).default_width(canvas.width());
    let frame = theme::floating(ui).corner_radius(14).inner_margin(Margin::symmetric(space::L as i8, 4));
    area.fixed_pos(canvas.center_top() + vec2(0.0, space::S)).show(ui, |ui| {
        frame.show(ui, |ui| {
            ui.set_max_width(canvas.width() - 4.0 * space::L);
            ui.spacing_mut().interact_size.y = HEIGHT;
            ui.spacing_mut().item_spacing = vec2(space::L, 0.0);
            ui.horizontal_wrapped(|ui| {
                if canvas.width() >= ROOMY {
                    ui.label(strong(title));
                }
                contents(ui);
            });
        });
    });
}

/// Gives a control that takes all the width that it gets a width of its own.
fn cell<R>(ui: &mut Ui, width: f32, height: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.allocate_ui_with_layout(vec2(width, height), Layout::left_to_right(Align::Center), contents).inner
}

/// Returns whether `value` changed.
pub(super) fn choice(ui: &mut Ui, value: &mut &'static str, choices: &[(&'static str, &str)]) -> bool {
    cell(ui, 64.0 * choices.len() as f32, CONTROL_HEIGHT, |ui| segmented(ui, value, choices))
}

/// A slider for a share. Returns whether `value` changed.
pub(super) fn percentage(ui: &mut Ui, label: &str, value: &mut f64, default: f64) -> bool {
    slider(ui, label, value, SliderSpec { factor: 100.0, unit: "%", ..SliderSpec::whole(0.0..=1.0, default) })
}

pub(super) fn size(ui: &mut Ui, tip: &mut Tip) {
    let spec = SliderSpec::whole(Tip::SIZES, Tip::USUAL_SIZE);
    slider(
        ui,
        "Size",
        &mut tip.size,
        SliderSpec { factor: 100.0, unit: "%", decimals: 1, logarithmic: true, ..spec },
    );
}

fn slider(ui: &mut Ui, label: &str, value: &mut f64, spec: SliderSpec) -> bool {
    cell(ui, 92.0, HEIGHT, |ui| ui.add(Slider::new(label, value, spec)).changed())
}
