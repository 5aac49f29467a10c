//! Drawing, one panel to a file. A panel shows the session and passes on what the user does to it.

mod add_step;
mod canvas;
mod canvas_tools;
mod card;
mod crop_frame;
mod crop_panel;
mod curve;
mod dialogs;
mod drop_hint;
mod engine;
mod export;
mod histogram;
mod navigator;
mod parameter;
mod side;
mod stage;
mod status_bar;
mod timeline;
mod toasts;
mod top_bar;
mod welcome;

pub(super) use canvas::Canvas;
pub(super) use dialogs::show as dialogs;
pub(super) use drop_hint::show as drop_hint;
pub(super) use engine::show as engine;
pub(super) use side::show as side;
pub(super) use status_bar::show as status_bar;
pub(super) use toasts::show as toasts;
pub(super) use top_bar::show as top_bar;
pub(super) use welcome::show as welcome;
