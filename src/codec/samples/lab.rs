//! CIELAB under D50, and its conversion to linear sRGB.

use super::light::light_of_xyz;

pub fn lab_to_light(colour: &mut [f32; 4], signed: bool, white: f32) {
    let [lightness, a, b] = if white == 1.0 {
        [colour[0], colour[1], colour[2]]
    } else {
        let axis = |unit: f32| match (unit * white).round() * 256.0 / (white + 1.0) {
            code if !signed => code - 128.0,
            code if code >= 128.0 => code - 256.0,
            code => code,
        };
        [colour[0] * 100.0, axis(colour[1]), axis(colour[2])]
    };
    let y = (lightness + 16.0) / 116.0;
    let [x, y, z] = [y + a / 500.0, y, y - b / 200.0].map(|root| {
        if root > 6.0 / 29.0 { root * root * root } else { (root - 4.0 / 29.0) * (108.0 / 841.0) }
    });
    colour[..3].copy_from_slice(&light_of_xyz([0.9642 * x, y, 0.8249 * z]));
}
