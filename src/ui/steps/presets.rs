//! Presets: recipes that are built in or kept in the user's data folder, their menu, and the dialog that names a new one.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use egui::{Context, ScrollArea, Ui, vec2};

use crate::base::error::InFile;
use crate::recipe::Recipe;
use crate::storage::folders::Folders;
use crate::storage::own_file::write_whole;
use crate::ui::command::{Availability, Command};
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{CONTROL_HEIGHT, palette, space};
use crate::ui::kit::{
    Button, Dialog, Task, caption, dialog, file_name, icon_button, icons, menu, note, row, text_field,
};
use crate::ui::messages::notices::Notices;
use crate::ui::request::{AppRequest, Preset, Requests};
use crate::ui::storage::worker::Storage;

/// Each name, with its recipe.
pub(crate) const BUILT_IN: [(&str, &str); 8] = [
    ("Colour negative", include_str!("../../../assets/presets/colour-negative.toml")),
    ("Black and white negative", include_str!("../../../assets/presets/black-and-white-negative.toml")),
    ("Scanned page", include_str!("../../../assets/presets/scanned-page.toml")),
    ("Landscape", include_str!("../../../assets/presets/landscape.toml")),
    ("Soft portrait", include_str!("../../../assets/presets/soft-portrait.toml")),
    ("Warm film", include_str!("../../../assets/presets/warm-film.toml")),
    ("Classic black and white", include_str!("../../../assets/presets/classic-black-and-white.toml")),
    ("Low light", include_str!("../../../assets/presets/low-light.toml")),
];

/// A change to the folder of presets, which ends by listing it again.
struct Update {
    /// What a failure is reported as.
    action: &'static str,
    task: Task<Vec<PathBuf>>,
}

pub(crate) struct Presets {
    folders: Folders,
    files: Vec<PathBuf>,
    updates: VecDeque<Update>,
    /// The name that is being typed, while the dialog is open.
    naming: Option<String>,
}

impl Presets {
    pub fn load(storage: &Storage) -> Self {
        let listing = Update { action: "read", task: storage.run(|folders| Ok(folders.presets())) };
        Self { folders: storage.folders.clone(), files: Vec::new(), updates: [listing].into(), naming: None }
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The name may be in any letter case, since most disks on Windows and macOS make no difference.
    pub fn named(&self, name: &str) -> Option<&PathBuf> {
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let wanted = folded(&self.folders.preset_file(name));
        self.files.iter().find(|preset| folded(preset) == wanted)
    }

    fn save(&mut self, storage: &Storage, name: &str, recipe: &Recipe) {
        let text = recipe.to_toml();
        let file = self.named(name).cloned().unwrap_or_else(|| self.folders.preset_file(name));
        let task = storage.run(move |folders| {
            write_whole(&file, &text)?;
            Ok(folders.presets())
        });
        self.updates.push_back(Update { action: "save", task });
    }

    /// The file is only renamed, so that a slip of the hand loses nothing.
    pub fn remove(&mut self, storage: &Storage, file: PathBuf) {
        let task = storage.run(move |folders| {
            std::fs::rename(&file, file.with_extension("removed")).in_file(&file)?;
            Ok(folders.presets())
        });
        self.updates.push_back(Update { action: "remove", task });
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        while let Some(update) = self.updates.front()
            && let Some(listed) = update.task.poll()
        {
            if let Some(files) = notices.check(update.action, listed) {
                self.files = files;
            }
            self.updates.pop_front();
        }
    }

    pub(super) fn show_menu(&self, ui: &mut Ui, available: Availability, requests: &mut Requests) {
        ScrollArea::vertical().max_height(380.0).show(ui, |ui| {
            for file in &self.files {
                row(ui, CONTROL_HEIGHT, |ui| menu_row(ui, file, requests));
            }
            menu::heading(ui, "Built in");
            for (name, recipe) in BUILT_IN {
                if ui.add(menu::Item::new(name)).clicked() {
                    requests.push(AppRequest::ApplyPreset(Preset::BuiltIn { name, recipe }));
                    ui.close();
                }
            }
        });
        menu::separator(ui);
        for command in [Command::SavePreset, Command::LoadRecipe, Command::SaveRecipe] {
            if ui.add_enabled(available.allows(command), menu::Item::new(command.label())).clicked() {
                requests.command(command);
                ui.close();
            }
        }
    }

    pub fn is_dialog_open(&self) -> bool {
        self.naming.is_some()
    }

    pub fn open_dialog(&mut self) {
        self.naming = Some(String::new());
    }

    pub fn close_dialog(&mut self) {
        self.naming = None;
    }

    /// Asks for a name, and saves the editor's steps under it. Without a picture the dialog closes.
    pub fn show_dialog(&mut self, ctx: &Context, editor: Option<&Editor>, storage: &Storage) {
        let (Some(mut name), Some(editor)) = (self.naming.take(), editor) else { return };
        let mut saved = false;
        let mut cancelled = false;
        let answer = Dialog::new("Save as preset", 420.0).show(ctx, |ui| {
            let exists = self.named(&name).is_some();
            dialog::body(ui, |ui| name_field(ui, &mut name, exists));
            dialog::foot(ui, |ui| {
                let save = Button::new(if exists { "Replace" } else { "Save" }).primary().large();
                saved = ui.add_enabled(!name.trim().is_empty(), save).clicked();
                cancelled = ui.add(Button::new("Cancel").large()).clicked();
            });
        });
        if (saved || answer.entered) && !name.trim().is_empty() {
            self.save(storage, &name, &editor.recipe_to_share());
        } else if !cancelled && !answer.dismissed {
            self.naming = Some(name);
        }
    }
}

fn menu_row(ui: &mut Ui, file: &Path, requests: &mut Requests) {
    let name = file_name(&file.with_extension(""));
    ui.spacing_mut().item_spacing.x = 0.0;
    let size = vec2(ui.available_width() - space::XL, CONTROL_HEIGHT);
    if ui.add_sized(size, menu::Item::new(&name)).clicked() {
        requests.push(AppRequest::ApplyPreset(Preset::File(file.to_owned())));
        ui.close();
    }
    if ui.add(icon_button(icons::CLOSE, &format!("Remove {name}")).icon_size(12.0)).clicked() {
        requests.push(AppRequest::RemovePreset(file.to_owned()));
    }
}

fn name_field(ui: &mut Ui, name: &mut String, exists: bool) {
    caption(ui, "Name");
    let field = text_field(ui, "Preset name", name, "Portra 400 roll");
    if ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
        field.request_focus();
    }
    if exists {
        note(ui, "A preset has this name already.", palette(ui).accent_text);
    } else {
        note(ui, "It will be under Presets for every picture.", palette(ui).weak);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_preset_is_a_recipe_with_steps() {
        for (name, text) in BUILT_IN {
            let recipe = crate::recipe::Recipe::parse_saved(text, std::path::Path::new("")).unwrap();
            assert!(!recipe.steps.is_empty(), "{name}");
        }
    }
}
