//! What every panel is built from: the theme, the widgets, the dialog frame and the path chooser.
//! Nothing here knows about pictures or steps.

mod browser;
mod button;
mod chooser;
pub(crate) mod dialog;
mod field;
pub(crate) mod icons;
mod label;
pub(crate) mod logo;
pub(crate) mod menu;
mod slider;
mod task;
pub(crate) mod theme;

pub(crate) use browser::{FileMode, FileQuery};
pub(crate) use button::{Button, focus_ring, icon_button, labelled_switch, segmented, switch};
pub(crate) use chooser::{Chooser, use_system_dialogs};
pub(crate) use dialog::Dialog;
pub(crate) use field::{path_field, select, text_field, typed_path};
pub(crate) use label::{
    caption, dot, elided, file_name, icon, note, progress_bar, right_aligned, row, strong, weak,
};
pub(crate) use slider::{Slider, SliderSpec};
pub(crate) use task::Task;
