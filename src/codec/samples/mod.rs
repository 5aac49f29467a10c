//! From samples as files store them to grey or RGB pixels.

pub mod channel;
pub mod encoding;
mod light;
pub mod ycbcr;

pub mod cmyk;
pub mod lab;
pub mod palette;

pub mod photometric;

pub mod model;

pub mod mixer;
pub mod primaries;
pub mod separation;
