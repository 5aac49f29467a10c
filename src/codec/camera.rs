//! The colours of a camera, by the model of the DNG specification.

use crate::base::matrix::{self, Matrix};

/// A raw file's pixels are the square roots of the camera's own colours, balanced as shot and divided
/// by this. So they keep what lies beyond white.
pub(super) const HEADROOM: f32 = 4.0;

/// From Rec. 2020, the gamut that raw files are developed into, to XYZ.
pub(super) const WIDE_TO_XYZ: Matrix =
    [[0.636958, 0.144617, 0.168881], [0.262700, 0.677998, 0.059302], [0.0, 0.028073, 1.060985]];
/// From XYZ to the responses that the eye adapts.
const BRADFORD: Matrix = [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];
/// Tint is the distance from the glow of a hot body, in CIE 1960 uv, times this.
const TINT_SCALE: f64 = 3000.0;

#[derive(Debug)]
pub(crate) struct Camera {
    /// From XYZ to its colours, under lights of these temperatures. There is at least one.
    matrices: Vec<(f64, Matrix)>,
    /// What a white thing gave in each channel, with 1 for the strongest.
    pub(super) neutral: [f64; 3],
    /// The temperature and tint of that light.
    pub as_shot: [f64; 2],
    /// The gain that its maker intends.
    gain: f64,
}

impl Camera {
    pub const KELVINS: [f64; 2] = [2000.0, 15000.0];
    pub const LARGEST_TINT: f64 = 150.0;

    /// Without a matrix, its colours are taken as the wide gamut's. Without a neutral, it was shot in daylight.
    pub(super) fn new(mut matrices: Vec<(f64, Matrix)>, neutral: Option<[f64; 3]>, stops: f64) -> Self {
        matrices.retain(|&(_, matrix)| matrix::is_finite(matrix::inverse(matrix)));
        matrices.sort_by(|a, b| a.0.total_cmp(&b.0));
        if matrices.is_empty() {
            matrices.push((6504.0, matrix::inverse(WIDE_TO_XYZ)));
        }
        let gain = if stops.abs() < 10.0 { stops.exp2() } else { 1.0 };
        let mut camera = Self { matrices, neutral: [1.0; 3], as_shot: [5500.0, 10.0], gain };
        let neutral = neutral.filter(|neutral| neutral.iter().all(|each| (1e-3..1e3).contains(each)));
        let neutral = neutral.unwrap_or_else(|| camera.neutral_under(camera.as_shot));
        camera.neutral = neutral.map(|each| each / neutral[0].max(neutral[1]).max(neutral[2]));
        // The matrix depends on the light, which is found by the matrix.
        for _ in 0..5 {
            camera.as_shot =
                light_of(matrix::apply(matrix::inverse(camera.matrix_at(camera.as_shot[0])), neutral));
        }
        camera
    }

    /// From the squares of a raw file's pixels to the linear light of the wide gamut, balanced for a light.
    pub fn to_wide_gamut(&self, kelvin: Option<f64>, tint: Option<f64>) -> Matrix {
        let light = [kelvin.unwrap_or(self.as_shot[0]), tint.unwrap_or(self.as_shot[1])];
        let neutral = if kelvin.or(tint).is_some() { self.neutral_under(light) } else { self.neutral };
        let to_responses = matrix::chained(matrix::inverse(self.matrix_at(light[0])), BRADFORD);
        let [white, wide_white] =
            [(to_responses, neutral), (matrix::chained(WIDE_TO_XYZ, BRADFORD), [1.0; 3])]
                .map(|(to, white)| matrix::apply(to, white));
        // Green keeps its exposure under any light.
        let gain = self.gain * f64::from(HEADROOM) * neutral[1] / self.neutral[1];
        let steps = [
            to_responses,
            matrix::diagonal([0, 1, 2].map(|c| gain * wide_white[c] / white[c])),
            matrix::inverse(matrix::chained(WIDE_TO_XYZ, BRADFORD)),
        ];
        steps.into_iter().fold(matrix::diagonal(self.neutral), matrix::chained)
    }

