//! Joins the features. The app owns one of each, lends each what it needs, and passes on what they
//! ask of each other. No feature sees the app.

pub(super) mod pictures;

pub(super) mod state;

mod selection;

mod dispatch;
mod polling;

pub(super) mod frame;
