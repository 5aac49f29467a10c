//! The picture on screen: its tiles, zooming and panning, what lies over it, and the tools.

pub(super) mod transform;

pub(super) mod marks;
mod navigator;
pub(super) mod probe;
mod textures;
mod zoom_bar;

mod split;
pub(super) mod tools;

pub(super) mod live_preview;
pub(super) mod view;
