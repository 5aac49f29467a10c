//! The picture on screen.

pub(crate) mod marks;
pub(crate) mod navigator;
pub(crate) mod tools;
pub(crate) mod transform;
pub(crate) mod view;
