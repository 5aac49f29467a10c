//! The filmstrip on screen. Only the pictures in view are drawn.

use egui::{Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::cell::{self, CELL};
use super::strip::{Filmstrip, StripFilter};
use crate::base::text::grouped;
use crate::recipe::Rating;
use crate::ui::command::Command;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Button, focus_ring, menu, right_aligned, row, weak};
use crate::ui::request::{AppRequest, Requests};

pub(crate) const HEIGHT: f32 = BAR_HEIGHT + CELL.y + 10.0;
const BAR_HEIGHT: f32 = 36.0;
const PITCH: f32 = CELL.x + 2.0;

const FILTERS: [(StripFilter, &str); 9] = [
    (StripFilter::All, "All pictures"),
    (StripFilter::NotRejected, "Not rejected"),
    (StripFilter::Stars(1), "1 star or more"),
    (StripFilter::Stars(2), "2 stars or more"),
    (StripFilter::Stars(3), "3 stars or more"),
    (StripFilter::Stars(4), "4 stars or more"),
    (StripFilter::Stars(5), "5 stars"),
    (StripFilter::Edited, "Edited"),
    (StripFilter::Rejected, "Rejected"),
];

/// `rating` is the open picture's.
pub(crate) fn show(ui: &mut Ui, strip: &mut Filmstrip, rating: Rating, requests: &mut Requests) {
    ui.spacing_mut().item_spacing = vec2(space::XS, 0.0);
    row(ui, BAR_HEIGHT, |ui| {
        ui.add_space(space::S);
        filter_menu(ui, strip);
        ui.add_space(space::XS);
        stars(ui, rating, requests);
        right_aligned(ui, |ui| {
            ui.add_space(space::S);
            let selected = strip.other_count() + 1;
            let text = if selected > 1 {
                format!("Export {} selected…", grouped(selected))
            } else {
                "Export all…".into()
            };
            if ui.add(Button::new(&text)).on_hover_text(Command::ExportAll.keys(ui)).clicked() {
                requests.command(Command::ExportAll);
            }
            if selected == 1 && ui.available_width() > 260.0 {
                ui.add_space(space::S);
                ui.label(weak("Ctrl-click or Shift-click selects several"));
            }
        });
    });
    pictures(ui, strip, requests);
}

fn filter_menu(ui: &mut Ui, strip: &mut Filmstrip) {
    let current = FILTERS.iter().find(|(filter, _)| *filter == strip.filter()).map_or("", |(_, name)| name);
    let button = ui.add(
        Button::new(current)
            .icon(crate::ui::kit::icons::CARET_DOWN)
            .quiet()
            .selected(strip.filter() != StripFilter::All),
    );
    menu::show(egui::Popup::menu(&button), 180.0, |ui| {
        for (filter, name) in FILTERS {
            if ui.add(menu::Item::new(name).checked(filter == strip.filter())).clicked() {
                strip.set_filter(filter);
                ui.close();
            }
        }
    });
}

/// A click on the last lit star takes them all away.
fn stars(ui: &mut Ui, rating: Rating, requests: &mut Requests) {
    ui.spacing_mut().item_spacing.x = 0.0;
    for count in 1..=5 {
        let (rect, response) = ui.allocate_exact_size(vec2(19.0, 24.0), Sense::click());
        response.widget_info(|| {
            WidgetInfo::selected(
                Role::RadioButton,
                true,
                rating.stars() == count,
                Command::Stars(count).label(),
            )
        });
        let unlit = if response.hovered() { palette(ui).weak } else { palette(ui).track };
        cell::star(
            ui.painter(),
            rect.center(),
            7.5,
            if rating.stars() >= count { palette(ui).accent } else { unlit },
        );
        focus_ring(ui, &response, rect, 4);
        if response.on_hover_text(format!("Key {count}")).clicked() {
            requests.command(Command::Stars(if rating.stars() == count { 0 } else { count }));
        }
    }
    ui.add_space(space::S);
    if ui
        .add(Button::new("Reject").quiet().selected(rating == Rating::Rejected))
        .on_hover_text("Key X. The file is not touched")
        .clicked()
    {
        requests.command(Command::Reject);
    }
}

fn pictures(ui: &mut Ui, strip: &mut Filmstrip, requests: &mut Requests) {
    ui.style_mut().always_scroll_the_only_direction = true;
    let (mut visible, mut clicked) = (Vec::new(), None);
    ScrollArea::horizontal().id_salt("filmstrip").auto_shrink(false).animated(false).show_viewport(
        ui,
        |ui, view| {
            let (origin, count) = (ui.max_rect().min + vec2(space::S, 0.0), strip.shown_count());
            let rect_at = |place: usize| Rect::from_min_size(origin + vec2(place as f32 * PITCH, 0.0), CELL);
            ui.set_width(count as f32 * PITCH + space::L);
            if strip.reveal
                && let Some(place) = strip.place()
            {
                strip.reveal = false;
                ui.scroll_to_rect(rect_at(place).expand2(vec2(PITCH, 0.0)), None);
            }
            for place in (view.left() / PITCH - 0.1) as usize..count.min((view.right() / PITCH) as usize + 1)
            {
                let entry = strip.shown_at(place);
                // The open picture comes first, and a giant does not hold up its neighbours.
                visible.push(((entry.path != strip.open, entry.bytes >> 28), strip.subject(entry)));
                if cell::show(ui, rect_at(place), entry, strip).clicked() {
                    clicked = Some((place, entry.path.clone()));
                }
            }
        },
    );
    visible.sort_by_key(|(order, _)| *order);
    strip.thumbnails.want(&Vec::from_iter(visible.into_iter().map(|(_, subject)| subject)));

    let Some((place, path)) = clicked else { return };
    match ui.input(|input| input.modifiers) {
        held if held.shift => strip.select_to(Some(place)),
        held if held.command => strip.toggle(&path),
        _ if path == strip.open => strip.select_none(),
        _ => requests.push(AppRequest::OpenPaths(vec![path])),
    }
}
