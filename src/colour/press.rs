//! A conversion to CMYK. The graph goes as far as Lab, and the output makes the inks. A preview shows what
//! those would look like.

use std::sync::Arc;

use super::conversion::{from_lab, to_lab};
use super::profile::Profile;
use crate::base::error::Result;
use crate::base::memo::Memo;
use crate::codec::{Intent, Rendering, Separation};
use crate::graph::{Cube, Curve, PointOp};
use crate::raster::{Depth, Sample};

/// The nodes along each side of a preview's table.
const SIDE: usize = 33;
/// A colour is out of the gamut if it prints further from itself than this, as Delta E of 1976. A profile's
/// two tables disagree by less.
const OUT_OF_GAMUT: f32 = 5.0;

#[derive(Clone, Debug)]
pub(crate) struct Press {
    pub profile: Profile,
    pub rendering: Rendering,
}

impl Press {
    pub fn separation(&self, depth: Depth) -> Separation {
        Separation { icc: self.profile.icc().into(), rendering: self.rendering, depth }
    }

    /// From RGB in `source` to what the separation takes.
    pub fn to_lab(&self, source: &Profile) -> Result<Vec<PointOp>> {
        to_lab(source, &self.profile, self.rendering)
    }

    /// From RGB in `source` to the print's colours on a monitor. The paper is white and the fullest ink black.
    pub fn proof(&self, source: &Profile, monitor: &Profile) -> Result<Vec<PointOp>> {
        let table = self.table("proof", |_, printed| printed)?;
        Ok([self.to_lab(source)?, vec![table], from_lab(monitor)?].concat())
    }

    /// From RGB in `source` to grey, which is white where the press cannot print the colour, and else black.
    pub fn gamut_warning(&self, source: &Profile) -> Result<Vec<PointOp>> {
        let exact = Self { rendering: Rendering::default(), ..self.clone() };
        let table = exact.table("gamut", |wanted, printed| {
            let squares = [(0, 100.0), (1, 255.0), (2, 255.0)]
                .map(|(axis, range)| (range * (wanted[axis] - printed[axis])).powi(2));
            [squares.iter().sum::<f32>().sqrt() / OUT_OF_GAMUT; 3]
        })?;
        let step = [table, PointOp::ToGrey([1.0, 0.0, 0.0]), PointOp::Curve(Curve::line(1000.0, -1000.0))];
        Ok([exact.to_lab(source)?, step.into()].concat())
    }

    /// A table over Lab's codes, of what `entry` makes of each and of the colour that it prints as.
    fn table(&self, name: &str, entry: fn([f32; 3], [f32; 3]) -> [f32; 3]) -> Result<PointOp> {
        static TABLES: Memo = Memo::new();
        let make = || {
            let code = |node: usize| u16::from_unit((node % SIDE) as f32 / (SIDE - 1) as f32);
            let wanted = Vec::from_iter(
                (0..SIDE.pow(3)).map(|index| [index, index / SIDE, index / SIDE / SIDE].map(code)),
            );
            let (mut inks, mut printed) = (vec![[0; 4]; wanted.len()], wanted.clone());
            let separation = self.separation(Depth::U16);
            separation.to_inks()?.transform_pixels(&wanted, &mut inks);
            let back = Rendering { intent: Intent::RelativeColorimetric, compensate: true };
            Separation { rendering: back, ..separation }.to_lab()?.transform_pixels(&inks, &mut printed);
            let entries = wanted
                .iter()
                .zip(printed)
                .map(|(from, to)| entry(from.map(u16::to_unit), to.map(u16::to_unit)));
            Ok(PointOp::Cube(Arc::new(Cube { side: SIDE, entries: entries.collect(), is_trilinear: true })))
        };
        let key = format!("{name} {:?} {}", self.rendering, crc32fast::hash(self.profile.icc()));
        Result::clone(&TABLES.get(&key, make))
    }
}
