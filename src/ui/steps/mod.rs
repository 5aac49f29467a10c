//! The panel of steps.

pub(crate) mod add_menu;
pub(crate) mod card;
pub(crate) mod curve;
pub(crate) mod histogram;
pub(crate) mod panel;
pub(crate) mod parameter;
pub(crate) mod search;
