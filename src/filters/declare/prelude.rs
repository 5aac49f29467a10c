//! What the file of a filter or of a mask shape imports.

pub(crate) use super::arguments::Arguments;
pub(crate) use super::chain::{Chain, Note};
pub(crate) use super::param::{ChoiceItem, Eyedropper, Number, Param, Unit};
pub(crate) use super::position::{Length, Position};
pub(crate) use super::query::{Needs, Queries};
pub(crate) use super::shape::{Figure, ShapeKind, line_through, shape_params, steepness};
pub(crate) use super::step::{
    CardGraph, Effect, Filter, Group, Lower, Presentation, Step, Tool, any_combination,
};
pub(crate) use super::value::Value;
pub(crate) use crate::base::error::{Error, Result};
pub(crate) use crate::base::geometry::{Affine, Size};
pub(crate) use crate::colour::ColourSpace;
pub(crate) use crate::graph::{Curve, Field, PointOp};
