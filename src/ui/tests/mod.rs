//! The window, worked as a user works it: by accessible names, keys and drops.

pub(super) mod window;

mod developing;
mod editing;
mod exporting;
mod files;
mod local;
mod shoot;
mod showing;
mod tools;
