//! The data of each kind of operation.

pub(super) mod curve;
pub(super) mod hues;
pub(super) mod mesh;
pub(super) mod neighbourhood;
pub(super) mod pad;
pub(super) mod paste;
pub(super) mod polyline;
pub(super) mod remap;
pub(super) mod shrinkage;
pub(super) mod slice;
pub(super) mod taps;

pub(super) mod draw;
pub(super) mod warp;

pub(super) mod combine;
pub(super) mod point;
