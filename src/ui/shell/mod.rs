//! What surrounds the features: the bars, the keys, help, the file prompt, and closing.

pub(super) mod file_manager;
pub(super) mod file_prompt;
pub(super) mod help;
pub(super) mod keys;
pub(super) mod rail;
pub(super) mod shutdown;
pub(super) mod status_bar;
pub(super) mod top_bar;
