//! A profile's look-up tables, restated stage by stage as point operations.
//!
//! Sampling a whole conversion into one table would be simpler, but such a table misses the corners
//! of the profile's own, and that tints greys.

use std::sync::Arc;

use moxcms::{
    ColorProfile, DataColorSpace, LutDataType, LutMultidimensionalType, LutStore, LutType, LutWarehouse,
    Matrix3d, ToneReprCurve,
};

use super::transfer::as_curve;
use crate::codec::Intent;
use crate::graph::{Cube, Curve, PointOp, Power};

/// The white of ICC's connection space, as XYZ.
pub(super) const D50: [f64; 3] = [0.9642, 1.0, 0.8249];
/// The XYZ that a table's 1 stands for.
const LARGEST_XYZ: f64 = 65535.0 / 32768.0;
/// A table whose sides differ is resampled to about this many intervals a side.
const FINE_INTERVALS: usize = 64;
/// From Lab's cube roots to light.
const CUBED: Power = Power {
    knee: 6.0 / 29.0,
    slope: 108.0 / 841.0,
    toe: -108.0 / 841.0 * 4.0 / 29.0,
    scale: 1.0,
    offset: 0.0,
    exponent: 3.0,
    gain: 1.0,
    lift: 0.0,
};

/// From device values to XYZ, if the profile has a sound table for that.
pub(super) fn to_xyz(model: &ColorProfile, intent: Intent) -> Option<Vec<PointOp>> {
    let tables = [&model.lut_a_to_b_perceptual, &model.lut_a_to_b_colorimetric, &model.lut_a_to_b_saturation];
    let table = table_for(tables, intent)?;
    let mut ops = match table {
        LutWarehouse::Lut(table) => old_style(table, false)?,
        LutWarehouse::Multidimensional(table) => {
            let [a_curves, grid, m_curves, matrix, b_curves] = new_style(table, false)?;
            [a_curves, grid, m_curves, matrix, b_curves].concat()
        }
    };
    if model.pcs == DataColorSpace::Lab {
        ops.extend(lab_to_xyz(is_legacy(table)));
    } else {
        ops.push(PointOp::Curve(Curve::line(LARGEST_XYZ, 0.0)));
    }
    Some(ops)
}

/// From XYZ to device values, if the profile has a sound table for that.
pub(super) fn from_xyz(model: &ColorProfile, intent: Intent) -> Option<Vec<PointOp>> {
    let tables = [&model.lut_b_to_a_perceptual, &model.lut_b_to_a_colorimetric, &model.lut_b_to_a_saturation];
    let table = table_for(tables, intent)?;
    let is_lab = model.pcs == DataColorSpace::Lab;
    let mut ops = if is_lab {
        xyz_to_lab(is_legacy(table))
    } else {
        vec![PointOp::Curve(Curve::line(1.0 / LARGEST_XYZ, 0.0))]
    };
    // Greys run along an edge of a Lab table and not along its diagonal, so it is read trilinearly.
    ops.extend(match table {
        LutWarehouse::Lut(table) => old_style(table, is_lab)?,
        LutWarehouse::Multidimensional(table) => {
            let [a_curves, grid, m_curves, matrix, b_curves] = new_style(table, is_lab)?;
            [b_curves, matrix, m_curves, grid, a_curves].concat()
        }
    });
    Some(ops)
}

/// The perceptual table stands in for a missing one.
fn table_for(
    [perceptual, colorimetric, saturation]: [&Option<LutWarehouse>; 3],
    intent: Intent,
) -> Option<&LutWarehouse> {
    let own = match intent {
        Intent::Perceptual => perceptual,
        Intent::Saturation => saturation,
        _ => colorimetric,
    };
    own.as_ref().or(perceptual.as_ref())
}

/// Whether its codes for Lab are those of version 2, which end a little short of 1.
fn is_legacy(table: &LutWarehouse) -> bool {
    matches!(table, LutWarehouse::Lut(table) if table.lut_type == LutType::Lut16)
}

/// From Lab's codes, which run from 0 to 1.
pub(super) fn lab_to_xyz(is_legacy: bool) -> Vec<PointOp> {
    let (zero, one) = lab_range(is_legacy);
    vec![
        PointOp::Curve(line_between(zero, one)),
        PointOp::Matrix([[1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, -1.0]]),
        PointOp::Curve(Curve::Power([CUBED; 3])),
        PointOp::Curve(Curve::gains(D50)),
    ]
}

pub(super) fn xyz_to_lab(is_legacy: bool) -> Vec<PointOp> {
    let (zero, one) = lab_range(is_legacy);
    vec![
        PointOp::Curve(Curve::stretch([0.0; 3], D50)),
        PointOp::Curve(Curve::Power([CUBED.inverse(); 3])),
        PointOp::Matrix([[0.0, 1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, -1.0]]),
        PointOp::Curve(Curve::stretch(zero, one)),
    ]
}

