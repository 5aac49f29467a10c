//! What steps work out on the host, from a small copy or a few samples of the picture. All of it is pure
//! functions, which must bear a picture of one pixel, or of one colour.

mod small_copy;

mod lines;

pub(crate) mod frame;
pub(crate) mod grey;
pub(crate) mod local;
pub(crate) mod noise;
mod paper;
pub(crate) mod skew;

pub(crate) mod film;

pub(crate) use paper::Paper;
pub(crate) use small_copy::{GAMMA, Plane, SmallCopy};
