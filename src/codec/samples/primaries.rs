//! Linear light whose primaries are given by their x and y, as OpenEXR and Radiance give them.

use moxcms::{ColorProfile, Matrix3d, Xyzd};

use crate::base::matrix::{self, Matrix};

/// The x and y of red, green, blue and white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primaries(pub [[f64; 2]; 4]);

/// The white of ICC's connection space, as XYZ.
const D50: [f64; 3] = [0.9642, 1.0, 0.8249];
/// From XYZ to the responses of Bradford's model of the eye.
const BRADFORD: Matrix = [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];

impl Primaries {
    pub const REC_709: Self = Self([[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], [0.3127, 0.329]]);
    /// Those of channels that are X, Y and Z themselves.
    pub const XYZ: Self = Self([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]]);

    pub fn is_near(self, other: Self) -> bool {
        self.0.as_flattened().iter().zip(other.0.as_flattened()).all(|(a, b)| (a - b).abs() < 0.002)
    }

    /// From XYZ, in which `white` looks neutral, to Rec. 709.
    pub fn xyz_to_rec_709(white: [f64; 2]) -> Matrix {
        matrix::chained(adaptation(xyz_of(white), D50), matrix::inverse(Self::REC_709.to_d50()))
    }

    /// A profile of linear light with these primaries, without its name. `None` if they span no colours.
    pub fn to_profile(self) -> Option<ColorProfile> {
        // A profile's numbers have 16 bits before the point.
        let colorants =
            Some(self.to_d50()).filter(|all| all.as_flattened().iter().all(|entry| entry.abs() < 1000.0))?;
        let mut profile = ColorProfile::new_srgb();
        [profile.red_colorant, profile.green_colorant, profile.blue_colorant] =
            matrix::transposed(colorants).map(|[x, y, z]| Xyzd { x, y, z });
        profile.chromatic_adaptation = Some(Matrix3d { v: adaptation(xyz_of(self.0[3]), D50) });
        profile.cicp = None;
        Some(profile)
    }

    /// Those of a profile that has any. Where it does not say what white it was adapted from, that is D65.
    #[cfg(feature = "exr")]
    pub fn of_profile(icc: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(icc).ok().filter(|profile| profile.red_trc.is_some())?;
        let xy = |[x, y, z]: [f64; 3]| [x, y].map(|each| each / (x + y + z));
        let stated =
            profile.chromatic_adaptation.map(|adapted| xy(matrix::apply(matrix::inverse(adapted.v), D50)));
        let is_a_light = |[x, y]: &[f64; 2]| (0.27..0.36).contains(x) && (y - x - 0.012).abs() < 0.015;
        let white = stated.filter(is_a_light).unwrap_or(Self::REC_709.0[3]);
        let to_xyz = matrix::chained(profile.colorant_matrix().v, adaptation(D50, xyz_of(white)));
        let [red, green, blue] = matrix::transposed(to_xyz).map(xy);
        matrix::is_finite(matrix::inverse(to_xyz)).then_some(Self([red, green, blue, white]))
    }

    /// To XYZ, adapted to D50. It divides by no primary's y, which may be zero.
    fn to_d50(self) -> Matrix {
        let [red, green, blue, white] = self.0;
        let columns = matrix::transposed([red, green, blue].map(|[x, y]| [x, y, 1.0 - x - y]));
        let strengths = matrix::apply(matrix::inverse(columns), xyz_of(white));
        matrix::chained(matrix::chained(matrix::diagonal(strengths), columns), adaptation(xyz_of(white), D50))
    }
}

fn xyz_of([x, y]: [f64; 2]) -> [f64; 3] {
    [x / y, 1.0, (1.0 - x - y) / y]
}

/// From colours under one white to those that look the same under another.
fn adaptation(from: [f64; 3], to: [f64; 3]) -> Matrix {
    let [from, to] = [from, to].map(|white| matrix::apply(BRADFORD, white));
    let gains = matrix::diagonal([0, 1, 2].map(|cone| to[cone] / from[cone]));
    matrix::chained(matrix::chained(BRADFORD, gains), matrix::inverse(BRADFORD))
}
