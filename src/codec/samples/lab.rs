//! CIELAB under D50, and its conversion to sRGB.

pub fn lab_to_srgb(colour: &mut [f32; 4], signed: bool, white: f32) {
    /// From XYZ relative to D50 white, adapted by the Bradford method.
    const TO_LINEAR: [[f32; 3]; 3] =
        [[3.021_73, -1.616_87, -0.404_86], [-0.943_75, 1.916_14, 0.027_61], [0.069_37, -0.228_99, 1.159_62]];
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
    let xyz = [y + a / 500.0, y, y - b / 200.0].map(|root| {
        if root > 6.0 / 29.0 { root * root * root } else { (root - 4.0 / 29.0) * (108.0 / 841.0) }
    });
    for (out, row) in colour.iter_mut().zip(TO_LINEAR) {
        let light = (row[0] * xyz[0] + row[1] * xyz[1] + row[2] * xyz[2]).clamp(0.0, 1.0);
        *out = if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    }
}
