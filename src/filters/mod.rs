//! The filters: one file each, with a parameter table and a lowering to the graph.
//!
//! A filter knows nothing of tiles, devices or widgets. To add one, write its file and name it in
//! its folder's `mod.rs` and in `list.rs`.

mod declare;

mod colour;
mod detail;
mod finish;
mod geometry;
pub(crate) mod masks;
mod retouch;
mod tone;

mod film;

mod list;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use declare::arguments::{Arguments, Files};
pub(crate) use declare::bands::{BANDS, GREEN_TO_MAGENTA, WARMTH};
pub(crate) use declare::chain::{Chain, Note};
pub(crate) use declare::guide::{Guide, measure_noise};
pub(crate) use declare::param::{Eyedropper, Number, Param, ParamKind, Unit};
pub(crate) use declare::picture_file::{Levels, PictureFile};
pub(crate) use declare::position::{Length, Position, PrintLength};
pub(crate) use declare::query::{Analyst, Answer, Needs, Query, StandIn};
pub(crate) use declare::shape::{COMBINE, MaskShape, OPACITY, REFINE, ShapeKind};
pub(crate) use declare::step::{CardGraph, Effect, Filter, Group, Lower, Spot, Step, Tool};
pub(crate) use declare::value::{FromValue, Value};
pub(crate) use list::{FILTERS, SHAPES, find, find_shape};
// The filters that other code makes steps of, through functions in the filters' own files.
pub(crate) use colour::{lut, profile};
pub(crate) use declare::channel::channel_of;
pub(crate) use detail::sharpen;
pub(crate) use film::auto_crop;
pub(crate) use finish::dither::dither;
pub(crate) use geometry::{crop, perspective, resize, rotate};
pub(crate) use retouch::heal;
pub(crate) use tone::{curves, exposure, invert, levels};
