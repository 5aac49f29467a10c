//! The menus, the picture's name, and the main buttons.

use egui::{Popup, Rect, Role, Sense, Ui, WidgetInfo, pos2};

use crate::ui::app::state::Session;
use crate::ui::command::Command;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Button, elided, file_name, icons, logo, menu, right_aligned, row};
use crate::ui::storage::settings::ThemeChoice;

const MENU_WIDTH: f32 = 248.0;
/// In a narrower window, some buttons show only their icons.
const ROOMY: f32 = 1180.0;

type Contents = fn(&mut Ui, &mut Session);
const MENUS: [(&str, Contents); 4] = [("File", file), ("Edit", edit), ("View", view), ("Help", help)];

pub(crate) fn show(ui: &mut Ui, session: &mut Session) {
    let whole = ui.max_rect();
    row(ui, whole.height(), |ui| {
        ui.add_space(14.0);
        logo::show(ui, 18.0);
        ui.spacing_mut().item_spacing.x = 0.0;
        menus(ui, session);
        let left = ui.cursor().left();
        let right = right_aligned(ui, |ui| {
            ui.add_space(space::M);
            ui.spacing_mut().item_spacing.x = space::S;
            buttons(ui, session, whole.width() < ROOMY);
            ui.cursor().right()
        });
        if let Some(editor) = &session.editor {
            title(
                ui,
                editor,
                whole.with_min_x(left + space::L).with_max_x(right - space::S),
                whole.center().x,
            );
        }
    });
}

fn menus(ui: &mut Ui, session: &mut Session) {
    let buttons = MENUS.map(|(name, _)| ui.add(Button::new(name).quiet()));
    let is_browsing = buttons.iter().any(|button| Popup::is_id_open(ui, Popup::default_response_id(button)));
    for (button, (_, contents)) in buttons.iter().zip(MENUS) {
        if is_browsing && button.hovered() && ui.input(|input| input.pointer.delta().x != 0.0) {
            Popup::open_id(ui, Popup::default_response_id(button));
        }
        menu::show(Popup::menu(button), MENU_WIDTH, |ui| contents(ui, session));
    }
}

/// Groups of commands, with a line between one group and the next.
fn commands(ui: &mut Ui, session: &mut Session, groups: &[&[Command]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            menu::separator(ui);
        }
        for &command in *group {
            let keys = command.keys(ui);
            if ui.add_enabled(session.can(command), menu::Item::new(command.label()).detail(&keys)).clicked()
            {
                session.run(command);
                ui.close();
            }
        }
    }
}

fn file(ui: &mut Ui, session: &mut Session) {
    use Command::*;
    commands(ui, session, &[&[Open, Previous, Next], &[Export, Batch], &[LoadRecipe, SaveRecipe], &[]]);
    let open = session.editor.as_ref().map(Editor::path);
    let recent: Vec<_> =
        session.settings.recent.iter().filter(|path| Some(path.as_path()) != open).cloned().collect();
    if !recent.is_empty() {
        menu::heading(ui, "Recent");
        for path in recent.into_iter().take(5) {
            if ui.add(menu::Item::new(&file_name(&path))).clicked() {
                session.open_paths(vec![path]);
                ui.close();
            }
        }
        menu::separator(ui);
    }
    commands(ui, session, &[&[ChooseScratch], &[ClosePicture, Quit]]);
}

fn edit(ui: &mut Ui, session: &mut Session) {
    use Command::*;
    let groups: [&[Command]; 3] =
        [&[Undo, Redo], &[AddStep, Invert, Crop], &[CopySteps, PasteSteps, SavePreset, RemoveSteps]];
    commands(ui, session, &groups);
}

fn view(ui: &mut Ui, session: &mut Session) {
    use Command::*;
    commands(ui, session, &[&[Fit, ActualSize, ZoomIn, ZoomOut], &[Compare, ShowEngine], &[]]);
    menu::heading(ui, "Theme");
    for (theme, name) in
        [(ThemeChoice::Dark, "Dark"), (ThemeChoice::Light, "Light"), (ThemeChoice::System, "As the system")]
    {
        if ui.add(menu::Item::new(name).checked(session.settings.theme == theme)).clicked() {
            session.settings.theme = theme;
            ui.close();
        }
    }
}

fn help(ui: &mut Ui, session: &mut Session) {
    commands(ui, session, &[&[Command::ShowShortcuts, Command::OpenSample], &[Command::ShowAbout]]);
}

/// From the right.
fn buttons(ui: &mut Ui, session: &mut Session, is_tight: bool) {
    let is_comparing = session.editor.as_ref().is_some_and(|editor| editor.split.is_some());
    let is_cropping = session.editor.as_ref().is_some_and(|editor| editor.crop_tool().is_some());
    let tool = |name, icon| Button::new(name).icon(icon).icon_only(is_tight).min_size(32.0, 28.0);
    let buttons = [
        (Command::Export, Button::new("Export…").primary(), 0.0),
        (Command::Batch, Button::new("Batch…"), space::S),
        (Command::Compare, tool("Compare", icons::COMPARE).selected(is_comparing), 0.0),
        (Command::Crop, tool("Crop", icons::CROP).selected(is_cropping), space::S),
        (Command::Redo, tool("Redo", icons::REDO).icon_only(true), -space::XS),
        (Command::Undo, tool("Undo", icons::UNDO).icon_only(true), 0.0),
    ];
    for (command, button, gap) in buttons {
        if session.editor.is_none() && command != Command::Batch {
            continue;
        }
        if ui.add_enabled(session.can(command), button).clicked() {
            session.run(command);
        }
        ui.add_space(gap);
    }
}

/// The name and what fits of the facts, as near to `middle` as `room` allows.
fn title(ui: &Ui, editor: &Editor, room: Rect, middle: f32) {
    let (picture, palette) = (&editor.document.picture, palette(ui));
    let name = elided(ui, &file_name(editor.path()), font::strong(), palette.text, room.width());
    let mut facts =
        vec![picture.orientation.apply(picture.shape.size).to_string(), picture.shape.layout.to_string()];
    facts.extend(editor.document.profile.as_ref().map(|profile| profile.description()));
    let spare = room.width() - name.size().x - space::M;
    let lay_out =
        |count| ui.painter().layout_no_wrap(facts[..count].join("  ·  "), font::small(), palette.weak);
    let detail = (1..=facts.len()).rev().map(lay_out).find(|galley| galley.size().x <= spare);

    let width = name.size().x + detail.as_ref().map_or(0.0, |detail| space::M + detail.size().x);
    let left = (middle - width / 2.0).min(room.right() - width).max(room.left());
    let response =
        ui.interact(room.with_min_x(left).with_max_x(left + width), ui.auto_id_with("title"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, facts.join(", ")));
    response.on_hover_text(crate::base::text::printable(&editor.path().to_string_lossy()));
    if let Some(detail) = detail {
        let place = pos2(left + width - detail.size().x, room.center().y - detail.size().y / 2.0);
        ui.painter().galley(place, detail, palette.weak);
    }
    ui.painter().galley(pos2(left, room.center().y - name.size().y / 2.0), name, palette.text);
}