    fn neutral_under(&self, [kelvin, tint]: [f64; 2]) -> [f64; 3] {
        let ([u, v], [across, up]) = (glow(kelvin), towards_green(kelvin));
        let (u, v) = (u + across * tint / TINT_SCALE, v + up * tint / TINT_SCALE);
        let xyz = [1.5 * u / v, 1.0, ((4.0 - u - 10.0 * v) / (2.0 * v)).max(0.02)];
        matrix::apply(self.matrix_at(kelvin), xyz).map(|each| each.max(0.01))
    }

    /// Between two lights, matrices are mixed by the inverse of the temperature.
    fn matrix_at(&self, kelvin: f64) -> Matrix {
        let ((low, warm), (high, cool)) = (self.matrices[0], self.matrices[self.matrices.len() - 1]);
        let share = if high > low {
            ((1.0 / low - 1.0 / kelvin) / (1.0 / low - 1.0 / high)).clamp(0.0, 1.0)
        } else {
            1.0
        };
        [0, 1, 2].map(|row| {
            [0, 1, 2].map(|column| warm[row][column] + share * (cool[row][column] - warm[row][column]))
        })
    }
}

/// The colour of a hot body in CIE 1960 uv, by Krystek's formula.
fn glow(t: f64) -> [f64; 2] {
    [
        (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7))
            / (1.0 + t * (8.42420235e-4 + t * 7.08145163e-7)),
        (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8))
            / (1.0 + t * (-2.89741816e-5 + t * 1.61456053e-7)),
    ]
}

/// The unit vector that is square to those colours there.
fn towards_green(kelvin: f64) -> [f64; 2] {
    let (here, hotter) = (glow(kelvin), glow(kelvin + 1.0));
    let [u, v] = [hotter[0] - here[0], hotter[1] - here[1]];
    [v, -u].map(|along| along / u.hypot(v))
}

/// The temperature and tint of a light.
fn light_of([x, y, z]: [f64; 3]) -> [f64; 2] {
    let [u, v] = [4.0 * x, 6.0 * y].map(|part| part / (x + 15.0 * y + 3.0 * z));
    let from_glow = |kelvin: f64| {
        let ([own_u, own_v], [across, up]) = (glow(kelvin), towards_green(kelvin));
        ((u - own_u) * across + (v - own_v) * up, (v - own_v) * across - (u - own_u) * up)
    };
    let [mut low, mut high] = Camera::KELVINS;
    for _ in 0..24 {
        let middle = (low + high) / 2.0;
        *if from_glow(middle).1 > 0.0 { &mut low } else { &mut high } = middle;
    }
    [low, (from_glow(low).0 * TINT_SCALE).clamp(-Camera::LARGEST_TINT, Camera::LARGEST_TINT)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_lights_have_their_temperatures_and_come_out_white() {
        for (xyz, kelvin, tint) in
            [([1.0985, 1.0, 0.3558], 2856.0, 0.0), ([0.9505, 1.0, 1.0888], 6504.0, 9.6)]
        {
            let camera = Camera::new(vec![(5000.0, matrix::diagonal([1.0; 3]))], Some(xyz), 0.0);
            assert!(
                (camera.as_shot[0] - kelvin).abs() < 25.0 && (camera.as_shot[1] - tint).abs() < 1.0,
                "{:?}",
                camera.as_shot
            );
            for named in [None, Some(camera.as_shot[0])] {
                let white = matrix::apply(camera.to_wide_gamut(named, None), [1.0 / f64::from(HEADROOM); 3]);
                assert!(white.iter().all(|each| (each - 1.0).abs() < 1e-3), "{white:?}");
            }
            let warmer = matrix::apply(camera.to_wide_gamut(Some(kelvin * 1.3), None), [0.1; 3]);
            assert!(warmer[0] > 1.1 * warmer[2], "{warmer:?}");
        }
    }
}
