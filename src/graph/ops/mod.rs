//! The data of each kind of operation.

pub(super) mod curve;
pub(super) mod neighbourhood;
pub(super) mod paste;
pub(super) mod polyline;
pub(super) mod remap;
pub(super) mod taps;

pub(super) mod draw;
pub(super) mod warp;

pub(super) mod combine;
pub(super) mod point;
