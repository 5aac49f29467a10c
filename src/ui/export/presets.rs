//! Named ways to export: those built in, and the user's own, which have a file each.

use std::path::Path;

use egui::Ui;

use crate::base::error::{InFile, Result};
use crate::storage::folders::Folders;
use crate::storage::own_file::{read_text, write_whole};
use crate::ui::kit::theme::{CONTROL_HEIGHT, space};
use crate::ui::kit::{
    Button, Tasks, caption, file_name, icon_button, icons, right_aligned, row, select, text_field,
};
use crate::ui::messages::notices::Notices;
use crate::ui::storage::export_style::ExportStyle;
use crate::ui::storage::worker::Storage;

const BUILT_IN: [(&str, &str); 5] = [
    ("Master", include_str!("../../../assets/export-presets/master.toml")),
    ("Full-size JPEG", include_str!("../../../assets/export-presets/full-size.toml")),
    ("Web", include_str!("../../../assets/export-presets/web.toml")),
    ("Print, 30 cm", include_str!("../../../assets/export-presets/print.toml")),
    ("Thumbnail", include_str!("../../../assets/export-presets/thumbnail.toml")),
];

#[derive(Clone, PartialEq)]
pub(crate) struct ExportPreset {
    pub name: String,
    pub style: ExportStyle,
}

pub(crate) struct ExportPresets {
    /// Those built in come first.
    pub all: Vec<ExportPreset>,
    listings: Tasks<Vec<Result<ExportPreset>>>,
    /// The name that is being typed for a new one.
    naming: Option<String>,
    /// A preset to write, or with no style to remove.
    changes: Vec<(String, Option<ExportStyle>)>,
}

impl ExportPresets {
    pub fn load(storage: &Storage) -> Self {
        let preset = |(name, text): (&str, &str)| ExportPreset {
            name: name.into(),
            style: ExportStyle::parse(text).expect("it is tested"),
        };
        let mut listings = Tasks::default();
        listings.push(storage.run(|folders| Ok(read_all(folders))));
        Self { all: BUILT_IN.map(preset).into(), listings, naming: None, changes: Vec::new() }
    }

    pub fn poll(&mut self, storage: &Storage, notices: &mut Notices) {
        for (name, style) in self.changes.drain(..) {
            self.listings.push(storage.run(move |folders| {
                let file = folders.export_preset_file(&name);
                match style {
                    Some(style) => write_whole(&file, &style.to_toml()?)?,
                    None => std::fs::rename(&file, file.with_extension("removed")).in_file(&file)?,
                }
                Ok(read_all(folders))
            }));
        }
        for listing in self.listings.finished() {
            if let Some(listing) = notices.check("save", listing) {
                self.all.truncate(BUILT_IN.len());
                self.all.extend(listing.into_iter().filter_map(|preset| notices.check("read", preset)));
            }
        }
    }

    /// While a name is typed, Enter and Esc are not the dialog's.
    pub fn is_naming(&self) -> bool {
        self.naming.is_some()
    }

    /// Shows the list and its buttons. Returns whether `style` has been replaced by a preset's.
    pub fn show(&mut self, ui: &mut Ui, style: &mut ExportStyle) -> bool {
        caption(ui, "Preset");
        if self.naming.is_some() {
            self.ask_for_name(ui, style);
            return false;
        }
        let current = self.all.iter().rposition(|preset| preset.style == *style);
        let (mut chosen, is_plain) = (current, *style == ExportStyle::default());
        let mut options = vec![(None, "As the original")];
        options.extend(self.all.iter().enumerate().map(|(index, preset)| (Some(index), &*preset.name)));
        if current.is_none() && !is_plain {
            chosen = Some(usize::MAX);
            options.push((chosen, "Custom"));
        }
        let (mut has_changed, mut is_saved, mut is_removed) = (false, false, false);
        row(ui, CONTROL_HEIGHT + space::XS, |ui| {
            let room = egui::vec2(ui.available_width() - CONTROL_HEIGHT - space::XS, ui.available_height());
            has_changed = ui.allocate_ui(room, |ui| select(ui, "Preset", &mut chosen, &options)).inner;
            right_aligned(ui, |ui| {
                if current.is_some_and(|index| index >= BUILT_IN.len()) {
                    is_removed = ui.add(icon_button(icons::TRASH, "Remove this preset")).clicked();
                } else {
                    is_saved = ui
                        .add_enabled(!is_plain, icon_button(icons::ADD, "Save these settings as a preset"))
                        .clicked();
                }
            });
        });
        self.naming = is_saved.then(String::new);
        self.changes.extend(current.filter(|_| is_removed).map(|index| (self.all[index].name.clone(), None)));
        has_changed &= chosen != Some(usize::MAX);
        if has_changed {
            *style = chosen.map(|index| self.all[index].style.clone()).unwrap_or_default();
        }
        has_changed
    }

    fn ask_for_name(&mut self, ui: &mut Ui, style: &ExportStyle) {
        let Some(mut name) = self.naming.take() else { return };
        let is_taken =
            self.all[BUILT_IN.len()..].iter().any(|preset| preset.name.eq_ignore_ascii_case(name.trim()));
        let (mut is_saved, mut is_over) = (false, false);
        row(ui, CONTROL_HEIGHT + space::XS, |ui| {
            right_aligned(ui, |ui| {
                ui.spacing_mut().item_spacing.x = space::S;
                is_saved = ui.add(Button::new(if is_taken { "Replace it" } else { "Save" })).clicked();
                let field = text_field(ui, "Preset name", &mut name, "A name");
                let [entered, escaped] =
                    [egui::Key::Enter, egui::Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
                (is_saved, is_over) = (is_saved || entered, escaped);
                if name.is_empty() && !field.has_focus() {
                    field.request_focus();
                }
            });
        });
        if is_saved && !name.trim().is_empty() {
            self.changes.push((name, Some(style.clone())));
            ui.request_repaint();
        } else if !is_over && !is_saved {
            self.naming = Some(name);
        }
    }
}

fn read_all(folders: &Folders) -> Vec<Result<ExportPreset>> {
    let read = |file: &Path| {
        let style = read_text(file).and_then(|text| ExportStyle::parse(&text)).in_file(file)?;
        Ok(ExportPreset { name: file_name(&file.with_extension("")), style })
    };
    folders.export_presets().iter().map(|file| read(file)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_preset_has_a_format_and_a_subfolder_of_its_own() {
        let mut names = std::collections::HashSet::new();
        for (name, text) in BUILT_IN {
            let style = ExportStyle::parse(text).unwrap();
            assert!(
                style.delivery(None).is_ok() && style.chosen_format().is_some() && names.insert(style.names),
                "{name}"
            );
        }
    }
}
