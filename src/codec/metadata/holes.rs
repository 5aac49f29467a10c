//! Pixels without data. A reader gives them an alpha of 0, and notes here how the file marked them.

use crate::raster::{AlphaKind, Depth, Sample};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holes {
    /// The sample that marks them, if one does.
    pub nodata: Option<NoData>,
    /// Whether the file has an alpha channel besides.
    pub beside_alpha: bool,
    /// Whether a step has made new values, any of which may happen to be the nodata value.
    pub has_new_values: bool,
}

impl Holes {
    pub fn alpha_kind(self) -> AlphaKind {
        if self.beside_alpha { AlphaKind::OpacityAndHoles } else { AlphaKind::Holes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoData {
    /// As [`Sample::to_unit`] gives it.
    pub unit: f32,
    pub depth: Depth,
}

impl NoData {
    /// Its stand-in at another depth, unless pixels with data would often land on that.
    pub fn at_depth(self, depth: Depth) -> Option<Self> {
        let unit = match (self.depth, depth) {
            (Depth::U8 | Depth::U16, Depth::F32) => f32::NAN,
            (Depth::F32, Depth::U8 | Depth::U16) => return None,
            (Depth::U16, Depth::U8) if self.unit.fract() != 0.0 => return None,
            (Depth::U8, Depth::U16) => u16::from_unit(self.unit).to_unit(),
            _ => self.unit,
        };
        Some(Self { unit, depth })
    }

    /// Like GDAL, it allows floats a few units in the last place. NaN is never data.
    #[inline]
    pub fn matches(self, unit: f32) -> bool {
        unit == self.unit
            || unit.is_nan()
            || (unit - self.unit).abs() < 2.0 * f32::EPSILON * (unit + self.unit).abs()
    }

    /// The nearest value that counts as data.
    pub fn neighbour(self) -> f32 {
        match self.depth {
            Depth::F32 if !self.unit.is_finite() => 0.0,
            Depth::F32 if self.unit == 0.0 => f32::MIN_POSITIVE,
            Depth::F32 => self.unit * (1.0 - 8.0 * f32::EPSILON),
            integer if self.unit < 0.5 => self.unit + 1.0 / integer.white(),
            integer => self.unit - 1.0 / integer.white(),
        }
    }

    /// As GDAL's tag spells it.
    pub fn text(self) -> String {
        match self.depth {
            Depth::F32 if self.unit.is_nan() => "nan".into(),
            Depth::F32 => format!("{:?}", f64::from(self.unit)).trim_end_matches(".0").into(),
            integer => (self.unit * integer.white()).round().to_string(),
        }
    }
}
