//! The layout of the panel: the histogram, then the stack of steps or the panel of the tool in hand.

use egui::{Frame, Margin, Popup, ScrollArea, Ui};

use super::add_menu::AddMenu;
use super::presets::Presets;
use super::{histogram, stack};
use crate::ui::canvas::tools::toolbox::Toolbox;
use crate::ui::command::{Availability, Command};
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{CONTROL_HEIGHT, space};
use crate::ui::kit::{Button, icons, menu, right_aligned, row, strong};
use crate::ui::request::Requests;

pub(crate) struct StepsPanel<'a> {
    pub editor: &'a mut Editor,
    pub tools: &'a mut Toolbox,
    pub add_menu: &'a mut AddMenu,
    pub presets: &'a Presets,
    pub available: Availability,
    pub requests: &'a mut Requests,
}

impl StepsPanel<'_> {
    pub fn show(&mut self, ui: &mut Ui) {
        let padding = Margin { left: 12, right: 12, top: 12, bottom: 0 };
        let shows_tool = self.tools.has_panel();
        Frame::new().inner_margin(padding).show(ui, |ui| {
            let height = if ui.available_height() < 600.0 { 72.0 } else { 96.0 };
            let counts = self.editor.frame.as_ref().map(|frame| &*frame.histogram);
            histogram::show(ui, counts, height, &mut self.editor.overlays.clipping);
            ui.add_space(space::XS);
            if shows_tool {
                self.tools.show_panel(ui, self.editor);
            } else {
                row(ui, CONTROL_HEIGHT, |ui| self.heading(ui));
            }
        });
        if !shows_tool {
            ui.add_space(space::XS);
            let area = ScrollArea::vertical().auto_shrink(false).content_margin(Margin {
                top: 0,
                bottom: 12,
                ..padding
            });
            area.show(ui, |ui| stack::show(ui, self.editor, self.tools, self.requests));
        }
    }

    fn heading(&mut self, ui: &mut Ui) {
        ui.add_space(2.0);
        ui.label(strong("Steps"));
        right_aligned(ui, |ui| {
            let add = ui.add(Button::new("Add step").icon(icons::ADD).icon_size(13.0));
            self.add_menu.show(ui, &add.on_hover_text(Command::AddStep.keys(ui)), self.requests);
            let presets = ui.add(Button::new("Presets"));
            menu::show(Popup::menu(&presets), 236.0, |ui| {
                self.presets.show_menu(ui, self.available, self.requests)
            });
        });
    }
}
