//! How colours are carried from one profile into another.

pub(crate) use lcms2::Intent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rendering {
    pub intent: Intent,
    /// Black point compensation: the source's darkest colour becomes the target's.
    pub compensate: bool,
}

impl Default for Rendering {
    fn default() -> Self {
        Self { intent: Intent::RelativeColorimetric, compensate: true }
    }
}
