//! What the window says while files are held over it.

use egui::{Align2, Area, Context, Id, Order, Rect, RichText, Stroke};

use super::dropped_paths::DroppedPaths;
use super::welcome::dashed_outline;
use crate::ui::app::state::Session;
use crate::ui::kit::theme::{self, DIALOG_RADIUS, font, palette, space};
use crate::ui::kit::{file_name, icon, icons};
use crate::ui::messages::notices::sentence;

pub(crate) fn show(ctx: &Context, session: &Session, area_of_work: Rect) {
    let Some(dropped) = &session.hovering.1 else { return };
    let (symbol, title, detail) = outcome(dropped, session.editor.is_some());
    let palette = palette(ctx);
    let colour = if symbol == icons::REFUSED { palette.bad } else { palette.accent };
    let area = Area::new(Id::unique("drop hint")).order(Order::Tooltip).interactable(false).fade_in(false);
    area.pivot(Align2::CENTER_CENTER).fixed_pos(area_of_work.center()).show(ctx, |ui| {
        ui.painter().rect_filled(ctx.content_rect(), 0.0, palette.veil);
        dashed_outline(ui.painter(), area_of_work.shrink(space::M), Stroke::new(2.0, colour));
        theme::floating(ctx).corner_radius(DIALOG_RADIUS).inner_margin(32).show(ui, |ui| {
            ui.set_width(380.0);
            ui.vertical_centered(|ui| {
                icon(ui, symbol, 44.0, colour);
                ui.add_space(space::XS);
                ui.label(RichText::new(title).font(font::heading()));
                ui.label(RichText::new(detail).weak());
            });
        });
    });
}

/// An icon, what a drop will do, and a word more.
fn outcome(dropped: &DroppedPaths, has_picture: bool) -> (&'static str, String, String) {
    let look = dropped.step_files.first().map(|look| file_name(look));
    match (&dropped.sources[..], look, dropped.refused.first()) {
        ([folder], ..) if dropped.has_folder => (
            icons::PICTURES,
            format!("Batch the folder {}", file_name(folder)),
            "You choose the steps next.".into(),
        ),
        ([_, _, ..], ..) => {
            let what = if dropped.has_folder { "items" } else { "pictures" };
            (
                icons::PICTURES,
                format!("Batch {} {what}", dropped.sources.len()),
                "You choose the steps next.".into(),
            )
        }
        ([picture], look, _) => {
            let detail =
                look.map_or("The original is never changed.".into(), |look| format!("With {look} applied."));
            (icons::PICTURE, format!("Open {}", file_name(picture)), detail)
        }
        ([], _, Some(error)) => {
            let name = error.file.as_deref().map(file_name).unwrap_or_default();
            (icons::REFUSED, format!("Cannot open {name}"), sentence(&error.cause))
        }
        ([], Some(look), None) if has_picture => {
            (icons::STEPS, format!("Apply {look}"), "Undo takes it back.".into())
        }
        ([], ..) => {
            (icons::REFUSED, "Open a picture first".into(), "There is nothing to apply this to.".into())
        }
    }
}
