//! What filters and mask shapes are declared with, and what they lower into.

pub(super) mod chain;
pub(super) mod picture_file;
pub(super) mod position;

pub(super) mod guide;
mod moves;

pub(super) mod query;
mod typed;
pub(super) mod value;

pub(super) mod param;

pub(super) mod arguments;

pub(super) mod shape;

mod mask;

pub(super) mod step;

pub(super) mod bands;
pub(super) mod channel;
pub(super) mod radial;

pub(super) mod prelude;
