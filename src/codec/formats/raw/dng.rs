//! What a DNG's own tags say. The unpacking crate would decode the whole file to tell it.

use super::gain_map;
use super::sensor::Framing;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::base::matrix::{self, Matrix};
use crate::base::warning::{Topic, Warning};
use crate::codec::camera::Camera;
use crate::codec::errors::damaged;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};

const CROP_ORIGIN: u16 = 50719;
const CROP_SIZE: u16 = 50720;
/// For each of two lights: its code, the matrix of the model, and that of this one camera.
const CALIBRATIONS: [[u16; 3]; 2] = [[50778, 50721, 50723], [50779, 50722, 50724]];
const ANALOG_BALANCE: u16 = 50727;
const AS_SHOT_NEUTRAL: u16 = 50728;
const AS_SHOT_WHITE: u16 = 50729;
const BASELINE_EXPOSURE: u16 = 50730;
const ACTIVE_AREA: u16 = 50829;
/// The corrections for before, on and after the linear mosaic.
const OPCODE_LISTS: [u16; 3] = [51008, 51009, 51022];

/// The temperature of a light that EXIF has this code for.
pub fn kelvin_of(light: usize) -> f64 {
    match light {
        3 | 17 => 2856.0,
        24 => 3200.0,
        15 => 3500.0,
        2 | 14 => 4200.0,
        13 | 18 | 23 => 5000.0,
        1 | 4 | 9 | 20 => 5500.0,
        11 | 22 => 7500.0,
        _ => 6504.0,
    }
}

pub fn matrix_of(entries: &[f64]) -> Option<Matrix> {
    entries.as_chunks().0.try_into().ok()
}

pub fn camera(main: &Ifd<InputFile>) -> Camera {
    let reals = |tag| main.reals(tag).unwrap_or_default();
    let balance = matrix::diagonal(reals(ANALOG_BALANCE).try_into().unwrap_or([1.0; 3]));
    let calibrated = |[light, model, own]: [u16; 3]| {
        let parts = [
            matrix_of(&reals(model))?,
            matrix_of(&reals(own)).unwrap_or(matrix::diagonal([1.0; 3])),
            balance,
        ];
        Some((kelvin_of(main.integer(light, 0).unwrap_or(0)), parts.into_iter().reduce(matrix::chained)?))
    };
    let matrices = Vec::from_iter(CALIBRATIONS.into_iter().filter_map(calibrated));
    let neutral = match (&reals(AS_SHOT_WHITE)[..], matrices.last()) {
        (&[x, y], Some(&(_, matrix))) => Some(matrix::apply(matrix, [x / y, 1.0, (1.0 - x - y) / y])),
        // It has no colours to balance.
        (_, None) => Some([1.0; 3]),
        _ => None,
    };
    Camera::new(
        matrices,
        reals(AS_SHOT_NEUTRAL).try_into().ok().or(neutral),
        reals(BASELINE_EXPOSURE).first().copied().unwrap_or(0.0),
    )
}

pub fn framing(directories: &[Ifd<InputFile>], warnings: &mut Vec<Warning>) -> Result<Framing> {
    let is_sensor = |ifd: &&Ifd<InputFile>| {
        ifd.has(tag::WIDTH) && ifd.integer(tag::SUBFILE_TYPE, 0).is_ok_and(|kind| kind == 0)
    };
    let sensor =
        directories.iter().find(is_sensor).ok_or_else(|| damaged("it holds no data from a sensor"))?;
    let whole = Rect::new(0, 0, sensor.integer(tag::WIDTH, 0)?, sensor.integer(tag::HEIGHT, 0)?);
    whole.size().within_limits()?;
    let numbers = |tag| {
        Vec::from_iter(sensor.reals(tag).unwrap_or_default().into_iter().map(|number| number as u32 as usize))
    };
    let active = if let [top, left, bottom, right] = numbers(ACTIVE_AREA)[..] {
        Rect::spanning(left..right, top..bottom)
    } else {
        whole
    };
    let crop = match (&numbers(CROP_ORIGIN)[..], &numbers(CROP_SIZE)[..]) {
        (&[x, y], &[width, height]) => Rect::new(active.x + x, active.y + y, width, height),
        _ => active,
    };
    let [early, (gain_maps, has_others), late] =
        OPCODE_LISTS.map(|tag| gain_map::parse(&sensor.bytes(tag).ok().flatten().unwrap_or_default()));
    if has_others || [early, late].iter().any(|(maps, has_others)| *has_others || !maps.is_empty()) {
        warnings.push(Warning::new(
            Topic::PartLeftOut,
            "the corrections that it lists for its lens or its dead pixels are not applied",
        ));
    }
    Ok(Framing { crop: crop.intersection(active).intersection(whole), gain_maps })
}
