//! Batches on real folders.

mod folders;
mod naming;
mod originals;
mod resuming;
mod running;
