//! Lays a picture on a plain ground.

use crate::base::geometry::Rect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pad {
    /// Where the input lies in the output. It may reach beyond it.
    pub inner: Rect,
    /// One sample for each channel.
    pub fill: [f32; 4],
}
