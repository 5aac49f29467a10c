//! What the window tells the user: the wording of errors and warnings, and the notices in the corner.

pub(super) mod wording;

pub(super) mod notices;

pub(super) mod toasts;
