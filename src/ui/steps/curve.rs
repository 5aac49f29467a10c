//! The graph on which a curve is edited: drag a point, press anywhere for a new one, and
//! double-click a point to remove it.

use egui::{
    Color32, CursorIcon, EventFilter, Key, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, lerp,
    vec2,
};

use super::histogram;
use crate::filters::curves::{CURVES, Spline};
use crate::filters::{Step, Value, channel_of};
use crate::preview::DisplayHistogram;
use crate::ui::kit::theme::{CHANNELS, CONTROL_RADIUS, palette, space};
use crate::ui::kit::{focus_ring, segmented};

const HEIGHT: f32 = 176.0;
const LEAST_GAP: f64 = 0.01;
const KEY_STEP: f64 = 0.01;

type Points = Vec<[f64; 2]>;

const STRAIGHT: [[f64; 2]; 2] = [[0.0, 0.0], [1.0, 1.0]];
const TABS: [(usize, &str); 4] = [(0, "RGB"), (1, "Red"), (2, "Green"), (3, "Blue")];

/// A tab for each of the step's curves, and the graph of one over the histogram of the step's input.
/// Returns the name of a curve that has changed, and its value unless it is to be left out.
pub(super) fn show(
    ui: &mut Ui,
    step: &Step,
    histogram: Option<&DisplayHistogram>,
) -> Option<(&'static str, Option<Value>)> {
    let id = ui.make_persistent_id("tab");
    let mut tab = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    segmented(ui, &mut tab, &TABS);
    ui.data_mut(|data| data.insert_temp(id, tab));
    let channel = |tab: usize| tab.checked_sub(1).or(channel_of(step));
    let ink = |tab| channel(tab).map_or(palette(ui).text, |index| CHANNELS[index]);
    let inks = [0, 1, 2, 3].map(ink);

    let (rect, graph) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    let plot = rect.shrink(space::S);
    ui.painter().rect_filled(rect, CONTROL_RADIUS, palette(ui).sunken);
    histogram::paint_behind(ui, plot.with_min_y(plot.top() + space::XL), histogram, channel(tab));
    paint_grid(ui, rect, plot);
    for other in (0..CURVES.len()).filter(|&other| other != tab) {
        if let Some(points) = step.optional(&CURVES[other]).filter(|points| *points != STRAIGHT) {
            paint_curve(ui, plot, &points, inks[other].gamma_multiply(0.4));
        }
    }
    let before = step.optional(&CURVES[tab]).unwrap_or(STRAIGHT.into());
    let mut points = before.clone();
    edit(ui, &graph, plot, &mut points, inks[tab]);
    // A straight curve for one channel would still make a grey picture RGB.
    (points != before)
        .then(|| (CURVES[tab].name, (tab == 0 || points != STRAIGHT).then_some(Value::Points(points))))
}

fn edit(ui: &Ui, graph: &Response, plot: Rect, points: &mut Points, ink: Color32) {
    graph.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Add a point to the curve"));
    // A point that was made by pressing on the graph follows the pointer until it is let go.
    let made = ui.data_mut(|data| data.remove_temp::<usize>(graph.id));
    match graph.interact_pointer_pos().map(|pointer| to_curve(plot, pointer)) {
        Some(point) if graph.is_pointer_button_down_on() => {
            if let Some(index) = made.or_else(|| insert(points, point))
                && index < points.len()
            {
                place(points, index, point);
                ui.data_mut(|data| data.insert_temp(graph.id, index));
            }
        }
        None if graph.clicked() => split_widest_gap(points),
        _ => {}
    }
    let handles: Vec<Response> =
        (0..points.len()).map(|index| handle(ui, graph, plot, points, index)).collect();
    paint_curve(ui, plot, points, ink);
    focus_ring(ui, graph, graph.rect, CONTROL_RADIUS);
    for (handle, point) in handles.iter().zip(&*points) {
        let radius = if handle.hovered() || handle.dragged() { 6.0 } else { 4.5 };
        ui.painter().circle_filled(to_screen(plot, *point), radius, palette(ui).accent);
        focus_ring(ui, handle, handle.rect.shrink(2.0), 8);
    }
    if let Some(index) = handles.iter().position(|handle| is_removed(ui, handle)).filter(|_| points.len() > 2)
    {
        points.remove(index);
    }
}

