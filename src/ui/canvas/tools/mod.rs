//! The tools that work on the picture.
//!
//! To add one, write a file with a `ToolKind` and a type that implements `CanvasTool`, and name the
//! first in `toolbox::RAIL`. Its button, key and menu item follow from that.

mod bar;
mod stroke;
pub(crate) mod surface;

pub(crate) mod tool;

mod crop;
mod eyedropper;
mod heal;
mod mask;
mod perspective;

pub(crate) mod toolbox;
