//! The tools that work on the picture.
//!
//! To add one, write a file with a `ToolKind` and a type that implements `CanvasTool`, and name the
//! first in `toolbox::TOOLS`. Its button, key and menu item follow from that.

pub(crate) mod tool;

mod crop;
mod eyedropper;

pub(crate) mod toolbox;
