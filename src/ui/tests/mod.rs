//! The window, worked as a user works it: by accessible names, keys and drops.

mod editing;
mod exporting;
mod files;
pub(super) mod window;
