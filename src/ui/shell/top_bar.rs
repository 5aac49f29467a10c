//! The menus, the picture's name, and the main buttons.

use egui::{Popup, Rect, Role, Sense, Ui, WidgetInfo, pos2};

use crate::base::text::printable;
use crate::ui::canvas::tools::toolbox::picture_tools;
use crate::ui::command::{Availability, Command};
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Button, elided, file_name, icons, logo, menu, right_aligned, row};
use crate::ui::request::{AppRequest, PathPurpose, Requests};
use crate::ui::storage::settings::{Settings, ThemeChoice};

const MENU_WIDTH: f32 = 248.0;
/// In a narrower window, some buttons show only their icons.
const ROOMY: f32 = 1180.0;

pub(crate) struct TopBar<'a> {
    pub editor: Option<&'a Editor>,

    /// Such as "4 of 36".
    pub place: Option<String>,
    pub settings: &'a mut Settings,
    /// The name of the profile that pictures are shown through.
    pub monitor: Option<&'a str>,
    pub available: Availability,
    pub requests: &'a mut Requests,
}

impl TopBar<'_> {
    pub fn show(&mut self, ui: &mut Ui) {
        let whole = ui.max_rect();
        row(ui, whole.height(), |ui| {
            ui.add_space(14.0);
            logo::show(ui, 18.0);
            ui.spacing_mut().item_spacing.x = 0.0;
            self.menus(ui);
            let left = ui.cursor().left();
            let right = right_aligned(ui, |ui| {
                ui.add_space(space::M);
                ui.spacing_mut().item_spacing.x = space::S;
                self.buttons(ui, whole.width() < ROOMY);
                ui.cursor().right()
            });
            if let Some(editor) = self.editor {
                let room = whole.with_min_x(left + space::L).with_max_x(right - space::S);
                title(ui, editor, self.place.clone(), room, whole.center().x);
            }
        });
    }

    fn menus(&mut self, ui: &mut Ui) {
        let buttons = ["File", "Edit", "View", "Help"].map(|name| ui.add(Button::new(name).quiet()));
        let menus = [Self::file_menu, Self::edit_menu, Self::view_menu, Self::help_menu];
        let is_browsing =
            buttons.iter().any(|button| Popup::is_id_open(ui, Popup::default_response_id(button)));
        for (button, contents) in buttons.iter().zip(menus) {
            if is_browsing && button.hovered() && ui.input(|input| input.pointer.delta().x != 0.0) {
                Popup::open_id(ui, Popup::default_response_id(button));
            }
            menu::show(Popup::menu(button), MENU_WIDTH, |ui| contents(self, ui));
        }
    }

    /// Shows groups of commands, with a line between one group and the next.
    fn items(&mut self, ui: &mut Ui, groups: &[&[Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                menu::separator(ui);
            }
            for &command in *group {
                let keys = command.keys(ui);
                let item = menu::Item::new(command.label()).detail(&keys);
                if ui.add_enabled(self.available.allows(command), item).clicked() {
                    self.requests.command(command);
                    ui.close();
                }
            }
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        use Command::*;
        self.items(ui, &[&[Open, Previous, Next], &[Export, ExportAll, Batch], &[LoadRecipe, SaveRecipe]]);
        menu::separator(ui);
        let open = self.editor.map(Editor::path);
        let others: Vec<_> = self
            .settings
            .recent
            .iter()
            .filter(|path| Some(path.as_path()) != open)
            .take(5)
            .cloned()
            .collect();
        if !others.is_empty() {
            menu::heading(ui, "Recent");
            for path in others {
                if ui.add(menu::Item::new(&file_name(&path))).clicked() {
                    self.requests.push(AppRequest::OpenPaths(vec![path]));
                    ui.close();
                }
            }
            menu::separator(ui);
        }
        let beside =
            ui.add(menu::Item::new("Keep edits beside pictures").checked(self.settings.keeps_edits_beside));
        if beside.on_hover_text("As NAME.EXT.tilewright.toml, from each picture's next edit").clicked() {
            self.settings.keeps_edits_beside ^= true;
            ui.close();
        }
        self.items(ui, &[&[ChooseScratch], &[ClosePicture, Quit]]);
    }

    fn edit_menu(&mut self, ui: &mut Ui) {
        use Command::*;
        let tools = Vec::from_iter(picture_tools().map(Command::Tool));
        self.items(
            ui,
            &[
                &[Undo, Redo],
                &[AddStep, Invert],
                &tools,
                &[CopySteps, PasteSteps, SavePreset, RemoveSteps],
                &[SelectAll],
            ],
        );
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        use Command::*;
        self.items(
            ui,
            &[
                &[Fit, ActualSize, ZoomIn, ZoomOut, NextScreenful],
                &[Compare, ShowMask, ShowDust, ShowClipping, ShowGamut, ShowFilmstrip, ShowEngine],
            ],
        );
        menu::separator(ui);
        menu::heading(ui, "Theme");
        let themes = [
            (ThemeChoice::Dark, "Dark"),
            (ThemeChoice::Light, "Light"),
            (ThemeChoice::System, "As the system"),
        ];
        for (theme, name) in themes {
            if ui.add(menu::Item::new(name).checked(self.settings.theme == theme)).clicked() {
                self.settings.theme = theme;
                ui.close();
            }
        }
        menu::separator(ui);
        self.monitor_items(ui);
    }

    fn monitor_items(&mut self, ui: &mut Ui) {
        menu::heading(ui, "Monitor colour");
        let chosen = self.settings.monitor.clone();
        let detail = |is_chosen: bool| self.monitor.filter(|_| is_chosen).unwrap_or_default();
        let choices = [
            (None, "The system's profile"),
            (Some("srgb"), "sRGB"),
            (Some("display-p3"), "Display P3"),
            (Some("adobe-rgb"), "Adobe RGB"),
        ];
        for (setting, name) in choices {
            let is_chosen = chosen.as_deref() == setting;
            let item = menu::Item::new(name).detail(detail(is_chosen && setting.is_none()));
            if ui.add(item.checked(is_chosen)).clicked() {
                self.settings.monitor = setting.map(String::from);
                ui.close();
            }
        }
        let is_file = choices.iter().all(|&(setting, _)| chosen.as_deref() != setting);
        if ui.add(menu::Item::new("From a file…").detail(detail(is_file)).checked(is_file)).clicked() {
            self.requests.push(AppRequest::ChoosePath(PathPurpose::MonitorProfile));
            ui.close();
        }
    }

    fn help_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[&[Command::ShowShortcuts, Command::OpenSample], &[Command::ShowAbout]]);
    }

    /// Adds the buttons from right to left.
    fn buttons(&mut self, ui: &mut Ui, is_tight: bool) {
        let Some(editor) = self.editor else {
            self.button(ui, Command::Batch, Button::new("Batch…"));
            return ui.add_space(space::S);
        };
        let with_icon = |name, icon| Button::new(name).icon(icon).icon_only(is_tight).min_size(32.0, 28.0);
        self.button(ui, Command::Export, Button::new("Export…").primary());
        self.button(ui, Command::Batch, Button::new("Batch…"));
        ui.add_space(space::S);
        self.button(
            ui,
            Command::Compare,
            with_icon("Compare", icons::COMPARE).selected(editor.split.is_some()),
        );
        ui.add_space(space::S);
        self.button(ui, Command::Redo, with_icon("Redo", icons::REDO).icon_only(true));
        ui.add_space(-space::XS);
        self.button(ui, Command::Undo, with_icon("Undo", icons::UNDO).icon_only(true));
    }

    fn button(&mut self, ui: &mut Ui, command: Command, button: Button) {
        if ui.add_enabled(self.available.allows(command), button).clicked() {
            self.requests.command(command);
        }
    }
}

