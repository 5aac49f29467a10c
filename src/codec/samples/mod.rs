//! From samples as files store them to grey or RGB pixels.

pub mod channel;
pub mod encoding;
pub mod lab;
pub mod ycbcr;

pub mod cmyk;
pub mod palette;

pub mod photometric;
