//! The compression schemes that several formats share.

pub mod deflate;
pub mod inflate;
pub mod packbits;
