//! Made-up profiles of each kind that has tables, as bytes.

use moxcms::{
    ColorProfile, DataColorSpace, LutDataType, LutMultidimensionalType, LutStore, LutType, LutWarehouse,
    Matrix3d, ProfileClass, ToneReprCurve, Vector3d, Xyzd,
};

const D50: [f64; 3] = [0.9642, 1.0, 0.8249];

/// A device with Adobe RGB's primaries and a black that is not quite black.
fn xyz_of(light: [f64; 3], black: f64) -> [f64; 3] {
    let xyz = ColorProfile::new_adobe_rgb().colorant_matrix().mul_vector(Vector3d { v: light }).v;
    [0, 1, 2].map(|c| black * D50[c] + (1.0 - black) * xyz[c])
}

fn light_of(xyz: [f64; 3], black: f64) -> [f64; 3] {
    let v = [0, 1, 2].map(|c| (xyz[c] - black * D50[c]) / (1.0 - black));
    ColorProfile::new_adobe_rgb().colorant_matrix().inverse().mul_vector(Vector3d { v }).v
}

/// As a `lut16` tag codes Lab.
fn coded_lab(xyz: [f64; 3]) -> [f64; 3] {
    let [x, y, z] = [0, 1, 2]
        .map(|c| xyz[c] / D50[c])
        .map(|t| if t > 0.008_856 { t.cbrt() } else { 7.787 * t + 16.0 / 116.0 });
    [(116.0 * y - 16.0) / 100.0, (500.0 * (x - y) + 128.0) / 255.0, (200.0 * (y - z) + 128.0) / 255.0]
        .map(|code| code * 65280.0 / 65535.0)
}

fn xyz_of_coded(codes: &[f64]) -> [f64; 3] {
    let y = (100.0 * codes[0] + 16.0) / 116.0;
    let roots = [y + (255.0 * codes[1] - 128.0) / 500.0, y, y - (255.0 * codes[2] - 128.0) / 200.0];
    [0, 1, 2].map(|c| {
        D50[c] * if roots[c] > 0.2069 { roots[c].powi(3) } else { (roots[c] - 16.0 / 116.0) / 7.787 }
    })
}

fn words(values: impl IntoIterator<Item = f64>) -> Vec<u16> {
    values.into_iter().map(|value| (value * 65535.0).round() as u16).collect()
}

/// The last input changes fastest.
fn grid(sides: &[usize], entry: impl Fn(&[f64]) -> [f64; 3]) -> LutStore {
    let mut values = Vec::new();
    for mut index in 0..sides.iter().product() {
        let mut node = vec![0.0; sides.len()];
        for axis in (0..sides.len()).rev() {
            node[axis] = (index % sides[axis]) as f64 / (sides[axis] - 1) as f64;
            index /= sides[axis];
        }
        values.extend(entry(&node));
    }
    LutStore::Store16(words(values))
}

fn lut16(
    inputs: usize,
    side: usize,
    input_gamma: f64,
    entry: impl Fn(&[f64]) -> [f64; 3],
) -> Option<LutWarehouse> {
    let input_curve = words((0..4096).map(|index| (f64::from(index) / 4095.0).powf(input_gamma)));
    Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: inputs as u8,
        num_output_channels: 3,
        num_clut_grid_points: side as u8,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 4096,
        num_output_table_entries: 2,
        input_table: LutStore::Store16(input_curve.repeat(inputs)),
        clut_table: grid(&vec![side; inputs], entry),
        output_table: LutStore::Store16([0, 65535].repeat(3)),
        lut_type: LutType::Lut16,
    }))
}

fn blank(class: ProfileClass, space: DataColorSpace, pcs: DataColorSpace) -> ColorProfile {
    let mut model = ColorProfile::default();
    model.profile_class = class;
    model.color_space = space;
    model.pcs = pcs;
    model.white_point = Xyzd { x: D50[0], y: D50[1], z: D50[2] };
    model.media_white_point = Some(Xyzd { x: 0.87, y: 0.9, z: 0.7 });
    model
}

