//! Healing: a spot takes the texture of its source, and a smooth correction that makes it meet the
//! tones round it.

mod means;
mod outline;

mod membrane;
mod search;

mod repair;

mod healing;

pub(super) use healing::Healing;
pub(crate) use healing::halo_of;
pub(crate) use repair::Spot;
pub(super) use repair::{Repair, find_source};
