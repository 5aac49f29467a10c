//! The dialogs of the Help menu.

use egui::{Context, RichText, Ui};

use crate::ui::command::{Command, keymap};
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Dialog, dialog, logo, right_aligned, row, weak};

#[derive(Clone, Copy)]
pub(crate) enum HelpPage {
    Shortcuts,
    About,
}

#[derive(Default)]
pub(crate) struct HelpDialog {
    page: Option<HelpPage>,
}

impl HelpDialog {
    pub fn is_open(&self) -> bool {
        self.page.is_some()
    }

    pub fn open(&mut self, page: HelpPage) {
        self.page = Some(page);
    }

    pub fn close(&mut self) {
        self.page = None;
    }

    pub fn show(&mut self, ctx: &Context) {
        let answer = match self.page {
            None => return,
            Some(HelpPage::Shortcuts) => {
                Dialog::new("Keyboard shortcuts", 680.0).show(ctx, |ui| dialog::body(ui, shortcuts))
            }
            Some(HelpPage::About) => Dialog::new("About", 420.0).show(ctx, |ui| dialog::body(ui, about)),
        };
        if answer.dismissed || answer.entered {
            self.close();
        }
    }
}

fn shortcuts(ui: &mut Ui) {
    let mut commands: Vec<Command> = keymap().into_iter().map(|(command, _)| command).collect();
    commands.dedup();
    commands.retain(|command| !matches!(command, Command::Stars(_)));
    let keys = commands.iter().map(|command| (command.label().trim_end_matches('…'), command.keys(ui)));
    let gestures = [
        ("Stars", "0 to 5"),
        ("Zoom about the pointer", "Wheel"),
        ("Fit or 100%", "Double-click"),
        ("Reset a slider", "Double-click"),
        ("Pan in any tool", "Space"),
        ("Erase, or subtract", "Alt"),
        ("Remove a spot or shape", "Delete"),
        ("Start", "Enter"),
        ("Close, or put the tool down", "Esc"),
    ];
    let lines: Vec<_> = keys.chain(gestures.map(|(name, keys)| (name, keys.to_owned()))).collect();
    ui.spacing_mut().item_spacing = egui::vec2(2.0 * space::XL, 0.0);
    ui.columns(2, |columns| {
        for (ui, half) in columns.iter_mut().zip(lines.chunks(lines.len().div_ceil(2))) {
            for (name, keys) in half {
                row(ui, 28.0, |ui| {
                    ui.label(*name);
                    right_aligned(ui, |ui| key_cap(ui, keys));
                });
            }
        }
    });
}

fn key_cap(ui: &mut Ui, keys: &str) {
    let behind = ui.painter().add(egui::Shape::Noop);
    let text = ui.label(RichText::new(keys).small()).rect;
    let cap = egui::Shape::rect_filled(text.expand2(egui::vec2(7.0, 3.0)), 4, palette(ui).raised);
    ui.painter().set(behind, cap);
}

fn about(ui: &mut Ui) {
    ui.vertical_centered(|ui| {
        ui.add_space(space::M);
        logo::show(ui, 48.0);
        ui.add_space(space::XS);
        ui.label(RichText::new(concat!("Tilewright ", env!("CARGO_PKG_VERSION"))).font(font::heading()));
        ui.label("An editor for pictures too big for other editors.");
        ui.label(weak(
            "Free under the MIT or Apache 2.0 licence.\nSet in Inter (OFL), with Phosphor icons (MIT).",
        ));
        ui.add_space(space::M);
    });
}