fn as_version_2(model: &ColorProfile) -> Vec<u8> {
    let mut icc = model.encode().unwrap();
    icc[8..10].copy_from_slice(&[2, 0x40]);
    icc
}

/// For linear samples, with a coarse table, as an IT8 calibration gives.
pub(super) fn scanner() -> Vec<u8> {
    let mut model = blank(ProfileClass::InputDevice, DataColorSpace::Rgb, DataColorSpace::Lab);
    model.lut_a_to_b_perceptual =
        lut16(3, 17, 1.0 / 2.4, |rgb| coded_lab(xyz_of([0, 1, 2].map(|c| rgb[c].powf(2.4)), 0.0)));
    as_version_2(&model)
}

/// It has tables both ways, and its perceptual ones are lighter.
pub(super) fn printer() -> Vec<u8> {
    let mut model = blank(ProfileClass::OutputDevice, DataColorSpace::Rgb, DataColorSpace::Lab);
    let there =
        |gamma| lut16(3, 18, 1.0, |rgb| coded_lab(xyz_of([0, 1, 2].map(|c| rgb[c].powf(gamma)), 0.02)));
    let back = |gamma: f64| {
        lut16(3, 33, 1.0, |lab| {
            light_of(xyz_of_coded(lab), 0.02).map(|light| light.clamp(0.0, 1.0).powf(1.0 / gamma))
        })
    };
    model.lut_a_to_b_perceptual = there(1.6);
    model.lut_a_to_b_colorimetric = there(2.0);
    model.lut_b_to_a_perceptual = back(1.6);
    model.lut_b_to_a_colorimetric = back(2.0);
    as_version_2(&model)
}

/// Version 4, to XYZ, with every kind of stage and a table whose sides differ.
pub(super) fn camera() -> Vec<u8> {
    let mut model = blank(ProfileClass::InputDevice, DataColorSpace::Rgb, DataColorSpace::Xyz);
    let gammas = |gamma| vec![ToneReprCurve::Parametric(vec![gamma]); 3];
    let mut grid_points = [0; 16];
    grid_points[..3].copy_from_slice(&[9, 17, 5]);
    let colorants = ColorProfile::new_display_p3().colorant_matrix();
    model.lut_a_to_b_perceptual = Some(LutWarehouse::Multidimensional(LutMultidimensionalType {
        num_input_channels: 3,
        num_output_channels: 3,
        grid_points,
        clut: Some(grid(&[9, 17, 5], |rgb| {
            [0.9 * rgb[0] + 0.1 * rgb[1] * rgb[1], rgb[1], 0.8 * rgb[2] + 0.2 * rgb[0]]
        })),
        a_curves: gammas(1.1),
        m_curves: gammas(2.0),
        b_curves: gammas(1.0),
        matrix: Matrix3d { v: colorants.v.map(|row| row.map(|value| value * 0.495)) },
        bias: Vector3d { v: D50.map(|white| white * 0.005) },
    }));
    model.encode().unwrap()
}

/// Its inks lie outside sRGB, and its black is grey.
pub(super) fn press() -> Vec<u8> {
    let mut model = blank(ProfileClass::InputDevice, DataColorSpace::Cmyk, DataColorSpace::Lab);
    let table = |gamma: f64| {
        lut16(4, 9, 0.9, |inks| {
            coded_lab(xyz_of([0, 1, 2].map(|c| ((1.0 - 0.9 * inks[c]) * (1.0 - inks[3])).powf(gamma)), 0.015))
        })
    };
    model.lut_a_to_b_perceptual = table(1.6);
    model.lut_a_to_b_colorimetric = table(2.0);
    as_version_2(&model)
}

/// Grey whose curve gives lightness and not light.
pub(super) fn lightness() -> Vec<u8> {
    let mut model = ColorProfile::new_gray_with_gamma(1.0);
    model.pcs = DataColorSpace::Lab;
    model.encode().unwrap()
}
