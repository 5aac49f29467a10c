//! Jobs whose pixels stay on the device: each band is decoded, edited and encoded as JPEG there, so
//! that only compressed bytes cross the bus. Either end may be pixels instead.
//!
//! Whatever is unusual or damaged is declined, and the job is then done again with the host's codecs.

mod bench;
mod tables;

mod decode;
mod encode;

mod plan;

mod runner;

pub(super) use runner::JobRunner;
