//! The open picture's folder: its filmstrip, and edits of several pictures at once.

mod listing;

pub(super) mod strip;

mod cell;
pub(super) mod group;
pub(super) mod paste;

pub(super) mod view;
