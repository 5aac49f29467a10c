//! The live histogram, with marks for clipped shadows and highlights.

use egui::{Color32, Mesh, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, lerp, pos2, vec2};

use crate::preview::DisplayHistogram;
use crate::ui::kit::focus_ring;
use crate::ui::kit::theme::{CARD_RADIUS, CHANNELS, palette, space};

/// From this share of the pixels on, clipping is marked.
const NOTICEABLE: f64 = 0.002;

/// A click on either mark flips `shows_clipping`.
pub(crate) fn show(
    ui: &mut Ui,
    histogram: Option<&DisplayHistogram>,
    height: f32,
    shows_clipping: &mut bool,
) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Histogram"));
    ui.painter().rect_filled(rect, CARD_RADIUS, palette(ui).sunken);
    let Some(histogram) = histogram.filter(|histogram| histogram.channels[0] != [0; 256]) else { return };
    let colours = if histogram.channels.len() == 1 { &[palette(ui).weak][..] } else { &CHANNELS };
    let plot = rect.shrink(space::XS).with_min_y(rect.top() + space::M);
    for (heights, &colour) in heights(histogram).iter().zip(colours) {
        paint_area(ui, plot, heights, colour);
    }
    let [shadows, highlights] = histogram.clipped();
    clip_mark(ui, rect.left_top() + vec2(11.0, 10.0), -1.0, "Shadows", shadows, shows_clipping);
    clip_mark(ui, rect.right_top() + vec2(-11.0, 10.0), 1.0, "Highlights", highlights, shows_clipping);
}

/// Paints one channel, or all in grey, behind a graph.
pub(super) fn paint_behind(
    ui: &Ui,
    plot: Rect,
    histogram: Option<&DisplayHistogram>,
    channel: Option<usize>,
) {
    let Some(heights) = histogram.map(heights) else { return };
    match channel {
        Some(channel) => {
            paint_area(ui, plot, &heights[channel % heights.len()], CHANNELS[channel].gamma_multiply(0.5))
        }
        None => {
            let mean = (0..256)
                .map(|bin| heights.iter().map(|channel| channel[bin]).sum::<f32>() / heights.len() as f32);
            paint_area(ui, plot, &Vec::from_iter(mean), palette(ui).weak.gamma_multiply(0.6));
        }
    }
}

/// Each channel's heights from 0 to 1, lightly smoothed. A few tall spikes may go off the top, so that a
/// border or a clipped sky does not flatten the rest.
fn heights(histogram: &DisplayHistogram) -> Vec<Vec<f32>> {
    let smoothed = |counts: &[u32; 256]| -> Vec<f32> {
        let at = |bin: isize| counts[bin.clamp(0, 255) as usize] as f32;
        let weights = [1.0, 2.0, 3.0, 2.0, 1.0];
        (0..256).map(|bin| (bin - 2..).zip(weights).map(|(near, weight)| at(near) * weight).sum()).collect()
    };
    let mut channels: Vec<Vec<f32>> = histogram.channels.iter().map(smoothed).collect();
    let mut sorted = channels.concat();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let top = (sorted[sorted.len() / 40] * 1.25).min(sorted[0]).max(sorted[0] / 50.0).max(1.0);
    for height in channels.iter_mut().flatten() {
        *height = (*height / top).min(1.0);
    }
    channels
}

fn paint_area(ui: &Ui, plot: Rect, heights: &[f32], colour: Color32) {
    let point = |(bin, height): (usize, &f32)| {
        pos2(lerp(plot.x_range(), bin as f32 / 255.0), plot.bottom() - height * plot.height())
    };
    let outline: Vec<_> = heights.iter().enumerate().map(point).collect();
    let mut mesh = Mesh::default();
    for (index, top) in (0..).step_by(2).zip(&outline) {
        mesh.colored_vertex(*top, colour.gamma_multiply(0.42));
        mesh.colored_vertex(pos2(top.x, plot.bottom()), colour.gamma_multiply(0.42));
        if index > 0 {
            mesh.add_triangle(index - 2, index - 1, index);
            mesh.add_triangle(index - 1, index, index + 1);
        }
    }
    ui.painter().add(mesh);
    ui.painter().line(outline, (1.0, colour.gamma_multiply(0.6)));
}

/// A small arrow that points out of the graph, and lights up when pixels are lost that way.
fn clip_mark(ui: &Ui, centre: egui::Pos2, direction: f32, name: &str, share: f64, is_shown: &mut bool) {
    let text = format!("{name} clipped: {:.1}%", share * 100.0);
    let response =
        ui.interact(Rect::from_center_size(centre, Vec2::splat(18.0)), ui.auto_id_with(name), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, *is_shown, &text));
    *is_shown ^= response.clicked();
    if *is_shown || response.hovered() {
        ui.painter().rect_filled(response.rect.shrink(1.0), 4, palette(ui).hovered);
    }
    focus_ring(ui, &response, response.rect, 4);
    response.on_hover_text(format!("{text}. Click to see where"));
    let colour = if share >= NOTICEABLE {
        palette(ui).accent
    } else if *is_shown {
        palette(ui).weak
    } else {
        palette(ui).track
    };
    let corners =
        [vec2(3.5, 0.0), vec2(-3.0, 4.0), vec2(-3.0, -4.0)].map(|corner| centre + corner * direction);
    ui.painter().add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE));
}
