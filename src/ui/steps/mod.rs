//! The panel beside the picture: the histogram and the stack of steps, with presets and recipe files.

mod histogram;
mod search;
pub(super) mod step_file;

pub(super) mod add_menu;
mod curve;
mod levels;
mod parameter;
pub(super) mod presets;

mod hues;
mod input;
mod mask_list;

mod card;

mod stack;

pub(super) mod panel;
