//! The searchable menu of steps.

use std::ops::Range;

use egui::{Align2, Area, Frame, Id, Key, Modifiers, Order, Response, ScrollArea, Ui, Vec2, vec2};

use super::search::find_filters;
use crate::filters::{Filter, Group};
use crate::ui::command::Command;
use crate::ui::kit::theme::{self, palette, space};
use crate::ui::kit::{menu, note, text_field};
use crate::ui::request::{AppRequest, Requests};

/// The first group of each column.
const COLUMNS: [Group; 4] = [Group::Tone, Group::Colour, Group::Detail, Group::Geometry];
const WIDTH: f32 = 740.0;

#[derive(Default)]
pub(crate) struct AddMenu {
    is_open: bool,
    typed: String,
    /// The index of the highlighted filter among those found.
    selected: usize,
}

impl AddMenu {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn open(&mut self) {
        *self = Self { is_open: true, ..Self::default() };
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    /// The menu hangs from `button`, which also opens and closes it.
    pub(super) fn show(&mut self, ui: &Ui, button: &Response, requests: &mut Requests) {
        if !self.is_open {
            if button.clicked() {
                requests.command(Command::AddStep);
            }
            return;
        }
        let keys = MenuKeys::take(ui);
        let height = (ui.content_rect().bottom() - button.rect.bottom() - 140.0).min(400.0);
        let area = Area::new(Id::unique("add step")).order(Order::Foreground).pivot(Align2::RIGHT_TOP);
        let area =
            area.accessible_name("Steps to add").fixed_pos(button.rect.right_bottom() + vec2(0.0, space::XS));
        let frame = theme::floating(ui).stroke((1.0, palette(ui).track));
        let shown = area.show(ui, |ui| frame.show(ui, |ui| self.contents(ui, &keys, height)).inner);
        if shown.inner.is_some() || keys.escape || shown.response.clicked_elsewhere() {
            self.close();
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        if let Some(filter) = shown.inner {
            requests.push(AppRequest::AddStep(filter));
        }
    }

    /// Returns the filter that the user has chosen.
    fn contents(&mut self, ui: &mut Ui, keys: &MenuKeys, height: f32) -> Option<&'static Filter> {
        ui.set_width(WIDTH);
        let field = text_field(ui, "Search steps", &mut self.typed, "Type a step's name");
        if !field.has_focus() {
            field.request_focus();
        }
        let found = find_filters(&self.typed);
        let moved = if field.changed() { 0 } else { (self.selected + keys.down).saturating_sub(keys.up) };
        self.selected = moved.min(found.len().saturating_sub(1));
        let reveal = keys.down + keys.up > 0 || field.changed();
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        let clicked = area.show(ui, |ui| self.list(ui, &found, reveal)).inner;
        let selected = found.get(self.selected).copied();
        ui.spacing_mut().item_spacing.y = 0.0;
        Frame::new().inner_margin(vec2(10.0, space::XS)).show(ui, |ui| {
            note(ui, selected.map_or("No step has that name", |filter| filter.summary), palette(ui).weak);
        });
        clicked.or(selected.filter(|_| keys.enter))
    }

    /// With nothing typed, all the steps are in view at once, in columns of whole groups.
    fn list(&mut self, ui: &mut Ui, found: &[&'static Filter], reveal: bool) -> Option<&'static Filter> {
        if !self.typed.is_empty() {
            return self.column(ui, found, 0..found.len(), reveal);
        }
        let starts = COLUMNS.map(|first| found.partition_point(|filter| filter.group < first));
        ui.spacing_mut().item_spacing.x = space::XS;
        ui.columns(COLUMNS.len(), |columns| {
            let mut clicked = None;
            for (index, ui) in columns.iter_mut().enumerate() {
                let end = starts.get(index + 1).copied().unwrap_or(found.len());
                clicked = self.column(ui, found, starts[index]..end, reveal).or(clicked);
            }
            clicked
        })
    }

    fn column(
        &mut self,
        ui: &mut Ui,
        found: &[&'static Filter],
        part: Range<usize>,
        reveal: bool,
    ) -> Option<&'static Filter> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        for (index, &filter) in found.iter().enumerate().take(part.end).skip(part.start) {
            if self.typed.is_empty() && (index == 0 || found[index - 1].group != filter.group) {
                ui.add_space(if index == part.start { 0.0 } else { space::M });
                menu::heading(ui, &format!("{:?}", filter.group));
            }
            let keys = Command::adding(filter).map(|command| command.keys(ui)).unwrap_or_default();
            let item =
                ui.add(menu::Item::new(filter.label).detail(&keys).highlighted(index == self.selected));
            if item.hovered() && ui.input(|input| input.pointer.delta() != Vec2::ZERO) {
                self.selected = index;
            }
            if reveal && index == self.selected {
                ui.scroll_to_rect(item.rect.expand(space::XL), None);
            }
            if item.clicked() {
                clicked = Some(filter);
            }
        }
        clicked
    }
}

/// The presses that the menu takes before its search field can.
struct MenuKeys {
    down: usize,
    up: usize,
    enter: bool,
    escape: bool,
}

impl MenuKeys {
    fn take(ui: &Ui) -> Self {
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        Self {
            down: presses(Key::ArrowDown),
            up: presses(Key::ArrowUp),
            enter: presses(Key::Enter) > 0,
            escape: presses(Key::Escape) > 0,
        }
    }
}
