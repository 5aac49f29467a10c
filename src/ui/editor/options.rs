//! How the tools are set, and what is shown over the picture. Neither is an edit.

/// They go from one picture to the next.
#[derive(Clone, Copy)]
pub(crate) struct ToolOptions {
    pub brush: Tip,
    pub brush_opacity: f64,
    /// Whether a stroke is pulled onto the picture's own edges.
    pub brush_follows_edges: bool,
    pub heal: Tip,
    /// A spot's `mode`.
    pub heal_mode: &'static str,
    /// Width and height.
    pub crop_aspect: Option<[f64; 2]>,
}

/// The round end of a brush.
#[derive(Clone, Copy)]
pub(crate) struct Tip {
    /// Its width as a share of the canvas's, so that zooming in makes it finer.
    pub size: f64,
    pub feather: f64,
}

impl Tip {
    pub const SIZES: std::ops::RangeInclusive<f64> = 0.002..=0.6;
    pub const USUAL_SIZE: f64 = 0.03;

    pub fn resize(&mut self, larger: bool) {
        self.size =
            (self.size * if larger { 1.25 } else { 0.8 }).clamp(*Self::SIZES.start(), *Self::SIZES.end());
    }
}

impl Default for ToolOptions {
    fn default() -> Self {
        Self {
            brush: Tip { size: Tip::USUAL_SIZE, feather: 0.5 },
            brush_opacity: 1.0,
            brush_follows_edges: false,
            heal: Tip { size: Tip::USUAL_SIZE, feather: 0.3 },
            heal_mode: "heal",
            crop_aspect: None,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Overlays {
    /// That of the chosen step.
    pub mask: bool,
    pub dust: bool,
    pub clipping: bool,
    pub gamut: bool,
}
