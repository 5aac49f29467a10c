//! The only way to describe, plan, render or save a picture. The command line, a batch, the window's
//! export and thumbnails all come through here, and the preview lowers and measures through here.

mod colour;
mod lower;
mod maps;
mod moved;
mod original;
mod report;
mod resources;
mod retouching;

mod as_stored;
mod side_picture;

mod analyse;

mod outline;
mod reduction;
mod sharing;

mod delivery;

mod filling;

mod run;
mod trial;

mod thumbnail;

#[cfg(test)]
mod tests;

pub(crate) use analyse::answer;
pub(crate) use colour::colour_space_of;
pub(crate) use lower::{lower, lower_each, start_chain};
pub(crate) use outline::Job;
pub(crate) use report::{Report, StageSummary};
pub(crate) use resources::Resources;
pub(crate) use retouching::RetouchRoom;
pub(crate) use sharing::Shared;
pub(crate) use side_picture::read_side_picture;
pub(crate) use thumbnail::SmallPicture;
