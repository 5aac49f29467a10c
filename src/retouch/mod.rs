//! Heals spots and removes dust, on the host.
//!
//! Both change few pixels, and decide by looking well beyond them. So they read the picture where
//! they please, and make patches that a [`crate::graph::Paste`] lays on it.

mod area;
mod shelf;
mod workers;

mod patch;

mod view;

mod dust;
mod heal;

mod retoucher;

pub(crate) use dust::{DustSearch, Evidence};
pub(crate) use heal::{Spot, halo_of};
pub(crate) use retoucher::Retoucher;
pub(crate) use shelf::Shelf;
pub(crate) use view::Subject;
