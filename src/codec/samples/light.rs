//! sRGB's curve, for the colours that are converted as they are read.

pub fn srgb_of_light(light: f32) -> f32 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

pub fn light_of_srgb(value: f32) -> f32 {
    if value <= 0.040_45 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Linear sRGB of XYZ under D50. It is below 0 or above 1 for a colour that sRGB lacks.
pub fn light_of_xyz(xyz: [f32; 3]) -> [f32; 3] {
    // Adapted by the Bradford method.
    const ROWS: [[f32; 3]; 3] =
        [[3.133_92, -1.616_87, -0.490_80], [-0.978_79, 1.916_14, 0.033_47], [0.071_95, -0.228_99, 1.405_77]];
    ROWS.map(|row| row[0] * xyz[0] + row[1] * xyz[1] + row[2] * xyz[2])
}
