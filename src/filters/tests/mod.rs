mod support;

mod definitions;
mod film;
mod holes;
mod looks;
mod masks;
pub(crate) mod queries;
mod retouch;
mod warps;
