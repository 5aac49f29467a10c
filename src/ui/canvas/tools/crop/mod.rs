//! The crop tool: a frame and an angle, which it keeps in the stack as two steps.

mod frame;

mod handles;
mod panel;
mod steps;

pub(super) mod tool;
