//! A mask shape's declaration, and one shape with its values.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;

use super::arguments::{Arguments, Files};
use super::param::{ChoiceItem, Number, Param, Unit};
use super::picture_file::PictureFile;
use super::position::{Length, Position};
use crate::base::error::Result;
use crate::base::geometry::{Affine, Size};
use crate::colour::ColourSpace;
use crate::graph::{Field, MaskMode, Mixing, Polyline};

pub(crate) const INVERT: Param<bool> = Param::switch("invert", "Invert", "Takes 1 - shape").default("false");
pub(crate) const OPACITY: Param<f64> = Param::number(
    "opacity",
    "Opacity",
    "Scales the shape, after `invert`",
    Number::new(0.0..=1.0, Unit::Fraction),
)
.default("1");
pub(crate) const COMBINE: Param<&str> = Param::choice(
    "combine",
    "Combine",
    "How it goes into the mask `m` so far: `max(m, shape)`, `m (1 - shape)` or `m × shape`",
    &[
        ChoiceItem::new("add", "Add"),
        ChoiceItem::new("subtract", "Subtract"),
        ChoiceItem::new("intersect", "Intersect"),
    ],
)
.default("add");
pub(crate) const REFINE: Param<Length> = Param::length(
    "refine",
    "Refine edge",
    "Pulls the shape's edge onto the picture's own edges within this distance",
    true,
)
.default("0");

/// A shape's table: its own parameters, and then those that every shape has.
macro_rules! shape_params {
    ($($own:ident),*) => {{
        use $crate::filters::declare::shape::{COMBINE, INVERT, OPACITY, REFINE};
        &[$($own.any(),)* INVERT.any(), OPACITY.any(), COMBINE.any(), REFINE.any()]
    }};
}
pub(crate) use shape_params;

#[derive(Debug)]
pub(crate) struct ShapeKind {
    pub name: &'static str,
    pub summary: &'static str,
    /// Its value at each pixel, for the manual.
    pub definition: &'static str,
    /// A shape that shows it off: the manual pictures it, and the tests run it on every backend.
    pub example: &'static str,
    /// Made with `shape_params!`.
    pub params: &'static [Param],
    /// Refuses values that are wrong only in combination.
    pub check: fn(&Arguments) -> Result<()>,
    /// Gets the size of the upright source, and the colour space of the step's input.
    pub figure: fn(&Arguments, Size, &ColourSpace) -> Figure,
}

impl ShapeKind {
    /// How many parameters every shape has. They come last in its table.
    #[cfg(test)]
    pub const COMMON_PARAMS: usize = 4;
}

/// What a shape lowers to.
pub(crate) enum Figure {
    /// `to_field` maps positions in the upright source to the field's own coordinates.
    Drawn { field: Field, to_field: Affine },
    /// A picture that is stretched over the upright source.
    File(Arc<PictureFile>),
}

/// What a field takes in place of a feather. With no feather, its edge is hard.
pub(crate) fn steepness(feather: f64) -> f32 {
    (1.0 / feather).min(1e20) as f32
}

/// A line through positions, counted from the first of them, and the map to those coordinates.
pub(crate) fn line_through<'a>(
    positions: impl IntoIterator<Item = &'a Position>,
    source: Size,
) -> (Arc<Polyline>, Affine) {
    let points: Vec<[f64; 2]> = positions.into_iter().map(|position| position.in_pixels(source)).collect();
    let to_line = Affine::shift(-points[0][0], -points[0][1]);
    let points = points.into_iter().map(|point| to_line.apply(point).map(|along| along as f32));
    (Arc::new(Polyline::through(points.collect())), to_line)
}

/// One shape of a mask. Its values are read through its [`Arguments`].
#[derive(Clone)]
pub(crate) struct MaskShape {
    pub kind: &'static ShapeKind,
    /// A hidden shape is kept, but is no part of the mask.
    pub enabled: bool,
    arguments: Arguments,
}

impl MaskShape {
    /// It lacks its required values until they are set.
    pub fn new(kind: &'static ShapeKind) -> Self {
        Self { kind, enabled: true, arguments: Arguments::starting(kind.params) }
    }

    /// Whether nothing is missing and the values go together.
    pub fn check(&self) -> Result<()> {
        self.check_required()?;
        (self.kind.check)(self)
    }

    pub fn is(&self, kind: &ShapeKind) -> bool {
        std::ptr::eq(self.kind, kind)
    }

    /// From names and values as they are typed, all checked. Paths may be relative to `base`.
    pub fn from_text(
        kind: &'static ShapeKind,
        typed: &[(String, String)],
        base: &Path,
        files: Files,
    ) -> Result<Self> {
        let shape =
            Self { kind, enabled: true, arguments: Arguments::parse(kind.params, typed, base, files)? };
        shape.check().map(|()| shape)
    }

    pub(super) fn read_files(&mut self) -> Result<()> {
        self.arguments.read_files()
    }

    pub(super) fn mixing(&self) -> Mixing {
        let mode = match self.value(&COMBINE) {
            "subtract" => MaskMode::Subtract,
            "intersect" => MaskMode::Intersect,
            _ => MaskMode::Add,
        };
        Mixing { invert: self.value(&INVERT), opacity: self.value(&OPACITY) as f32, mode }
    }
}

impl Deref for MaskShape {
    type Target = Arguments;

    fn deref(&self) -> &Arguments {
        &self.arguments
    }
}

impl DerefMut for MaskShape {
    fn deref_mut(&mut self) -> &mut Arguments {
        &mut self.arguments
    }
}

impl PartialEq for MaskShape {
    fn eq(&self, other: &Self) -> bool {
        (self.kind.name, self.enabled, &self.arguments) == (other.kind.name, other.enabled, &other.arguments)
    }
}

/// As on the command line.
impl fmt::Display for MaskShape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = if self.given().next().is_some() { "," } else { "" };
        write!(f, "mask:{}{comma}{}", self.kind.name, self.arguments)
    }
}
