//! The tools that work on the picture.

pub(crate) mod crop;
