//! The panel beside the picture: the histogram, the presets and the stack of steps.

use egui::{
    CursorIcon, EventFilter, Frame, Key, Margin, Popup, Rect, Response, ScrollArea, Ui, UiBuilder, vec2,
};

use super::{add_menu, card, histogram};
use crate::filters;
use crate::ui::app::state::Session;
use crate::ui::canvas::tools::crop::panel;
use crate::ui::command::Command;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{CARD_RADIUS, CONTROL_HEIGHT, palette, space};
use crate::ui::kit::{Button, file_name, icon_button, icons, menu, right_aligned, row, strong, weak};

const CARD_GAP: f32 = 6.0;
pub(crate) fn show(ui: &mut Ui, session: &mut Session) {
    let Some(editor) = &mut session.editor else { return };
    let padding = Margin { left: 12, right: 12, top: 12, bottom: 0 };
    let is_cropping = editor.crop_tool().is_some();
    Frame::new().inner_margin(padding).show(ui, |ui| {
        let Some(editor) = &mut session.editor else { return };
        let height = if ui.available_height() < 600.0 { 72.0 } else { 96.0 };
        histogram::show(ui, editor.frame.as_ref().map(|frame| &*frame.tones), height);
        ui.add_space(space::XS);
        if is_cropping { panel::show(ui, editor) } else { heading(ui, session) }
    });
    if !is_cropping {
        ui.add_space(space::XS);
        let margin = Margin { top: 0, bottom: 12, ..padding };
        ScrollArea::vertical().auto_shrink(false).content_margin(margin).show(ui, |ui| stack(ui, session));
    }
}

fn heading(ui: &mut Ui, session: &mut Session) {
    row(ui, CONTROL_HEIGHT, |ui| {
        ui.add_space(2.0);
        ui.label(strong("Steps"));
        right_aligned(ui, |ui| {
            let add = ui.add(Button::new("Add step").icon(icons::ADD).icon_size(13.0));
            add_menu::show(ui, session, &add.on_hover_text(Command::AddStep.keys(ui)));
            let presets_button = ui.add(Button::new("Presets"));
            menu::show(Popup::menu(&presets_button), 236.0, |ui| presets(ui, session));
        });
    });
}

fn presets(ui: &mut Ui, session: &mut Session) {
    if session.presets.is_empty() {
        menu::heading(ui, "No presets yet");
    }
    ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
        for file in session.presets.clone() {
            let name = file_name(&file.with_extension(""));
            row(ui, CONTROL_HEIGHT, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let size = vec2(ui.available_width() - space::XL, CONTROL_HEIGHT);
                if ui.add_sized(size, menu::Item::new(&name)).clicked() {
                    session.apply_file(file.clone());
                    ui.close();
                }
                if ui.add(icon_button(icons::CLOSE, &format!("Remove {name}")).icon_size(12.0)).clicked() {
                    session.remove_preset(file);
                }
            });
        }
    });
    menu::separator(ui);
    for command in [Command::SavePreset, Command::LoadRecipe, Command::SaveRecipe] {
        if ui.add_enabled(session.can(command), menu::Item::new(command.label())).clicked() {
            session.run(command);
            ui.close();
        }
    }
}

fn stack(ui: &mut Ui, session: &mut Session) {
    let cards = session.editor.as_ref().map(|editor| editor.cards().to_vec()).unwrap_or_default();
    if cards.is_empty() {
        return starters(ui, session);
    }
    ui.spacing_mut().item_spacing.y = CARD_GAP;
    let mut shown = Vec::new();
    for (index, card) in cards.iter().enumerate() {
        // A card's controls keep their identity, and so the keyboard, wherever it moves.
        let scope = UiBuilder::new().scope_id(egui::Id::unique(("card", card.id)));
        shown.extend(ui.scope_builder(scope, |ui| card::show(ui, session, card, index)).inner);
        if session.editor.as_ref().is_none_or(|editor| editor.cards().len() != cards.len()) {
            return ui.request_discard("a step was removed");
        }
    }
    let Some(editor) = &mut session.editor else { return };
    if let Some(index) = editor.reveal.take().and_then(|card| editor.index_of(card)) {
        ui.scroll_to_rect(shown[index].0.expand(space::M), None);
    }
    reorder(ui, editor, &shown);
}

/// Moves a card that is dragged, or whose grip has the keyboard.
fn reorder(ui: &Ui, editor: &mut Editor, shown: &[(Rect, Response)]) {
    for (from, (rect, grip)) in shown.iter().enumerate() {
        if let Some(pointer) = grip.interact_pointer_pos().filter(|_| grip.dragged() || grip.drag_stopped()) {
            let gap = shown.iter().filter(|(other, _)| other.center().y < pointer.y).count();
            let to = gap - usize::from(gap > from);
            ui.set_cursor_icon(CursorIcon::Grabbing);
            ui.painter().rect_filled(*rect, CARD_RADIUS, palette(ui).panel.gamma_multiply(0.55));
            if to != from {
                let y = if to < from {
                    shown[to].0.top() - CARD_GAP / 2.0
                } else {
                    shown[to].0.bottom() + CARD_GAP / 2.0
                };
                let painter =
                    ui.painter().clone().with_layer_id(egui::LayerId::new(egui::Order::Middle, grip.id));
                painter.hline(rect.x_range(), y.max(ui.clip_rect().top() + 1.0), (2.0, palette(ui).accent));
            }
            if grip.drag_stopped() {
                editor.move_card(from, to);
            } else if !ui.clip_rect().shrink(space::L).y_range().contains(pointer.y) {
                ui.scroll_with_delta(vec2(0.0, space::M * (ui.clip_rect().center().y - pointer.y).signum()));
            }
        } else if grip.has_focus() {
            let filter = EventFilter { vertical_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(grip.id, filter));
            let presses = |key| ui.input(|input| input.num_presses(key));
            let to = (from + presses(Key::ArrowDown)).saturating_sub(presses(Key::ArrowUp));
            if to != from {
                editor.move_card(from, to);
            }
        }
    }
}

fn starters(ui: &mut Ui, session: &mut Session) {
    ui.add_space(space::XS);
    ui.label(weak("Steps never change the original, and are saved as you go. Start with one of these:"));
    ui.add_space(space::XS);
    ui.spacing_mut().item_spacing = vec2(CARD_GAP, CARD_GAP);
    ui.horizontal_wrapped(|ui| {
        let mut suggested: Vec<_> =
            filters::FILTERS.iter().filter(|filter| filter.presentation.suggested.is_some()).collect();
        suggested.sort_by_key(|filter| filter.presentation.suggested);
        for filter in suggested {
            let button =
                ui.add(Button::new(filter.label).outlined()).accessible_name(format!("Add {}", filter.label));
            if button.on_hover_text(filter.summary).clicked() {
                session.add(filter);
            }
        }
    });
}
