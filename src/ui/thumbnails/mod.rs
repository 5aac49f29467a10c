//! Small pictures with their edits, for the filmstrip and the batch's list.

mod disk_cache;

mod maker;

mod textures;

pub(crate) use maker::{Edit, Subject};
pub(crate) use textures::Thumbnails;
