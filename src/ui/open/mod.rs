//! Opening pictures and recipes.

pub(crate) mod drop_hint;
pub(crate) mod dropped_paths;
pub(crate) mod opener;
pub(crate) mod welcome;
