//! The dialog's list of files. Only the rows in view are drawn.

use std::path::{Path, PathBuf};

use egui::{
    Align, Color32, Context, FontId, Frame, Key, Layout, Margin, Rangef, Rect, Role, ScrollArea, Sense, Ui,
    UiBuilder, WidgetInfo, pos2, vec2,
};

use super::runner::BatchRunner;
use super::thumbnails::Thumbnails;
use crate::base::text::{duration, grouped, printable};
use crate::batch::{Batch, BatchItem, Status};
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Button, elided, icon, icons, note, progress_bar};
use crate::ui::messages::wording;

const ROW_HEIGHT: f32 = 52.0;
const HEAD_HEIGHT: f32 = 40.0;
const THUMBNAIL: egui::Vec2 = vec2(54.0, 36.0);

pub(super) struct FileList {
    thumbnails: Thumbnails,
    only_problems: bool,
}

/// Where the parts of a row lie.
struct Columns {
    thumbnail: Rangef,
    file: Rangef,
    size: Rangef,
    new_name: Rangef,
    status: Rangef,
}

impl Columns {
    fn new(across: Rangef) -> Self {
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

impl FileList {
    pub fn new(ctx: &Context) -> Self {
        Self { thumbnails: Thumbnails::new(ctx), only_problems: false }
    }

    pub fn reset(&mut self, scratch: PathBuf) {
        self.thumbnails.reset(scratch);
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
            banner(ui, wording::sentence(&warning.text), palette(ui).accent_text);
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
        ScrollArea::vertical().id_salt(self.only_problems).auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            count,
            |ui, rows| {
                let pages = ui.input(|input| {
                    input.num_presses(Key::PageUp) as f32 - input.num_presses(Key::PageDown) as f32
                });
                if pages != 0.0 {
                    ui.scroll_with_delta(vec2(0.0, pages * page));
                }
                for item in
                    rows.map(|index| chosen.as_ref().map_or(&batch.items[index], |chosen| chosen[index]))
                {
                    visible.extend(item.size.map(|size| (item.input.as_path(), size)));
                    self.row(ui, &columns, item, runner.is_running() || runner.has_run);
                }
            },
        );
        self.thumbnails.want(&visible);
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

    fn row(&self, ui: &mut Ui, columns: &Columns, item: &BatchItem, has_started: bool) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let palette = palette(ui);
        let state = item.state();
        let middle = rect.center().y;
        self.thumbnail(
            ui,
            &item.input,
            Rect::from_center_size(pos2(columns.thumbnail.center(), middle), THUMBNAIL),
        );
        let (status, colour) = match &state.status {
            Status::Planned => ((if has_started { "Waiting" } else { "Ready" }).into(), palette.weak),
            Status::Running(_) => ("Working".into(), palette.accent),
            Status::Done { seconds } if *seconds < 10.0 => {
                (format!("Done in {:.1} s", seconds.max(0.1)), palette.good)
            }
            Status::Done { seconds } => (format!("Done in {}", duration(*seconds)), palette.good),
            Status::Unchanged => ("Already done".into(), palette.weak),
            Status::Skipped => ("Skipped".into(), palette.accent_text),
            Status::Failed(_) if item.is_conflict() => ("Name taken".into(), palette.bad),
            Status::Failed(_) => ((if has_started { "Failed" } else { "Will fail" }).into(), palette.bad),
        };
        let (remark, remark_colour) = match &state.status {
            Status::Failed(error) => (wording::cause_about(&item.input, error), palette.bad),
            _ => {
                let texts: Vec<&str> = state.warnings.iter().map(|warning| &*warning.text).collect();
                (wording::sentence(&texts.join("; ")), palette.accent_text)
            }
        };

        let [name, becomes] = [&item.label, &item.name].map(|path| printable(&path.to_string_lossy()));
        let line = if remark.is_empty() { middle } else { middle - 9.0 };
        name_cell(ui, columns.file, line, &name);
        if let Some(size) = item.size {
            cell(ui, columns.size, line, &size.to_string(), font::body(), palette.weak);
            name_cell(ui, columns.new_name, line, &becomes);
        }
        cell(
            ui,
            Rangef::new(columns.file.min, columns.new_name.max),
            middle + 9.0,
            &remark,
            font::small(),
            remark_colour,
        );
        if let Status::Running(control) = &state.status {
            let place = Rect::from_x_y_ranges(columns.status, middle - 3.0..=middle + 3.0);
            progress_bar(
                &mut ui.new_child(UiBuilder::new().max_rect(place)),
                &name,
                control.progress(),
                place.width(),
            );
        } else {
            ui.painter().circle_filled(pos2(columns.status.min + 4.0, middle), 4.0, colour);
            cell(
                ui,
                Rangef::new(columns.status.min + space::L, columns.status.max + space::M),
                middle,
                &status,
                font::body(),
                colour,
            );
        }
        rule(ui, columns, rect.bottom());

        let told = format!("{name} → {becomes}: {status}\n{remark}");
        response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, told.trim_end()));
        response.on_hover_text_at_pointer(told.trim_end());
    }

    fn thumbnail(&self, ui: &Ui, path: &Path, frame: Rect) {
        let Some(texture) = self.thumbnails.get(path) else {
            ui.painter().rect_filled(frame, 2, palette(ui).raised);
            return;
        };
        let size = texture.resolution_vec2() * (frame.size() / texture.resolution_vec2()).min_elem();
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        ui.painter().image(texture.id(), Rect::from_center_size(frame.center(), size), whole, Color32::WHITE);
    }
}

/// A remark on the whole batch, above the list.
fn banner(ui: &mut Ui, text: String, colour: Color32) {
    let margin = Margin { bottom: 0, ..Margin::symmetric(space::L as i8, space::M as i8) };
    Frame::new().inner_margin(margin).show(ui, |ui| note(ui, text, colour));
}

fn cell(ui: &Ui, column: Rangef, middle: f32, text: &str, font: FontId, colour: Color32) {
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

fn rule(ui: &Ui, columns: &Columns, y: f32) {
    ui.painter().hline(
        columns.thumbnail.min..=columns.status.max,
        y - 0.5,
        (1.0, palette(ui).line.gamma_multiply(0.6)),
    );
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
