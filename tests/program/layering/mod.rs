//! Imports run one way, in every folder of `src` at every depth.
//!
//! - A module imports only from the modules that are listed before it, in `lib.rs` or a `mod.rs`.
//!   rustfmt sorts `mod` lines that touch, so blank lines keep that order.
//! - No module imports from a `mod.rs` above it, not even what that re-exports.
//! - Only `ui` uses egui, and only `backend` uses OpenCL.
//!
//! Modules that exist only for tests may import from anywhere.

mod tokens;

mod modules;

mod rules;

mod tests;
