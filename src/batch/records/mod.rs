//! What earlier runs made, as the output folder's `.tilewright/` remembers it.

pub(super) mod file_fingerprint;
pub(super) mod letter_case;
pub(super) mod recipe_fingerprint;

pub(super) mod record;

pub(super) mod journal;

pub(super) mod cleanup;

pub(super) mod index;
