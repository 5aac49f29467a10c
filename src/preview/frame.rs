//! What the window asks of the preview, and what it gets back.

use std::sync::Arc;

use super::device::Device;
use super::display_histogram::DisplayHistogram;
use super::document::Document;
use super::scene::{Look, Scene};
use super::viewport::Viewport;
use crate::base::geometry::{Rect, Size};
use crate::colour::Profile;

/// Colour that lies over the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlay {
    /// The mask of the step at this index.
    Mask(usize),
    /// What the step at this index finds.
    Marks(usize),
    /// The pixels that have a channel at black or at white.
    Clipping,
    /// The colours that the press of a conversion to CMYK cannot print.
    Gamut,
}

#[derive(Clone)]
pub(crate) struct Request {
    pub document: Arc<Document>,
    pub look: Look,
    pub viewport: Viewport,
    /// Whether the original is wanted as well.
    pub compare: bool,
    pub overlays: Vec<Overlay>,
    pub device: Arc<Device>,
    /// `None` is sRGB.
    pub monitor: Option<Profile>,
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.document, &other.document)
            && Arc::ptr_eq(&self.device, &other.device)
            && (&self.overlays, &self.monitor) == (&other.overlays, &other.monitor)
            && (&self.look, self.viewport, self.compare) == (&other.look, other.viewport, other.compare)
    }
}

/// A tile on its way to becoming a texture.
pub(crate) struct TilePixels {
    pub size: Size,
    /// The bytes of each are the monitor's red, green, blue and alpha, premultiplied.
    pub pixels: Vec<u32>,
    /// Whether it is to be enlarged without smoothing.
    pub sharp: bool,
}

pub(crate) const TILE: Size = Size::new(256, 256);
pub(crate) const TILES_IN_A_BUFFER: usize = 32;

/// How tiles become textures, which are of type `T`. It is called on the preview's threads.
pub(crate) trait Textures<T>: Send + Sync {
    fn upload(&self, tile: TilePixels) -> T;

    /// Makes textures of these sizes from an OpenGL buffer, which `fill` is given by name. In it, each tile has
    /// the room of a whole one. `None` if no buffer is free, or if `fill` fails.
    fn through_buffer(&self, _sizes: &[Size], _sharp: bool, _fill: &dyn Fn(u32) -> bool) -> Option<Vec<T>> {
        None
    }
}

/// The way that a frame's pixels took to the screen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Route {
    /// The device wrote the latest tiles straight to OpenGL's buffers.
    pub is_direct: bool,
    /// The bytes of pixels that went to or from a device or the display, for the latest tiles.
    pub copied: usize,
}

pub(crate) struct ScreenTile<T> {
    /// In full-size pixels. It may pass the picture's edge by less than one of its own pixels.
    pub place: Rect,
    pub texture: T,
}

/// Later tiles are painted over earlier ones.
pub(crate) struct Pane<T> {
    /// The whole picture, small.
    pub overview: Vec<Arc<ScreenTile<T>>>,
    pub detail: Vec<Arc<ScreenTile<T>>>,
    /// Inside this, `detail` leaves no gaps.
    pub covered: Rect,
}

pub(crate) struct Frame<T> {
    pub request: Arc<Request>,
    pub scene: Arc<Scene>,
    pub after: Pane<T>,
    pub before: Option<Pane<T>>,
    /// The tiles of all the overlays, to be painted over `after`.
    pub overlays: Vec<Arc<ScreenTile<T>>>,
    pub histogram: Arc<DisplayHistogram>,
    /// For each step that has a graph, the histogram of its input.
    pub input_histograms: Vec<Option<Arc<DisplayHistogram>>>,
    /// No draft is left in it.
    pub is_sharp: bool,
    /// It is a draft that will be on screen for seconds.
    pub is_slow: bool,
    /// Parts of the picture may be missing from it.
    pub is_loading: bool,
    pub route: Route,
}

impl<T> Frame<T> {
    /// Whether it is the last word on its request: sharp, loaded and exactly measured.
    pub fn is_final(&self) -> bool {
        self.is_sharp && !self.is_loading && !self.scene.facts.iter().any(|facts| facts.is_estimate)
    }
}
