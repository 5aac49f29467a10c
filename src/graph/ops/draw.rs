//! Masks that are worked out from each pixel's position and colour.

use std::sync::Arc;

use super::polyline::{Bounds, Polyline};
use crate::base::geometry::{Affine, Rect, Size};

/// A value from 0 to 1 for each pixel. (u, v) is the pixel's position in the field's own
/// coordinates, and `s` is the smoothstep. A `steepness` is one over a feather.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Field {
    /// 1 - s(u).
    Ramp,
    /// s((1 - d) `steepness`), where d is the distance from (0, 0).
    Disc { steepness: f32 },
    /// The same, where d is the distance from the line over `radius`.
    Stroke { line: Arc<Polyline>, radius: f32, steepness: f32 },
    /// s(d `steepness`) at a distance d inside a closed line, by the nonzero winding rule.
    Polygon { line: Arc<Polyline>, steepness: f32 },
    /// s(1 - e `steepness`), where e is how far the pixel's luma lies outside the range.
    Luma { low: f32, high: f32, steepness: f32 },
    /// s(2 - d `steepness`), where d is the distance from the pixel's [`Field::hue_of`] to `hue`.
    Hue { hue: [f32; 3], is_linear: bool, steepness: f32 },
}

impl Field {
    /// A colour as a vector of length 1, which stays nearly the same as the light on it changes.
    #[inline(always)]
    pub fn hue_of(colour: [f32; 3], is_linear: bool) -> [f32; 3] {
        // The lift offsets the toe of sRGB's curve, and takes the noise near black for grey.
        const LIFT: f32 = 0.03;
        let lifted = |value: f32| {
            let value = crate::graph::math::clamp(value, 0.0, 1e6);
            LIFT + if is_linear { value.sqrt() } else { value }
        };
        let (red, green, blue) = (lifted(colour[0]), lifted(colour[1]), lifted(colour[2]));
        let scale = 1.0 / (red * red + green * green + blue * blue).sqrt();
        [red * scale, green * scale, blue * scale]
    }

    /// How far from a line its segments still count. The 1 is room for rounding errors.
    pub fn reach(&self) -> f32 {
        match self {
            Self::Stroke { radius, .. } => radius + 1.0,
            Self::Polygon { steepness, .. } => 1.0 / steepness + 1.0,
            Self::Ramp | Self::Disc { .. } | Self::Luma { .. } | Self::Hue { .. } => 0.0,
        }
    }

    pub fn reads_colour(&self) -> bool {
        matches!(self, Self::Luma { .. } | Self::Hue { .. })
    }

    pub fn line(&self) -> Option<&Polyline> {
        match self {
            Self::Stroke { line, .. } | Self::Polygon { line, .. } => Some(line),
            Self::Ramp | Self::Disc { .. } | Self::Luma { .. } | Self::Hue { .. } => None,
        }
    }

    /// The box outside which it is 0, if there is one.
    fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Disc { .. } => Some(Bounds { low: [-1.0; 2], high: [1.0; 2] }),
            Self::Stroke { line, .. } => Some(line.bounds().widened(self.reach())),
            Self::Polygon { line, .. } => Some(line.bounds()),
            Self::Ramp | Self::Luma { .. } | Self::Hue { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MaskMode {
    Add,
    Subtract,
    Intersect,
}

/// How a shape goes into the mask so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mixing {
    pub invert: bool,
    pub opacity: f32,
    pub mode: MaskMode,
}

impl Mixing {
    pub const PLAIN: Self = Self { invert: false, opacity: 1.0, mode: MaskMode::Add };

    #[inline(always)]
    pub fn apply(self, mask: f32, shape: f32) -> f32 {
        let shape = if self.invert { 1.0 - shape } else { shape } * self.opacity;
        match self.mode {
            MaskMode::Add => mask.max(shape),
            MaskMode::Subtract => mask * (1.0 - shape),
            MaskMode::Intersect => mask * shape,
        }
    }

    /// Whether the mask may change even where the shape is 0.
    pub fn acts_everywhere(self) -> bool {
        self.invert || self.mode == MaskMode::Intersect
    }
}

/// A field, placed on a picture.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layer {
    pub field: Field,
    pub mixing: Mixing,
    /// Outside these pixels the field counts as 0.
    pub bounds: Rect,
    /// A pixel near the shape. Positions are counted from it, so that `f32` is precise enough two
    /// million pixels out.
    pub anchor: [i32; 2],
    /// The rows give u and v from x, y and 1, where x and y are counted from the anchor.
    pub map: [[f32; 3]; 2],
}

impl Layer {
    /// `to_field` maps positions in a picture of this size to the field's coordinates.
    pub fn new(field: Field, to_field: Affine, mixing: Mixing, size: Size) -> Self {
        let to_picture = to_field.inverse();
        let [x, y] = to_picture.apply([0.0, 0.0]);
        let anchor = [x.clamp(0.0, size.width as f64) as i32, y.clamp(0.0, size.height as f64) as i32];
        let map = Affine::shift(f64::from(anchor[0]) + 0.5, f64::from(anchor[1]) + 0.5).then(to_field);
        let bounds = match field.bounds() {
            Some(bounds) => pixels_under(bounds, to_picture).intersection(size.rect()),
            None => size.rect(),
        };
        Self { field, mixing, bounds, anchor, map: [map.x, map.y].map(|row| row.map(|entry| entry as f32)) }
    }

