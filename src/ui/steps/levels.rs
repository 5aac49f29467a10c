//! The graph on which levels are set: three handles under the histogram of the step's input.

use egui::{Color32, CursorIcon, Rect, Role, Sense, Shape, Ui, WidgetInfo, lerp, pos2, vec2};

use super::histogram;
use crate::filters::levels::{BLACK, GAMMA, WHITE};
use crate::filters::{Step, Value, channel_of};
use crate::preview::DisplayHistogram;
use crate::ui::kit::theme::{CONTROL_RADIUS, palette, space};

const HEIGHT: f32 = 84.0;
const HANDLE: f32 = 12.0;
const LEAST_GAP: f64 = 0.01;

/// Returns the name of a parameter that has changed, and its value unless it is to be left out. The
/// keyboard has the sliders below it.
pub(super) fn show(
    ui: &mut Ui,
    step: &Step,
    histogram: Option<&DisplayHistogram>,
) -> Option<(&'static str, Option<Value>)> {
    let (id, whole) = ui.allocate_space(vec2(ui.available_width(), HEIGHT + HANDLE + 2.0));
    let graph = whole.with_max_y(whole.top() + HEIGHT);
    let plot = graph.shrink2(vec2(space::S, 0.0)).with_min_y(graph.top() + space::S);
    ui.painter().rect_filled(graph, CONTROL_RADIUS, palette(ui).sunken);
    histogram::paint_behind(ui, plot, histogram, channel_of(step));

    let [black, white, gamma] = [BLACK, WHITE, GAMMA].map(|param| step.value(&param));
    // The value that becomes middle grey.
    let middle = black + (white - black) * 0.5f64.powf(gamma);
    let mut change = None;
    for (name, param, value, fill) in [
        ("Midtone handle", GAMMA, middle, Color32::GRAY),
        ("Black point handle", BLACK, black, Color32::BLACK),
        ("White point handle", WHITE, white, Color32::WHITE),
    ] {
        let tip = pos2(lerp(plot.x_range(), value.clamp(0.0, 1.0) as f32), graph.bottom() + 1.0);
        let reach = Rect::from_x_y_ranges(tip.x - 7.0..=tip.x + 7.0, graph.center().y..=whole.bottom());
        let response = ui
            .interact(reach, id.with(name), Sense::CLICK | Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        if response.double_clicked() {
            change = Some((param.name, None));
        } else if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let at = f64::from((pointer.x - plot.left()) / plot.width()).clamp(0.0, 1.0);
            let wanted = match param.name {
                "black" => at.min(white - LEAST_GAP),
                "white" => at.max(black + LEAST_GAP),
                _ => -((at - black) / (white - black)).clamp(0.01, 0.93).log2(),
            };
            change = Some((param.name, Some(Value::Number((wanted * 1000.0).round() / 1000.0))));
        }
        let is_lit = response.hovered() || response.dragged();
        let outline = if is_lit { palette(ui).accent } else { palette(ui).weak };
        ui.painter().vline(tip.x, graph.y_range(), (1.0, if is_lit { outline } else { palette(ui).line }));
        let corners = vec![tip, tip + vec2(HANDLE / 2.0, HANDLE), tip + vec2(-HANDLE / 2.0, HANDLE)];
        ui.painter().add(Shape::convex_polygon(corners, fill, (1.0, outline)));
    }
    change
}
