//! The few things that a device can do, as plain data, and how they are joined.
//!
//! Filters lower to a [`Graph`] of operations, and only operations have kernels. All weights and
//! tables are made on the host, so that every backend works from the same numbers. No operation
//! depends on where a tile begins, so a tiled result equals an untiled one bit for bit.

pub(crate) mod math;

mod ops;

mod operation;

mod difference;
mod nodes;

pub(crate) use difference::Difference;
pub(crate) use nodes::{Blur, Graph, Kernel, Node, NodeId, NodeKind, SidePicture};
pub(crate) use operation::Operation;
pub(crate) use ops::combine::{Formula, snap};
pub(crate) use ops::curve::{Curve, Power, Relight, Table};
pub(crate) use ops::draw::{Drawing, Field, Layer, MaskMode, Mixing, Support};
pub(crate) use ops::hues::{HueChange, Hues, Tints};
pub(crate) use ops::neighbourhood::Neighbourhood;
pub(crate) use ops::pad::Pad;
pub(crate) use ops::paste::{Effort, Paste, PastePart, Patches};
pub(crate) use ops::point::{Cube, LUMA, Masked, PointOp};
pub(crate) use ops::polyline::{Bounds, Polyline, Segment, square_distance};
pub(crate) use ops::remap::Remap;
pub(crate) use ops::shrinkage::{Lanes, Shrinkage, dct, inverse_dct};
pub(crate) use ops::slice::{BilateralGrid, Slice};
pub(crate) use ops::taps::{Grid, Taps};
pub(crate) use ops::warp::{Interpolation, Warp, WarpMap};
