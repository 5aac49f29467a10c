//! The point operations that develop a camera's own colours into a picture.

use std::sync::LazyLock;

use super::profile::Profile;
use crate::base::matrix;
use crate::codec::Camera;
use crate::graph::{Curve, PointOp};

/// What is left out is as the camera had it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Development {
    pub look: Option<Look>,
    /// The light that the picture is balanced for.
    pub kelvin: Option<f64>,
    pub tint: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Look {
    /// With a tone curve like a camera's own.
    #[default]
    Camera,
    Neutral,
}

impl Look {
    pub const ALL: [Self; 2] = [Self::Camera, Self::Neutral];

    pub fn name(self) -> &'static str {
        if self == Self::Camera { "camera" } else { "neutral" }
    }
}

/// The curve's table spans this many times the sensor's white, by square roots.
const BRIGHTEST: f64 = 4.0;

impl Development {
    /// From a raw file's pixels to those of its profile, which has sRGB's curve.
    pub fn operations(self, camera: &Camera) -> Vec<PointOp> {
        static CAMERA_CURVE: LazyLock<Curve> = LazyLock::new(|| {
            let srgb = Profile::srgb();
            Curve::sampled(|root| srgb.transfer().colour_of([camera_curve(root * root * BRIGHTEST); 3])[0])
        });
        let to_light = PointOp::Matrix(matrix::narrowed(camera.to_wide_gamut(self.kelvin, self.tint)));
        let curves = match self.look.unwrap_or_default() {
            Look::Camera => {
                vec![Curve::gamma(0.5), Curve::line(BRIGHTEST.sqrt().recip(), 0.0), CAMERA_CURVE.clone()]
            }
            Look::Neutral => Profile::srgb().transfer().encode.clone(),
        };
        [PointOp::Curve(Curve::gamma(2.0)), to_light]
            .into_iter()
            .chain(curves.into_iter().map(PointOp::Curve))
            .collect()
    }
}

/// Cameras expose middle grey at about a tenth of the sensor's white. This brings it to 18%, and
/// white to 1. What was rebuilt beyond white goes on a little above 1, where later steps can find it.
fn camera_curve(light: f64) -> f64 {
    let steepened = 0.95 * light.powf(1.45) + 0.05 * light;
    1.23 * steepened / (steepened + 0.23)
}
