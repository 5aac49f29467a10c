//! What the window tells the user.

pub(crate) mod notices;
pub(crate) mod toasts;
