//! What the window says while files are held over it.

use std::path::PathBuf;

use egui::{Align2, Area, Context, Id, Order, Rect, RichText, Stroke};

use super::dropped_paths::DroppedPaths;
use crate::ui::kit::theme::{self, DIALOG_RADIUS, font, palette, space};
use crate::ui::kit::{Task, dashed_outline, file_name, icon, icons};
use crate::ui::messages::notices::Notices;
use crate::ui::messages::wording;

#[derive(Default)]
pub(crate) struct DropOverlay {
    hovered: Vec<PathBuf>,
    sorting: Option<Task<DroppedPaths>>,
    sorted: Option<DroppedPaths>,
}

impl DropOverlay {
    /// Notes which files are held over the window.
    pub fn hover(&mut self, ctx: &Context, paths: Vec<PathBuf>) {
        if paths != self.hovered {
            *self = Self { hovered: paths.clone(), ..Self::default() };
            if !paths.is_empty() {
                self.sorting = Some(Task::spawn(ctx, move || Ok(DroppedPaths::sort(paths))));
            }
        }
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        if let Some(sorted) = Task::finished(&mut self.sorting) {
            self.sorted = notices.check("read", sorted);
        }
    }

    pub fn show(&self, ctx: &Context, has_picture: bool, area_of_work: Rect) {
        if let Some(dropped) = &self.sorted {
            paint(ctx, Outcome::of(dropped, has_picture), area_of_work);
        }
    }
}

fn paint(ctx: &Context, Outcome { symbol, title, detail }: Outcome, area_of_work: Rect) {
    let palette = palette(ctx);
    let colour = if symbol == icons::REFUSED { palette.bad } else { palette.accent };
    let area = Area::new(Id::unique("drop overlay")).order(Order::Tooltip).interactable(false).fade_in(false);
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

/// What a drop would do.
struct Outcome {
    symbol: &'static str,
    title: String,
    detail: String,
}

impl Outcome {
    fn new(symbol: &'static str, title: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { symbol, title: title.into(), detail: detail.into() }
    }

    fn of(dropped: &DroppedPaths, has_picture: bool) -> Self {
        if dropped.is_batch() {
            let title = match &dropped.sources[..] {
                [folder] => format!("Batch the folder {}", file_name(folder)),
                sources if dropped.has_folder => format!("Batch {} items", sources.len()),
                sources => format!("Batch {} pictures", sources.len()),
            };
            return Self::new(icons::PICTURES, title, "You choose the steps next.");
        }
        let steps = dropped.step_files.first().map(|file| file_name(file));
        if let Some(picture) = dropped.sources.first() {
            let detail = match steps {
                Some(steps) => format!("With {steps} applied."),
                None => "The original is never changed.".into(),
            };
            return Self::new(icons::PICTURE, format!("Open {}", file_name(picture)), detail);
        }
        if let Some(error) = dropped.refused.first() {
            let name = error.file.as_deref().map(file_name).unwrap_or_default();
            return Self::new(icons::REFUSED, format!("Cannot open {name}"), wording::cause(error));
        }
        match steps {
            Some(steps) if has_picture => {
                Self::new(icons::STEPS, format!("Apply {steps}"), "Undo takes it back.")
            }
            _ => Self::new(icons::REFUSED, "Open a picture first", "There is nothing to apply this to."),
        }
    }
}
