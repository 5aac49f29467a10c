//! The dialog's list of files. Only the rows in view are drawn.

use std::path::PathBuf;

use egui::{Align, Color32, Context, Frame, Key, Layout, Margin, Rect, ScrollArea, Ui, UiBuilder, vec2};

use super::file_row::{self, Columns, ROW_HEIGHT, cell, rule};
use super::runner::BatchRunner;
use crate::base::text::grouped;
use crate::batch::{Batch, BatchItem, Conflict, Status};
use crate::storage::folders::Folders;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Button, file_name, icon, icons, note};
use crate::ui::messages::wording;
use crate::ui::thumbnails::{Edit, Subject, Thumbnails};

const HEAD_HEIGHT: f32 = 40.0;

pub(super) struct FileList {
    thumbnails: Thumbnails,
    only_problems: bool,
}

impl FileList {
    pub fn new(ctx: &Context, folders: &Folders) -> Self {
        Self { thumbnails: Thumbnails::new(ctx, folders), only_problems: false }
    }

    pub fn reset(&mut self, scratch: PathBuf) {
        // The files may have changed since the last showing.
        self.thumbnails.forget();
        self.thumbnails.scratch = scratch;
        self.only_problems = false;
    }

    /// Stops making thumbnails, while the list is out of sight.
    pub fn rest(&mut self) {
        self.thumbnails.want(&[]);
    }

    pub fn show(&mut self, ui: &mut Ui, runner: &BatchRunner) {
        let Some(batch) = runner.batch.as_ref().filter(|batch| !batch.items.is_empty()) else {
            self.rest();
            return placeholder(ui, runner);
        };
        if let Some(error) = &runner.problem {
            banner(ui, wording::file_and_cause(error), palette(ui).bad);
        }
        for warning in &batch.warnings {
            banner(ui, wording::warnings(std::slice::from_ref(warning)), palette(ui).accent_text);
        }
        let has_started = runner.is_running() || runner.has_run;
        if runner.replacements > 0 && !has_started {
            banner(ui, replacement_notice(batch, runner.replacements), palette(ui).accent_text);
        }
        let columns = Columns::new(ui.max_rect().x_range().shrink(space::L + space::XS));
        let problems = runner.totals.failed + runner.totals.skipped;
        self.only_problems &= problems > 0;
        self.head(ui, &columns, problems);

        let is_problem = |item: &&BatchItem| matches!(item.status(), Status::Failed(_) | Status::Skipped);
        let chosen: Option<Vec<&BatchItem>> =
            self.only_problems.then(|| batch.items.iter().filter(is_problem).collect());
        let count = chosen.as_ref().map_or(batch.items.len(), Vec::len);
        let page = ui.available_height() - ROW_HEIGHT;
        let mut visible = Vec::new();
        let area = ScrollArea::vertical().id_salt(self.only_problems).auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| {
            scroll_by_pages(ui, page);
            for index in rows {
                let item = chosen.as_ref().map_or(&batch.items[index], |chosen| chosen[index]);
                // The outputs of one picture share the thumbnail of the first that is in view.
                if let Some(size) = item
                    .size
                    .filter(|_| visible.last().is_none_or(|(_, last): &(_, Subject)| last.path != item.input))
                {
                    let edit = Edit::Given(item.recipe.whole.clone());
                    visible.push((
                        size.area() / 100_000_000,
                        Subject { path: item.input.clone(), edit, revision: 0 },
                    ));
                }
                let thumbnail = self.thumbnails.get(&item.input).and_then(|made| made.as_ref().ok());
                file_row::show(ui, &columns, item, thumbnail, has_started);
            }
        });
        // The rows go from the top down, but a giant does not hold up its neighbours.
        visible.sort_by_key(|(order, _)| *order);
        self.thumbnails.want(&Vec::from_iter(visible.into_iter().map(|(_, subject)| subject)));
    }

    fn head(&mut self, ui: &mut Ui, columns: &Columns, problems: usize) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEAD_HEIGHT));
        let mut titles = vec![(columns.file, "File"), (columns.size, "Size"), (columns.new_name, "Becomes")];
        if problems == 0 {
            titles.push((columns.status, "Status"));
        }
        for (column, title) in titles {
            cell(ui, column, rect.center().y, title, font::small(), palette(ui).weak);
        }
        if problems > 0 {
            let place = Rect::from_x_y_ranges(columns.status.expand(6.0), rect.y_range());
            let ui = &mut ui
                .new_child(UiBuilder::new().max_rect(place).layout(Layout::left_to_right(Align::Center)));
            let text = match problems {
                _ if self.only_problems => "Show all".into(),
                1 => "Show 1 problem".into(),
                _ => format!("Show {} problems", grouped(problems)),
            };
            self.only_problems ^= ui.add(Button::new(&text).link()).clicked();
        }
        rule(ui, columns, rect.bottom());
    }
}

fn replacement_notice(batch: &Batch, count: usize) -> String {
    // Overwriting also takes files that no batch wrote.
    let what = if batch.options.on_conflict == Conflict::Overwrite { "file" } else { "earlier output" };
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {what}{plural} in {} will be replaced.", grouped(count), file_name(&batch.options.folder))
}

fn scroll_by_pages(ui: &Ui, page_height: f32) {
    let pages =
        ui.input(|input| input.num_presses(Key::PageUp) as f32 - input.num_presses(Key::PageDown) as f32);
    if pages != 0.0 {
        ui.scroll_with_delta(vec2(0.0, pages * page_height));
    }
}

/// A remark on the whole batch, above the list.
fn banner(ui: &mut Ui, text: String, colour: Color32) {
    let margin = Margin { bottom: 0, ..Margin::symmetric(space::L as i8, space::M as i8) };
    Frame::new().inner_margin(margin).show(ui, |ui| note(ui, text, colour));
}

/// What stands in place of a list.
fn placeholder(ui: &mut Ui, runner: &BatchRunner) {
    let palette = palette(ui);
    let is_shallow = |batch: &Batch| !batch.options.recursive && batch.options.include.is_empty();
    let (symbol, text, colour) = match (&runner.problem, &runner.batch) {
        (Some(error), _) => (icons::ERROR, wording::file_and_cause(error), palette.bad),
        _ if runner.is_planning() => (icons::PICTURES, "Looking at the files…".into(), palette.weak),
        _ if runner.is_running() => {
            (icons::PICTURES, "Pictures will be listed as they arrive.".into(), palette.weak)
        }
        (_, Some(batch)) if is_shallow(batch) => (
            icons::PICTURES,
            "No pictures here. If they are in subfolders, include those.".into(),
            palette.weak,
        ),
        (_, Some(_)) => (icons::PICTURES, "No pictures were found.".into(), palette.weak),
        (_, None) => {
            (icons::FOLDER, "Drop a folder or some pictures here, or choose a folder.".into(), palette.weak)
        }
    };
    let place = ui.max_rect().shrink(2.0 * space::XL).with_min_y(ui.max_rect().center().y - 48.0);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(place).layout(Layout::top_down(Align::Center)));
    icon(ui, symbol, 36.0, colour);
    ui.add_space(space::M);
    ui.add(egui::Label::new(egui::RichText::new(text).color(colour)).wrap());
}
