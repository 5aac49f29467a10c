//! What every other folder builds on. Nothing here touches a disk or a device.

pub(crate) mod text;

pub(crate) mod error;

pub(crate) mod control;
pub(crate) mod geometry;
pub(crate) mod identity;
pub(crate) mod matrix;
pub(crate) mod memo;
pub(crate) mod warning;

pub(crate) mod mapping;
pub(crate) mod trace;