fn is_removed(ui: &Ui, handle: &Response) -> bool {
    let is_deleted = handle.has_focus()
        && ui.input(|input| input.key_pressed(Key::Delete) || input.key_pressed(Key::Backspace));
    is_deleted || handle.double_clicked() || handle.secondary_clicked()
}

fn handle(ui: &Ui, graph: &Response, plot: Rect, points: &mut Points, index: usize) -> Response {
    let reach = Rect::from_center_size(to_screen(plot, points[index]), Vec2::splat(16.0));
    let response =
        ui.interact(reach, graph.id.with(index), Sense::click_and_drag()).on_hover_cursor(CursorIcon::Move);
    response.widget_info(|| WidgetInfo::slider(true, points[index][1], format!("Point {}", index + 1)));
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        place(points, index, to_curve(plot, pointer));
    } else if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let net = |up, down| ui.input(|input| input.num_presses(up) as f64 - input.num_presses(down) as f64);
        let by = [net(Key::ArrowRight, Key::ArrowLeft), net(Key::ArrowUp, Key::ArrowDown)];
        if by != [0.0; 2] {
            place(points, index, [0, 1].map(|axis| points[index][axis] + by[axis] * KEY_STEP));
        }
    }
    response
}

fn paint_grid(ui: &Ui, rect: Rect, plot: Rect) {
    let painter = ui.painter();
    let grid = (1.0, palette(ui).line.gamma_multiply(0.6));
    for quarter in [0.25, 0.5, 0.75] {
        painter.vline(lerp(plot.x_range(), quarter), rect.y_range(), grid);
        painter.hline(rect.x_range(), lerp(plot.y_range(), quarter), grid);
    }
    painter.line_segment([plot.left_bottom(), plot.right_top()], grid);
}

fn paint_curve(ui: &Ui, plot: Rect, points: &Points, ink: Color32) {
    let spline = Spline::through(points);
    let line = (0..=128).map(|step| f64::from(step) / 128.0).map(|x| to_screen(plot, [x, spline.at(x)]));
    ui.painter().line(line.collect(), (1.75, ink));
}

fn to_screen(plot: Rect, [x, y]: [f64; 2]) -> Pos2 {
    plot.lerp_inside([x as f32, 1.0 - y as f32])
}

fn to_curve(plot: Rect, at: Pos2) -> [f64; 2] {
    [(at.x - plot.left()) / plot.width(), (plot.bottom() - at.y) / plot.height()].map(f64::from)
}

/// Moves a point as far towards `to` as the graph and its neighbours allow.
fn place(points: &mut Points, index: usize, to: [f64; 2]) {
    let now = points[index][0];
    let low = index.checked_sub(1).map_or(0.0, |left| points[left][0] + LEAST_GAP).min(now);
    let high = points.get(index + 1).map_or(1.0, |right| right[0] - LEAST_GAP).max(now);
    let [x, y] = to.map(|value| (value * 1000.0).round() / 1000.0);
    points[index] = [x.clamp(low, high), y.clamp(0.0, 1.0)];
}

/// Returns the new point's index, unless there is no room for one there.
fn insert(points: &mut Points, point: [f64; 2]) -> Option<usize> {
    let point = point.map(|value| (value.clamp(0.0, 1.0) * 1000.0).round() / 1000.0);
    let index = points.partition_point(|other| other[0] < point[0]);
    if points.iter().any(|other| (other[0] - point[0]).abs() < LEAST_GAP) {
        return None;
    }
    points.insert(index, point);
    Some(index)
}

fn split_widest_gap(points: &mut Points) {
    let gaps = points.windows(2).map(|pair| pair[0][0]..pair[1][0]);
    if let Some(gap) = gaps.max_by(|a, b| (a.end - a.start).total_cmp(&(b.end - b.start))) {
        let x = gap.start + (gap.end - gap.start) / 2.0;
        let y = Spline::through(points).at(x);
        insert(points, [x, y]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_stay_in_order_and_on_the_graph() {
        let mut points = vec![[0.0, 0.0], [1.0, 1.0]];
        split_widest_gap(&mut points);
        assert_eq!(insert(&mut points, [0.503, 0.9]), None);
        place(&mut points, 1, [7.0, -3.0]);
        assert_eq!(points, [[0.0, 0.0], [0.99, 0.0], [1.0, 1.0]]);
    }
}