/// Shows the picture's name and what fits of the facts, as near to `middle` as `room` allows.
fn title(ui: &Ui, editor: &Editor, place: Option<String>, room: Rect, middle: f32) {
    let picture = &editor.document.picture;
    let palette = palette(ui);
    let name = elided(ui, &file_name(editor.path()), font::strong(), palette.text, room.width());
    let mut facts =
        vec![picture.orientation.apply(picture.shape.size).to_string(), picture.shape.layout.to_string()];
    facts.splice(..0, place);
    facts.extend(editor.document.colour.stated_profile().map(|profile| profile.description()));
    let spare = room.width() - name.size().x - space::M;
    let lay_out =
        |count| ui.painter().layout_no_wrap(facts[..count].join("  ·  "), font::small(), palette.weak);
    let detail = (1..=facts.len()).rev().map(lay_out).find(|galley| galley.size().x <= spare);

    let width = name.size().x + detail.as_ref().map_or(0.0, |detail| space::M + detail.size().x);
    let left = (middle - width / 2.0).min(room.right() - width).max(room.left());
    let response =
        ui.interact(room.with_min_x(left).with_max_x(left + width), ui.auto_id_with("title"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, facts.join(", ")));
    response.on_hover_text(printable(&editor.path().to_string_lossy()));
    if let Some(detail) = detail {
        let place = pos2(left + width - detail.size().x, room.center().y - detail.size().y / 2.0);
        ui.painter().galley(place, detail, palette.weak);
    }
    ui.painter().galley(pos2(left, room.center().y - name.size().y / 2.0), name, palette.text);
}
