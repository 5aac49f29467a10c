//! The options that several commands share.

pub(super) mod output_flags;
pub(super) mod tracing;
pub(super) mod values;

pub(super) mod edit;
pub(super) mod machine;
