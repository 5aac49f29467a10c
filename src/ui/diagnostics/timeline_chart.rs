//! The chart of a job: a track for each phase, as high at each moment as that phase was busy.

use egui::{Align2, Mesh, Rect, Role, Sense, Ui, WidgetInfo, lerp, pos2, vec2};

use crate::base::trace::Phase;
use crate::ui::export::timeline::{PhaseLoad, Timeline};
use crate::ui::kit::theme::{SERIES, font, palette, space};

const NAME_WIDTH: f32 = 68.0;
const TOTAL_WIDTH: f32 = 56.0;
const AXIS_HEIGHT: f32 = 16.0;

pub(crate) fn show(ui: &mut Ui, timeline: &Timeline) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Timeline"));
    let painter = ui.painter();
    let palette = palette(ui);
    let plot =
        Rect::from_min_max(rect.min + vec2(NAME_WIDTH, 0.0), rect.max - vec2(TOTAL_WIDTH, AXIS_HEIGHT));
    let pitch = plot.height() / timeline.phases.len().max(1) as f32;
    let text = |at, anchor, text: &str| painter.text(at, anchor, text, font::small(), palette.weak);

    for (index, PhaseLoad { phase, slices }) in timeline.phases.iter().enumerate() {
        let top = plot.top() + pitch * index as f32;
        let track = plot.with_min_y(top).with_max_y(top + pitch - space::XS);
        painter.rect_filled(track, 3.0, palette.sunken);
        text(pos2(rect.left(), track.center().y), Align2::LEFT_CENTER, name(*phase));
        text(
            pos2(rect.right(), track.center().y),
            Align2::RIGHT_CENTER,
            &time(timeline.busy_seconds(slices)),
        );
        let most = slices.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let x = |slice: usize| lerp(track.x_range(), slice as f32 / slices.len() as f32);
        let mut bars = Mesh::default();
        for (slice, busy) in slices.iter().enumerate().filter(|(_, busy)| **busy > 0.0) {
            let height = (busy / most * track.height()).max(1.5);
            let bar =
                Rect::from_x_y_ranges(x(slice)..=x(slice + 1), track.bottom() - height..=track.bottom());
            bars.add_colored_rect(bar, SERIES[*phase as usize]);
        }
        painter.add(bars);
    }
    text(plot.left_bottom(), Align2::LEFT_TOP, "0");
    text(plot.center_bottom(), Align2::CENTER_TOP, &time(timeline.seconds / 2.0));
    text(plot.right_bottom(), Align2::RIGHT_TOP, &time(timeline.seconds));
}

fn name(phase: Phase) -> &'static str {
    ["Decode", "Upload", "Kernel", "Download", "Encode"][phase as usize]
}

fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.1} s") }
}
