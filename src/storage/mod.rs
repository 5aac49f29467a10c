//! What is kept in the user's folders or beside a picture. The window writes it, and every front reads it.

pub(crate) mod folders;
pub(crate) mod own_file;

mod copies;

pub(crate) mod edits;
