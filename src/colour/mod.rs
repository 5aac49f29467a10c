//! ICC profiles, and the point operations that lead into linear light and from one to another.
//!
//! `moxcms` reads and writes profiles, and Little CMS finds their black points. The transforms of both
//! run on the CPU alone, so conversions are restated here as operations that every backend can apply.

pub(crate) mod cube_file;
mod transfer;

mod profile;
mod tables;

mod conversion;

mod press;
mod space;

pub(crate) mod develop;
pub(crate) mod oklab;

pub(crate) use conversion::{FOR_A_MONITOR, check_monitor, conversion};
pub(crate) use press::Press;
pub(crate) use profile::{BUILT_IN, Profile};
pub(crate) use space::ColourSpace;
pub(crate) use transfer::Transfer;
