//! Steps that take things out of the picture.

pub(crate) mod dust;
pub(crate) mod heal;
