//! What a filter is declared with, and what it lowers into.

pub(super) mod chain;
pub(super) mod value;

pub(super) mod param;

pub(super) mod arguments;

pub(super) mod step;

pub(super) mod channel;

/// What a filter's file imports.
pub(super) mod prelude {
    pub(crate) use super::chain::Chain;
    pub(crate) use super::param::{Choice, Eyedropper, Number, Param, Unit};
    pub(crate) use super::step::{Effect, Filter, Group, Lower, Presentation, Step, Tool, any_combination};
    pub(crate) use super::value::Value;
    pub(crate) use crate::base::error::{Error, Result};
    pub(crate) use crate::graph::{Curve, PointOp};
}
