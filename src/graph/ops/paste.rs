//! Replaces some pixels with patches that the host makes, such as healed spots.

use std::fmt;
use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::{RowsMut, Source};

/// Patches are made from whatever parts of the picture they need, however far away. They are made
/// when they are first wanted, and do not depend on which rectangles are asked for.
pub(crate) trait Patches: Send + Sync {
    /// Makes those that lie on `rect`, and advances the progress by the effort's share. A paste with
    /// a halo is given its input, which covers that halo. Any other reads the picture by itself.
    fn prepare(&self, rect: Rect, input: Option<&dyn Source>, effort: Effort) -> Result<()>;

    /// Lays them on rows of the picture, for which they have been prepared.
    fn lay_on(&self, rows: &mut RowsMut) -> Result<()>;
}

/// What the making of patches may use.
#[derive(Clone, Copy)]
pub(crate) struct Effort<'a> {
    /// With 1, it stays on the caller's thread.
    pub threads: usize,
    pub memory: usize,
    pub control: &'a Control,
    /// Of the job's progress.
    pub share: f64,
}

/// Parts with the same `id` have the same pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PastePart {
    pub id: u64,
    pub bounds: Rect,
}

/// It has no kernel. It is a stage of its own, which the engine runs on the host.
#[derive(Clone)]
pub(crate) struct Paste {
    /// `None` where a recipe is lowered without its pixels.
    pub patches: Option<Arc<dyn Patches>>,
    /// In the order in which they are laid.
    pub parts: Arc<[PastePart]>,
    /// How far across and down the patches look, if they are made as the picture streams past.
    pub halo: Option<Size>,
    /// The mean work for one pixel, in multiply-adds or their like.
    pub cost: usize,
}

impl Paste {
    /// It changes nothing, but takes the place of one that would.
    pub fn blank(cost: usize) -> Self {
        Self { patches: None, parts: Arc::new([]), halo: None, cost }
    }
}

impl PartialEq for Paste {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Debug for Paste {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} parts", self.parts.len())
    }
}
