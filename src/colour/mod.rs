//! ICC profiles, and the point operations that lead into linear light and from one to another.
//!
//! `moxcms` reads, writes and samples profiles. Its transforms run on the CPU alone, so they are
//! restated here as curves, a matrix or a table, which every backend can apply.

pub(crate) mod cube_file;
mod transfer;

mod profile;

mod space;

pub(crate) use profile::{BUILT_IN, Profile};
pub(crate) use space::ColourSpace;
pub(crate) use transfer::Transfer;
