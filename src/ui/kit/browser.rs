//! A small file browser, for desktops that have no file dialog.

use std::path::{Path, PathBuf};
use std::task::Poll;

use egui::{Context, Frame, ScrollArea, Ui, vec2};

use super::button::{Button, icon_button};
use super::dialog::{self, Dialog};
use super::field::{select_all, text_field, typed_path};
use super::file_query::{Entry, FileMode, FileQuery, Visit, examine, list};
use super::label::{file_name, note, row};
use super::task::Task;
use super::theme::{CARD_RADIUS, CONTROL_HEIGHT, palette, space};
use super::{icons, menu};
use crate::base::error::{Error, Kind};
use crate::base::text::{self, printable};

pub(super) struct Browser {
    query: FileQuery,
    folder: PathBuf,
    entries: Vec<Entry>,
    /// A name in the folder, or a whole path.
    typed: String,
    wants_keyboard: bool,
    visit: Option<Task<Visit>>,
    problem: Option<String>,
    /// The existing file that the user has been warned about.
    replacing: Option<PathBuf>,
}

impl Browser {
    pub fn new(ctx: &Context, query: FileQuery) -> Self {
        let asked = query.clone();
        let start = move || {
            let places = [asked.folder.clone(), std::env::current_dir().ok(), dirs::home_dir()];
            let listed = places.iter().flatten().find_map(|folder| list(folder, &asked).ok());
            listed.ok_or_else(|| Error::new(Kind::Io, "no folder could be listed; type a whole path"))
        };
        Self {
            typed: if let FileMode::Save(name) = &query.mode { name.clone() } else { String::new() },
            query,
            folder: PathBuf::new(),
            entries: Vec::new(),
            wants_keyboard: true,
            visit: Some(Task::spawn(ctx, start)),
            problem: None,
            replacing: None,
        }
    }

    pub fn show(&mut self, ctx: &Context) -> Poll<Vec<PathBuf>> {
        match Task::finished(&mut self.visit) {
            Some(Ok(Visit::Choice(path))) => return Poll::Ready(vec![path]),
            Some(Ok(Visit::Taken(path))) if self.replacing.as_ref() == Some(&path) => {
                return Poll::Ready(vec![path]);
            }
            Some(Ok(Visit::Taken(path))) => {
                self.problem = Some(format!("{} exists. Replace it?", file_name(&path)));
                self.replacing = Some(path);
            }
            Some(Ok(Visit::Folder(folder, entries))) => self.enter(folder, entries),
            Some(Err(error)) => {
                self.problem = Some(error.to_string());
                self.wants_keyboard = true;
            }
            None => {}
        }
        let mut accepted = false;
        let mut cancelled = false;
        let answer = Dialog::new(self.query.title, 640.0).show(ctx, |ui| {
            dialog::body(ui, |ui| {
                self.location(ui);
                self.listing(ui);
                self.name_field(ui);
            });
            dialog::foot(ui, |ui| {
                accepted = ui.add(Button::new(self.verb()).primary().large()).clicked();
                cancelled = ui.add(Button::new("Cancel").large()).clicked();
                if let Some(problem) = &self.problem {
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        note(ui, problem, palette(ui).bad)
                    });
                }
            });
        });
        if accepted || answer.entered {
            if self.typed.is_empty() && self.query.mode == FileMode::Folder {
                return Poll::Ready(vec![self.folder.clone()]);
            }
            self.go_to(ctx, typed_path(&self.folder, &self.typed));
        }
        if cancelled || answer.dismissed { Poll::Ready(Vec::new()) } else { Poll::Pending }
    }

    fn verb(&self) -> &'static str {
        match self.query.mode {
            FileMode::Open | FileMode::OpenSeveral => "Open",
            FileMode::Folder if self.typed.is_empty() => "Use this folder",
            FileMode::Folder => "Go",
            FileMode::Save(_) if self.replacing.is_some() => "Replace",
            FileMode::Save(_) => "Save",
        }
    }

    fn enter(&mut self, folder: PathBuf, entries: Vec<Entry>) {
        match &self.query.mode {
            FileMode::Save(name) if typed_path(&self.folder, &self.typed) == folder => {
                self.typed = name.clone()
            }
            FileMode::Save(_) => {}
            // What was typed while the first folder was being listed stays, unless it led here.
            _ if self.folder.as_os_str().is_empty() && typed_path(&self.folder, &self.typed) != folder => {}
            _ => self.typed.clear(),
        }
        self.wants_keyboard |= !self.folder.as_os_str().is_empty();
        self.folder = folder;
        self.entries = entries;
        self.clear_problem();
    }

    fn clear_problem(&mut self) {
        self.problem = None;
        self.replacing = None;
    }

    fn go_to(&mut self, ctx: &Context, path: PathBuf) {
        let query = self.query.clone();
        self.visit = Some(Task::spawn(ctx, move || examine(path, &query)));
    }

    fn location(&mut self, ui: &mut Ui) {
        row(ui, CONTROL_HEIGHT, |ui| {
            let parent = self.folder.parent().map(Path::to_owned);
            for (icon, name, place) in [(icons::UP, "Up", parent), (icons::HOME, "Home", dirs::home_dir())] {
                if ui.add_enabled(place.is_some(), icon_button(icon, name)).clicked() {
                    self.go_to(ui, place.unwrap_or_default());
                }
            }
            ui.add(egui::Label::new(printable(&self.folder.to_string_lossy())).truncate());
        });
    }

    fn listing(&mut self, ui: &mut Ui) {
        let height = (dialog::max_body_height(ui) - 130.0).min(320.0);
        let mut opened = None;
        let mut picked = None;
        let well = Frame::new().fill(palette(ui).sunken).corner_radius(CARD_RADIUS).inner_margin(space::XS);
        well.show(ui, |ui| {
            ui.set_min_size(vec2(ui.available_width(), height));
            ui.spacing_mut().item_spacing.y = 0.0;
            if self.entries.is_empty() && self.visit.is_none() {
                menu::heading(ui, "Nothing to choose in this folder");
                return;
            }
            let area = ScrollArea::vertical().id_salt(&self.folder).max_height(height).auto_shrink(false);
            area.show_rows(ui, CONTROL_HEIGHT, self.entries.len(), |ui, rows| {
                for entry in &self.entries[rows] {
                    let size = entry.bytes.map_or_else(String::new, |bytes| text::bytes(bytes as usize));
                    let icon = if entry.bytes.is_some() { icons::FILE } else { icons::FOLDER };
                    let is_picked = entry.name == self.typed;
                    let item = menu::Item::new(&entry.name).icon(icon).detail(&size).highlighted(is_picked);
                    if !ui.add(item).clicked() {
                        continue;
                    }
                    if entry.bytes.is_none() || is_picked {
                        opened = Some(entry.path.clone());
                    } else {
                        picked = Some(entry.name.clone());
                    }
                }
            });
        });
        if let Some(name) = picked {
            self.typed = name;
            self.clear_problem();
        }
        if let Some(path) = opened {
            self.go_to(ui, path);
        }
    }

    fn name_field(&mut self, ui: &mut Ui) {
        let field = text_field(ui, "Name or path", &mut self.typed, "Type a name or a whole path");
        if field.changed() {
            self.clear_problem();
        }
        if self.wants_keyboard && !ui.is_sizing_pass() {
            self.wants_keyboard = false;
            field.request_focus();
            select_all(ui, field.id, &self.typed);
        }
    }
}
