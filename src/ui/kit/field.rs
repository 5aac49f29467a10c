//! What is filled in: text fields, paths and drop-down lists.

use std::path::{Path, PathBuf};

use egui::text::CCursorRange;
use egui::{
    Align2, Context, Id, Margin, Popup, Response, Role, ScrollArea, Sense, StrokeKind, TextEdit, Ui,
    WidgetInfo, vec2,
};

use super::button::{Button, focus_ring};
use super::label::{elided, right_aligned, row};
use super::theme::{CONTROL_RADIUS, font, palette, space};
use super::{icons, menu};

const FIELD_HEIGHT: f32 = 30.0;
const PADDING: f32 = 10.0;

/// One line of text across the available width. `name` is for screen readers.
pub(crate) fn text_field(ui: &mut Ui, name: &str, text: &mut String, placeholder: &str) -> Response {
    let edit = TextEdit::singleline(text)
        .id_salt(name)
        .hint_text(placeholder.to_owned())
        .margin(Margin::symmetric(PADDING as i8, 0))
        .align(Align2::LEFT_CENTER);
    ui.add_sized(vec2(ui.available_width(), FIELD_HEIGHT), edit).accessible_name(name)
}

/// A text field for a value. It returns new text once the keyboard leaves it.
pub(crate) fn entry_field(ui: &mut Ui, name: &str, current: String, placeholder: &str) -> Option<String> {
    let id = ui.make_persistent_id((name, "draft"));
    let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| current.clone());
    if text_field(ui, name, &mut text, placeholder).has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    (text != current).then_some(text)
}

/// Selects all the text of the field `id`, so that typing replaces it.
pub(crate) fn select_all(ctx: &Context, id: Id, text: &str) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::select_all_str(text)));
    state.store(ctx, id);
}

/// A path that can be typed, and a Choose button. Returns the responses of both, in that order.
pub(crate) fn path_field(ui: &mut Ui, name: &str, text: &mut String) -> (Response, Response) {
    const BUTTON_WIDTH: f32 = 74.0;
    row(ui, FIELD_HEIGHT, |ui| {
        let size = vec2(ui.available_width() - BUTTON_WIDTH - space::S, FIELD_HEIGHT);
        let field = ui.allocate_ui(size, |ui| text_field(ui, name, text, "")).inner;
        // Until it is typed in, the field would show only the start of a long path.
        let inside = field.rect.shrink2(vec2(PADDING, 3.0));
        let end = super::label::end_that_fits(ui, text, font::body(), inside.width());
        if !field.has_focus() && end != *text {
            ui.painter().rect_filled(inside.expand2(vec2(3.0, 0.0)), 0, ui.visuals().text_edit_bg_color());
            ui.painter().text(inside.left_center(), Align2::LEFT_CENTER, end, font::body(), palette(ui).text);
        }
        let choose = Button::new("Choose").min_size(BUTTON_WIDTH, FIELD_HEIGHT);
        (field, right_aligned(ui, |ui| ui.add(choose)))
    })
}

/// The path that was typed. It may start at `base` or with `~/`, and be in quotes, as Windows copies it.
pub(crate) fn typed_path(base: &Path, typed: &str) -> PathBuf {
    let typed = typed.trim();
    let typed = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(typed);
    let from_home = typed.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator));
    from_home.zip(dirs::home_dir()).map_or_else(|| base.join(typed), |(rest, home)| home.join(rest))
}

/// A drop-down list across the available width. Returns whether `value` changed.
pub(crate) fn select<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
) -> bool {
    let palette = palette(ui);
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |(_, text)| text.as_ref());
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), FIELD_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(shown.to_owned()),
        ..WidgetInfo::labeled(Role::ComboBox, ui.is_enabled(), name)
    });
    let outline = if response.hovered() { palette.track } else { palette.line };
    let galley = elided(ui, shown, font::body(), palette.text, rect.width() - PADDING - 28.0);
    let painter = ui.painter();
    painter.rect(rect, CONTROL_RADIUS, palette.sunken, (1.0, outline), StrokeKind::Inside);
    painter.galley(rect.left_center() + vec2(PADDING, -galley.size().y / 2.0), galley, palette.text);
    let end = rect.right_center() - vec2(PADDING, 0.0);
    painter.text(end, Align2::RIGHT_CENTER, icons::CARET_DOWN, font::icon(13.0), palette.weak);
    focus_ring(ui, &response, rect, CONTROL_RADIUS);

    let before = value.clone();
    let width = rect.width() - ui.spacing().menu_margin.sum().x - 2.0;
    menu::show(Popup::menu(&response), width, |ui| {
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for (option, text) in options {
                if ui.add(menu::Item::new(text.as_ref()).checked(*option == before)).clicked() {
                    *value = option.clone();
                    ui.close();
                }
            }
        });
    });
    before != *value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_path_may_be_quoted_or_start_at_home() {
        let paths = [" \"a b.tif\" ", "~a.tif", "~/a.tif"].map(|typed| typed_path(Path::new("roll"), typed));
        assert_eq!(
            paths,
            ["roll/a b.tif".into(), "roll/~a.tif".into(), dirs::home_dir().unwrap().join("a.tif")]
        );
    }
}
