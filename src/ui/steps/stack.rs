//! The stack of cards and the reordering of it, or a few suggestions while it is empty.

use egui::{CursorIcon, EventFilter, Id, Key, Ui, UiBuilder, vec2};

use super::card::{CardView, ShownCard};
use super::input;
use crate::filters;
use crate::ui::canvas::tools::toolbox::Toolbox;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{CARD_RADIUS, palette, space};
use crate::ui::kit::{Button, weak};
use crate::ui::request::{AppRequest, Requests};

const CARD_GAP: f32 = 6.0;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, tools: &Toolbox, requests: &mut Requests) {
    ui.spacing_mut().item_spacing.y = CARD_GAP;
    input::show(ui, editor, requests);
    let cards = editor.cards().to_vec();
    if cards.is_empty() {
        return suggestions(ui, requests);
    }
    let mut shown = Vec::new();
    for (index, card) in cards.iter().enumerate() {
        // A card's controls keep their identity, and so the keyboard, wherever it moves.
        let scope = UiBuilder::new().scope_id(Id::unique(("card", card.id)));
        let mut view = CardView { card, index, editor, tools, requests };
        shown.push(ui.scope_builder(scope, |ui| view.show(ui)).inner);
    }
    if let Some(index) = editor.reveal.take().and_then(|card| editor.index_of(card)) {
        ui.scroll_to_rect(shown[index].rect.expand(space::M), None);
    }
    reorder(ui, editor, &shown);
}

/// Moves a card that is dragged, or whose grip has the keyboard.
fn reorder(ui: &Ui, editor: &mut Editor, shown: &[ShownCard]) {
    for (from, ShownCard { rect, grip }) in shown.iter().enumerate() {
        if let Some(pointer) = grip.interact_pointer_pos().filter(|_| grip.dragged() || grip.drag_stopped()) {
            let gap = shown.iter().filter(|other| other.rect.center().y < pointer.y).count();
            let to = gap - usize::from(gap > from);
            ui.set_cursor_icon(CursorIcon::Grabbing);
            ui.painter().rect_filled(*rect, CARD_RADIUS, palette(ui).panel.gamma_multiply(0.55));
            if to != from {
                let y = if to < from {
                    shown[to].rect.top() - CARD_GAP / 2.0
                } else {
                    shown[to].rect.bottom() + CARD_GAP / 2.0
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

fn suggestions(ui: &mut Ui, requests: &mut Requests) {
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
                requests.push(AppRequest::AddStep(filter));
            }
        }
    });
}
