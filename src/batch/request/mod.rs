//! What a user asks of a batch, checked. Nothing here looks at a disk.

pub(super) mod glob;
pub(super) mod shard;

pub(super) mod options;
