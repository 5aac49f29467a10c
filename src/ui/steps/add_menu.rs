//! The searchable menu of steps.

use egui::{Align2, Area, Frame, Id, Key, Modifiers, Order, Response, ScrollArea, Ui, vec2};

use super::search::search;
use crate::filters::{Filter, invert};
use crate::ui::app::state::{Modal, Session};
use crate::ui::command::Command;
use crate::ui::kit::theme::{self, palette, space};
use crate::ui::kit::{menu, note, text_field};

const WIDTH: f32 = 330.0;

/// Hangs from `button`, which also opens and closes it.
pub(crate) fn show(ui: &Ui, session: &mut Session, button: &Response) {
    let Some(Modal::AddStep { typed, selected }) = &mut session.modal else {
        if button.clicked() {
            session.run(Command::AddStep);
        }
        return;
    };
    let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    let (down, up) = (presses(Key::ArrowDown), presses(Key::ArrowUp));
    let (entered, escaped) = (presses(Key::Enter) > 0, presses(Key::Escape) > 0);
    let area = Area::new(Id::unique("add step")).order(Order::Foreground).pivot(Align2::RIGHT_TOP);
    let area =
        area.accessible_name("Steps to add").fixed_pos(button.rect.right_bottom() + vec2(0.0, space::XS));
    let shown = area.show(ui, |ui| {
        let contents = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            let field = text_field(ui, "Search steps", typed, "Type a step's name");
            if !field.has_focus() {
                field.request_focus();
            }
            let found = search(typed);
            let moved = if field.changed() { 0 } else { (*selected + down).saturating_sub(up) };
            *selected = moved.min(found.len().saturating_sub(1));
            let height = (ui.content_rect().bottom() - button.rect.bottom() - 140.0).min(420.0);
            let reveal = down + up > 0 || field.changed();
            let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            let clicked = area.show(ui, |ui| list(ui, &found, typed.is_empty(), selected, reveal)).inner;
            ui.spacing_mut().item_spacing.y = 0.0;
            Frame::new().inner_margin(vec2(10.0, space::XS)).show(ui, |ui| {
                let summary = found.get(*selected).map_or("No step has that name", |filter| filter.summary);
                note(ui, summary, palette(ui).weak);
            });
            clicked.or(found.get(*selected).copied().filter(|_| entered))
        };
        theme::floating(ui).stroke((1.0, palette(ui).track)).show(ui, contents).inner
    });
    if shown.inner.is_some() || escaped || shown.response.clicked_elsewhere() {
        session.modal = None;
        ui.memory_mut(|memory| memory.stop_text_input());
    }
    shown.inner.into_iter().for_each(|filter| session.add(filter));
}

fn list(
    ui: &mut Ui,
    found: &[&'static Filter],
    with_groups: bool,
    selected: &mut usize,
    reveal: bool,
) -> Option<&'static Filter> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut clicked = None;
    for (index, filter) in found.iter().enumerate() {
        if with_groups && (index == 0 || found[index - 1].group != filter.group) {
            menu::heading(ui, &format!("{:?}", filter.group));
        }
        let keys = if filter.name == invert::FILTER.name { Command::Invert.keys(ui) } else { String::new() };
        let item = ui.add(menu::Item::new(filter.label).detail(&keys).highlighted(index == *selected));
        if item.hovered() && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO) {
            *selected = index;
        }
        if reveal && index == *selected {
            ui.scroll_to_rect(item.rect.expand(space::XL), None);
        }
        clicked = clicked.or(item.clicked().then_some(*filter));
    }
    clicked
}
