//! The frame of a dialog inside the window: title, body and foot, with Enter and Esc.

use egui::{
    Align2, Context, Frame, Id, Key, Label, Margin, Modal, Modifiers, Popup, Rect, RichText, ScrollArea, Ui,
    vec2,
};

use super::button::{Button, icon_button};
use super::icons;
use super::label::{right_aligned, row};
use super::theme::{font, palette, space};

pub(crate) const HEAD_HEIGHT: f32 = 56.0;
pub(crate) const FOOT_HEIGHT: f32 = 64.0;
const SIDE_MARGIN: Margin = Margin::symmetric(space::XL as i8, 0);

#[must_use]
pub(crate) struct Dialog<'a> {
    title: &'a str,
    width: f32,
}

/// What the user asked of the dialog as a whole.
pub(crate) struct DialogAnswer {
    /// Esc, or the close button.
    pub dismissed: bool,
    /// Enter, where no control took it.
    pub entered: bool,
}

/// A dialog is centred as it opens. Then its top stays, so that a row that comes or goes does not move
/// the control that is under the pointer.
#[derive(Clone, Copy)]
struct Place {
    top: f32,
    /// For how many frames it has been centred, and in which it was last shown.
    frames: u32,
    last_frame: u64,
    window: Rect,
}

impl Place {
    /// egui takes these to learn the size.
    const SETTLING_FRAMES: u32 = 4;

    fn of(ctx: &Context, id: Id) -> Self {
        let fresh =
            Self { top: 0.0, frames: 0, last_frame: ctx.cumulative_frame_nr(), window: ctx.content_rect() };
        let kept = ctx.data(|data| data.get_temp::<Self>(id));
        let kept = kept.filter(|kept| kept.last_frame + 1 >= fresh.last_frame && kept.window == fresh.window);
        kept.map_or(fresh, |kept| Self { last_frame: fresh.last_frame, ..kept })
    }
}

impl<'a> Dialog<'a> {
    /// `width` shrinks to fit the window.
    pub fn new(title: &'a str, width: f32) -> Self {
        Self { title, width }
    }

    /// `contents` fills all below the title, edge to edge: usually [`body`], then [`foot`].
    pub fn show(self, ctx: &Context, contents: impl FnOnce(&mut Ui)) -> DialogAnswer {
        let id = Id::unique(("dialog", self.title));
        // The frame in which a dialog appears may still hold the key that opened it.
        let was_on_top = ctx.memory(|memory| memory.top_modal_layer().is_some_and(|layer| layer.id == id));
        let has_keys = was_on_top && !Popup::is_any_open(ctx);
        let frame = Frame::window(&ctx.global_style()).inner_margin(0);
        let mut place = Place::of(ctx, id);
        let mut area = Modal::default_area(id).accessible_name(self.title);
        if place.frames >= Place::SETTLING_FRAMES {
            area = area.anchor(Align2::CENTER_TOP, vec2(0.0, place.top));
        }
        let modal = Modal::new(id).area(area);
        let closed = modal.frame(frame).backdrop_color(palette(ctx).veil).show(ctx, |ui| {
            ui.set_width(self.width.min(ctx.content_rect().width() - 2.0 * space::L));
            ui.spacing_mut().item_spacing.y = 0.0;
            let closed = strip(ui, HEAD_HEIGHT, |ui| {
                ui.label(RichText::new(self.title).font(font::heading()));
                right_aligned(ui, |ui| ui.add(icon_button(icons::CLOSE, "Close")).clicked())
            });
            rule(ui);
            contents(ui);
            closed
        });
        if place.frames < Place::SETTLING_FRAMES {
            place.top = closed.response.rect.top() - ctx.content_rect().top();
            place.frames += 1;
            ctx.request_repaint();
        }
        ctx.data_mut(|data| data.insert_temp(id, place));
        let pressed = |key| has_keys && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let focused = ctx.memory(|memory| memory.focused()).and_then(|id| ctx.read_response(id));
        DialogAnswer {
            dismissed: closed.inner || pressed(Key::Escape),
            entered: !focused.is_some_and(|control| control.clicked()) && pressed(Key::Enter),
        }
    }
}

/// The most that fits between a dialog's head and its foot.
pub(crate) fn max_body_height(ctx: &Context) -> f32 {
    ctx.content_rect().height() - HEAD_HEIGHT - FOOT_HEIGHT - 2.0 * space::L
}

/// The padded middle of a dialog, which scrolls if the window is too low for it.
pub(crate) fn body<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let height = max_body_height(ui);
    let margin = Margin::symmetric(space::XL as i8, space::L as i8);
    let padded = |ui: &mut Ui| {
        ui.take_available_width();
        ui.spacing_mut().item_spacing.y = space::S;
        contents(ui)
    };
    let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    area.show(ui, |ui| Frame::new().inner_margin(margin).show(ui, padded).inner).inner
}

/// The foot of a dialog, filled from its right end: the primary button comes first.
pub(crate) fn foot<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    rule(ui);
    strip(ui, FOOT_HEIGHT, |ui| right_aligned(ui, contents))
}

fn strip<R>(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::new().inner_margin(SIDE_MARGIN).show(ui, |ui| row(ui, height - 1.0, contents)).inner
}

fn rule(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 1.0));
    ui.painter().rect_filled(rect, 0.0, palette(ui).line);
}

/// Asks a question, with a button for each answer. The first is what Enter gives, and the last what
/// Esc gives.
pub(crate) fn ask<T: Copy>(ctx: &Context, title: &str, question: &str, answers: &[(T, &str)]) -> Option<T> {
    let mut clicked = None;
    let keys = Dialog::new(title, 480.0).show(ctx, |ui| {
        body(ui, |ui| ui.add(Label::new(question).wrap()));
        foot(ui, |ui| {
            for (index, &(answer, text)) in answers.iter().enumerate() {
                let button = Button::new(text).large();
                if ui.add(if index == 0 { button.primary() } else { button }).clicked() {
                    clicked = Some(answer);
                }
            }
        });
    });
    let pressed = if keys.entered { answers.first() } else { answers.last().filter(|_| keys.dismissed) };
    clicked.or(pressed.map(|&(answer, _)| answer))
}
