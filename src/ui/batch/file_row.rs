//! One file's row in the batch dialog's list.

use egui::{
    Color32, FontId, Rangef, Rect, Role, Sense, TextureHandle, Ui, UiBuilder, Vec2, WidgetInfo, pos2, vec2,
};

use crate::base::text::{duration, printable};
use crate::batch::{BatchItem, Status};
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{elided, progress_bar};
use crate::ui::messages::wording;

pub(super) const ROW_HEIGHT: f32 = 52.0;
const THUMBNAIL: Vec2 = vec2(54.0, 36.0);

/// Where the parts of a row lie.
pub(super) struct Columns {
    pub thumbnail: Rangef,
    pub file: Rangef,
    pub size: Rangef,
    pub new_name: Rangef,
    pub status: Rangef,
}

impl Columns {
    pub fn new(across: Rangef) -> Self {
        const SIZE_WIDTH: f32 = 104.0;
        let status_width = (across.span() * 0.2).max(104.0);
        let name_width = (across.span() - THUMBNAIL.x - SIZE_WIDTH - status_width - 4.0 * space::M) / 2.0;
        let after = |left: Rangef, width: f32| Rangef::new(left.max + space::M, left.max + space::M + width);
        let thumbnail = Rangef::new(across.min, across.min + THUMBNAIL.x);
        let file = after(thumbnail, name_width);
        let size = after(file, SIZE_WIDTH);
        let new_name = after(size, name_width);
        Self { thumbnail, file, size, new_name, status: after(new_name, status_width) }
    }
}

pub(super) fn show(
    ui: &mut Ui,
    columns: &Columns,
    item: &BatchItem,
    thumbnail: Option<&TextureHandle>,
    has_started: bool,
) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let palette = palette(ui);
    let state = item.state();
    let middle = rect.center().y;
    paint_thumbnail(
        ui,
        thumbnail,
        Rect::from_center_size(pos2(columns.thumbnail.center(), middle), THUMBNAIL),
    );
    let (remark, remark_colour) = match &state.status {
        Status::Failed(error) => (wording::cause_about(&item.input, error), palette.bad),
        _ => (wording::warnings(&state.warnings), palette.accent_text),
    };

    let [name, becomes] = [&item.label, &item.name].map(|path| printable(&path.to_string_lossy()));
    let line = if remark.is_empty() { middle } else { middle - 9.0 };
    name_cell(ui, columns.file, line, &name);
    if let Some(size) = item.size {
        cell(ui, columns.size, line, &size.to_string(), font::body(), palette.weak);
        name_cell(ui, columns.new_name, line, &becomes);
    }
    let below_names = Rangef::new(columns.file.min, columns.new_name.max);
    cell(ui, below_names, middle + 9.0, &remark, font::small(), remark_colour);

    let status = status_text(item, &state.status, has_started);
    if let Status::Running(control) = &state.status {
        let place = Rect::from_x_y_ranges(columns.status, middle - 3.0..=middle + 3.0);
        let mut ui = ui.new_child(UiBuilder::new().max_rect(place));
        progress_bar(&mut ui, &name, control.progress(), place.width());
    } else {
        let warns = item.will_replace() && !has_started;
        let colour = if warns { palette.accent_text } else { status_colour(ui, &state.status) };
        ui.painter().circle_filled(pos2(columns.status.min + 4.0, middle), 4.0, colour);
        let beside_dot = Rangef::new(columns.status.min + space::L, columns.status.max + space::M);
        cell(ui, beside_dot, middle, &status, font::body(), colour);
    }
    rule(ui, columns, rect.bottom());

    let told = format!("{name} → {becomes}: {status}\n{remark}");
    response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, told.trim_end()));
    response.on_hover_text_at_pointer(told.trim_end());
}

fn status_text(item: &BatchItem, status: &Status, has_started: bool) -> String {
    match status {
        Status::Planned if has_started => "Waiting".into(),
        Status::Planned if item.will_replace() => "Will replace".into(),
        Status::Planned => "Ready".into(),
        Status::Running(_) => "Working".into(),
        Status::Done { seconds } if *seconds < 10.0 => format!("Done in {:.1} s", seconds.max(0.1)),
        Status::Done { seconds } => format!("Done in {}", duration(*seconds)),
        Status::Unchanged => "Already done".into(),
        Status::Skipped => "Skipped".into(),
        Status::Failed(_) if item.is_conflict() => "Name taken".into(),
        Status::Failed(_) if has_started => "Failed".into(),
        Status::Failed(_) => "Will fail".into(),
    }
}

fn status_colour(ui: &Ui, status: &Status) -> Color32 {
    let palette = palette(ui);
    match status {
        Status::Planned | Status::Unchanged => palette.weak,
        Status::Running(_) => palette.accent,
        Status::Done { .. } => palette.good,
        Status::Skipped => palette.accent_text,
        Status::Failed(_) => palette.bad,
    }
}

fn paint_thumbnail(ui: &Ui, texture: Option<&TextureHandle>, place: Rect) {
    let Some(texture) = texture else {
        ui.painter().rect_filled(place, 2, palette(ui).raised);
        return;
    };
    let size = texture.resolution_vec2() * (place.size() / texture.resolution_vec2()).min_elem();
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    ui.painter().image(texture.id(), Rect::from_center_size(place.center(), size), whole, Color32::WHITE);
}

pub(super) fn cell(ui: &Ui, column: Rangef, middle: f32, text: &str, font: FontId, colour: Color32) {
    let galley = elided(ui, text, font, colour, column.span());
    ui.painter().galley(pos2(column.min, middle - galley.size().y / 2.0), galley, colour);
}

/// A long name is cut in the middle, since its number and extension tell it from its neighbours.
fn name_cell(ui: &Ui, column: Rangef, middle: f32, name: &str) {
    const ENDING: usize = 10;
    let colour = palette(ui).text;
    let mut galleys = vec![elided(ui, name, font::body(), colour, column.span())];
    if let Some((at, _)) = name.char_indices().nth_back(ENDING - 1).filter(|_| galleys[0].elided) {
        let ending = elided(ui, &name[at..], font::body(), colour, column.span());
        galleys =
            vec![elided(ui, &name[..at], font::body(), colour, column.span() - ending.size().x), ending];
    }
    let mut left = column.min;
    for galley in galleys {
        let size = galley.size();
        ui.painter().galley(pos2(left, middle - size.y / 2.0), galley, colour);
        left += size.x;
    }
}

pub(super) fn rule(ui: &Ui, columns: &Columns, y: f32) {
    ui.painter().hline(
        columns.thumbnail.min..=columns.status.max,
        y - 0.5,
        (1.0, palette(ui).line.gamma_multiply(0.6)),
    );
}
