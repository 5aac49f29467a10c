//! The bars and dialogs round the picture.

pub(crate) mod file_prompt;
pub(crate) mod help;
pub(crate) mod shutdown;
pub(crate) mod status_bar;
pub(crate) mod top_bar;
