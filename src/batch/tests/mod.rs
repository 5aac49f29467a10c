//! Batches on real folders.

mod folders;
mod naming;
mod resuming;
mod running;
