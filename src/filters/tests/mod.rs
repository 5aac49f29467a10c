mod definitions;
mod holes;
mod masks;
pub(crate) mod queries;
mod retouch;