/// What the codes 0 and 1 stand for, as (L + 16) / 116, a / 500 and b / 200.
fn lab_range(is_legacy: bool) -> ([f64; 3], [f64; 3]) {
    let top = if is_legacy { 65535.0 / 65280.0 } else { 1.0 };
    let at = |code: f64| {
        let axis = 255.0 * code - 128.0;
        [(100.0 * code + 16.0) / 116.0, axis / 500.0, axis / 200.0]
    };
    (at(0.0), at(top))
}

fn line_between(zero: [f64; 3], one: [f64; 3]) -> Curve {
    Curve::Line {
        scale: [0, 1, 2].map(|c| (one[c] - zero[c]) as f32),
        offset: zero.map(|value| value as f32),
    }
}

/// The stages of a `lut8` or `lut16` tag.
fn old_style(table: &LutDataType, trilinear: bool) -> Option<Vec<PointOp>> {
    if (table.num_input_channels, table.num_output_channels) != (3, 3) {
        return None;
    }
    let curves_of = |store: &LutStore| {
        let samples = words(store);
        let each = samples.chunks((samples.len() / 3).max(1));
        curves(&each.map(|curve| ToneReprCurve::Lut(curve.to_vec())).collect::<Vec<_>>())
    };
    let grid = cube(&table.clut_table, [table.num_clut_grid_points.into(); 3], trilinear)?;
    Some(
        [matrix(table.matrix), curves_of(&table.input_table)?, vec![grid], curves_of(&table.output_table)?]
            .concat(),
    )
}

/// The five stages of a `lutAToB` or `lutBToA` tag, from the device's side. Any may be empty.
fn new_style(table: &LutMultidimensionalType, trilinear: bool) -> Option<[Vec<PointOp>; 5]> {
    if (table.num_input_channels, table.num_output_channels) != (3, 3) {
        return None;
    }
    let grid = match &table.clut {
        Some(store) => vec![cube(store, [0, 1, 2].map(|axis| table.grid_points[axis].into()), trilinear)?],
        None => Vec::new(),
    };
    let mut matrix = matrix(table.matrix);
    matrix
        .push(PointOp::Curve(Curve::Line { scale: [1.0; 3], offset: table.bias.v.map(|bias| bias as f32) }));
    Some([curves(&table.a_curves)?, grid, curves(&table.m_curves)?, matrix, curves(&table.b_curves)?])
}

fn curves(curves: &[ToneReprCurve]) -> Option<Vec<PointOp>> {
    let curve = match curves {
        [] => return Some(Vec::new()),
        [red, green, blue] => as_curve([red, green, blue]),
        _ => return None,
    };
    Some(if curve == Curve::gamma(1.0) { Vec::new() } else { vec![PointOp::Curve(curve)] })
}

pub(super) fn matrix(matrix: Matrix3d) -> Vec<PointOp> {
    if matrix.v == Matrix3d::IDENTITY.v {
        return Vec::new();
    }
    vec![PointOp::Matrix(matrix.v.map(|row| row.map(|value| value as f32)))]
}

fn words(store: &LutStore) -> Vec<u16> {
    match store {
        LutStore::Store8(bytes) => bytes.iter().map(|&byte| u16::from(byte) * 257).collect(),
        LutStore::Store16(words) => words.clone(),
    }
}

fn cube(store: &LutStore, sides: [usize; 3], is_trilinear: bool) -> Option<PointOp> {
    let samples = words(store);
    if sides.iter().any(|&side| side < 2) || samples.len() != 3 * sides.iter().product::<usize>() {
        return None;
    }
    let intervals = sides.into_iter().max()? - 1;
    let stands = sides == [intervals + 1; 3];
    let side = 1 + intervals * if stands { 1 } else { (FINE_INTERVALS / intervals).max(1) };
    let mut entries = Vec::with_capacity(side.pow(3));
    for index in 0..side.pow(3) {
        let node = [index % side, index / side % side, index / (side * side)];
        let position = [0, 1, 2].map(|axis| (node[axis] * (sides[axis] - 1)) as f32 / (side - 1) as f32);
        entries.push(interpolate(samples.as_chunks().0, sides, position));
    }
    Some(PointOp::Cube(Arc::new(Cube { side, entries, is_trilinear })))
}

/// Trilinear. In a profile's table, the last channel changes fastest.
fn interpolate(entries: &[[u16; 3]], sides: [usize; 3], position: [f32; 3]) -> [f32; 3] {
    let mut sum = [0.0; 3];
    for corner in 0..8 {
        let (mut index, mut weight) = (0, 1.0 / 65535.0);
        for axis in 0..3 {
            let cell = (position[axis] as usize).min(sides[axis] - 2);
            let (across, step) = (position[axis] - cell as f32, corner >> axis & 1);
            index = index * sides[axis] + cell + step;
            weight *= if step == 1 { across } else { 1.0 - across };
        }
        for (sum, &value) in sum.iter_mut().zip(&entries[index]) {
            *sum += weight * f32::from(value);
        }
    }
    sum
}
