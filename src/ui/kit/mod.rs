//! What every panel is built from: the theme, the widgets, dialogs, the file prompt and tasks.
//! Nothing here knows about pictures or steps.

pub(super) mod icons;
mod slider_spec;
mod task;
pub(super) mod theme;

mod label;
pub(super) mod logo;

mod button;
mod file_query;
pub(super) mod menu;

pub(super) mod dialog;
mod field;

mod browser;
mod slider;

mod file_prompt;

pub(crate) use button::{Button, focus_ring, icon_button, labelled_switch, segmented, switch};
pub(crate) use dialog::Dialog;
pub(crate) use field::{entry_field, path_field, select, text_field, typed_path};
pub(crate) use file_prompt::{FilePrompt, use_system_dialogs};
pub(crate) use file_query::{FileMode, FileQuery};
pub(crate) use label::{
    PROGRESS_TICK, caption, dashed_outline, dot, elided, end_that_fits, file_name, icon, note, progress_bar,
    right_aligned, row, strong, titled_progress, weak,
};
pub(crate) use slider::Slider;
pub(crate) use slider_spec::SliderSpec;
pub(crate) use task::{Task, Tasks};
