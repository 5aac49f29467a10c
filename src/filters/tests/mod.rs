mod definitions;
mod masks;
pub(crate) mod queries;