    /// A field that is 0 all over a picture of this size.
    pub fn nowhere(mixing: Mixing, size: Size) -> Self {
        Self::new(Field::Disc { steepness: 1.0 }, Affine::shift(10.0, 10.0), mixing, size)
    }

    /// The field's coordinates at the centre of a pixel.
    #[inline(always)]
    pub fn position(&self, x: i32, y: i32) -> [f32; 2] {
        let (x, y) = ((x - self.anchor[0]) as f32, (y - self.anchor[1]) as f32);
        let [u, v] = self.map;
        [u[0] * x + (u[1] * y + u[2]), v[0] * x + (v[1] * y + v[2])]
    }

    /// The box round the centres of some pixels, in the field's coordinates.
    pub fn area_of(&self, rect: Rect) -> Bounds {
        let [left, right, top, bottom] =
            [rect.x, rect.right() - 1, rect.y, rect.bottom() - 1].map(|n| n as i32);
        Bounds::around(
            &[(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| self.position(x, y)),
        )
    }

    /// False only if the field is 0 all over `rect`.
    pub fn touches(&self, rect: Rect) -> bool {
        let rect = rect.intersection(self.bounds);
        if rect.area() == 0 {
            return false;
        }
        let area = self.area_of(rect);
        match &self.field {
            Field::Ramp => area.low[0] < 1.0,
            Field::Stroke { line, .. } => line.segments_in(area.widened(self.field.reach())).next().is_some(),
            Field::Disc { .. } | Field::Polygon { .. } | Field::Luma { .. } | Field::Hue { .. } => true,
        }
    }
}

/// The pixels that a box covers, and one more on each side.
fn pixels_under(bounds: Bounds, to_picture: Affine) -> Rect {
    let corners = bounds.corners().map(|corner| to_picture.apply(corner.map(f64::from)).map(|v| v as f32));
    let Bounds { low, high } = Bounds::around(&corners);
    let range = |axis: usize| (low[axis] - 1.0) as u32 as usize..(high[axis] + 2.0) as u32 as usize;
    Rect::spanning(range(0), range(1))
}

/// Layers that go into a mask one after another.
#[derive(Debug, PartialEq)]
pub(crate) struct Drawing {
    pub size: Size,
    pub layers: Vec<Layer>,
    cost: usize,
}

impl Drawing {
    /// A device finds the layers at a pixel through a grid. It has at most this many cells for
    /// each layer, and lists a layer in at most twice this many on average.
    pub const CELLS_FOR_A_LAYER: usize = 16;

    pub fn new(size: Size, layers: Vec<Layer>) -> Self {
        let mut cost = 4.0;
        for layer in &layers {
            let share = if layer.mixing.acts_everywhere() {
                1.0
            } else {
                layer.bounds.area() as f64 / size.area() as f64
            };
            cost += share * (8.0 + 10.0 * segments_near_a_pixel(&layer.field));
        }
        Self { size, layers, cost: cost as usize }
    }

    /// The mean work for one pixel, in multiply-adds or their like.
    pub fn cost(&self) -> usize {
        self.cost
    }

    /// At least as many 32-bit words as a device holds for it.
    pub fn table_words(&self) -> usize {
        let lines = self.layers.iter().filter_map(|layer| layer.field.line());
        let line_words: usize = lines.map(|line| 2 * line.points.len() + 8 * line.spans.len()).sum();
        8 + self.layers.len() * (24 + 3 * Self::CELLS_FOR_A_LAYER) + line_words
    }
}

/// A rough mean over the field's box, as if the segments were spread evenly in it.
fn segments_near_a_pixel(field: &Field) -> f64 {
    let (Some(line), reach) = (field.line(), field.reach()) else { return 0.0 };
    let Bounds { low, high } = line.bounds().widened(reach);
    let share = 2.0 * reach / (high[0] - low[0]).max(high[1] - low[1]);
    f64::from(share) * line.points.len() as f64 + line.points.len().min(8) as f64
}

/// Where a mask may be above 0, so that the tiles elsewhere can skip its step.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Support {
    parts: Vec<SupportPart>,
}

#[derive(Debug, PartialEq)]
struct SupportPart {
    mixing: Mixing,
    /// The shape is 0 further than `margin` from all of these. Without any, it may be anywhere.
    layers: Vec<Layer>,
    margin: usize,
}

impl Support {
    /// Notes the mask's next shape, which keeps within `margin` of `layers`, if there are any.
    pub fn push(&mut self, mixing: Mixing, layers: Vec<Layer>, margin: usize) {
        self.parts.push(SupportPart { mixing, layers, margin });
    }

    /// False only if the mask is 0 all over `rect`.
    pub fn touches(&self, rect: Rect) -> bool {
        let mut touches = false;
        for part in &self.parts {
            touches = match part.mixing.mode {
                MaskMode::Add => touches || part.touches(rect),
                MaskMode::Subtract => touches,
                MaskMode::Intersect => touches && part.touches(rect),
            };
        }
        touches
    }
}

impl SupportPart {
    fn touches(&self, rect: Rect) -> bool {
        let near = rect.widened(self.margin);
        self.mixing.invert || self.layers.is_empty() || self.layers.iter().any(|layer| layer.touches(near))
    }
}
