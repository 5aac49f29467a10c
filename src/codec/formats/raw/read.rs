//! Opens a raw file: its picture's size, its camera's colours, and its metadata.

use std::sync::Arc;

use rawler::RawImage;

use super::sensor::{Framing, Pattern};
use super::source::Demosaiced;
use super::{dng, unpack, wholeness};
use crate::base::error::Result;
use crate::base::warning::{Topic, Warning};
use crate::codec::camera::Camera;
use crate::codec::errors::check_room;
use crate::codec::format::PictureHeader;
use crate::codec::formats::whole::abandonable;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, TiffStructure, tag};
use crate::codec::metadata::{Exif, LeftOut, Metadata, profile};
use crate::raster::{Depth, Input, Layout, Shape};

pub fn open(file: &InputFile, _: usize) -> Result<PictureHeader> {
    let directories = wholeness::directories(file)?;
    wholeness::check(file, &directories)?;
    let main = directories.first().filter(|_| TiffStructure::new(file).is_ok());
    let (mut metadata, mut warnings) = (main.map(metadata_of).unwrap_or_default(), Vec::new());
    let dng = main.filter(|main| main.has(tag::DNG_VERSION));
    let (framing, camera, name) = if let Some(main) = dng {
        let name = main.text(tag::MODEL).unwrap_or_default();
        (dng::framing(&directories, &mut warnings)?, dng::camera(main), name)
    } else {
        let (image, exif) = unpack::describe(file, main.is_none())?;
        if let Some(block) = exif {
            metadata.set_exif(&block);
        }
        let crop = unpack::area(&image, image.crop_area.or(image.active_area));
        (
            Framing { crop, gain_maps: Vec::new() },
            camera_of(&image, &mut warnings),
            format!("{} {}", image.clean_make, image.clean_model),
        )
    };
    metadata.profile_changed(profile::wide_gamut());

    let shape = Shape { size: framing.crop.size().within_limits()?, layout: Layout::new(Depth::U16, 3) };
    let details = vec![
        ("camera", name),
        ("as shot", format!("{:.0} K, tint {:+.0}", camera.as_shot[0], camera.as_shot[1])),
    ];
    let (file, framing, is_dng, neutral) = (file.clone(), Arc::new(framing), dng.is_some(), camera.neutral);
    let header = PictureHeader::new(shape, move |workspace| {
        check_room(shape.bytes())?;
        let file = file.clone();
        let sensor = abandonable(&workspace.control, move || unpack::sensor(&file, is_dng))?;
        let balance =
            neutral.map(|each| if sensor.pattern == Pattern::Grey { 1.0 } else { each.recip() as f32 });
        Ok(Input::Random(Arc::new(Demosaiced {
            sensor,
            framing: framing.clone(),
            balance,
            idle: Default::default(),
        })))
    });
    Ok(PictureHeader { metadata, details, warnings, camera: Some(Arc::new(camera)), ..header })
}

/// The other tags, and the maker's note, describe the sensor's data and not the picture. So leaving
/// them out is no loss to warn of.
fn metadata_of(main: &Ifd<InputFile>) -> Metadata {
    let mut metadata =
        Metadata { exif: Exif::from_directory(main, &[], &mut LeftOut::default()), ..Metadata::default() };
    if let Some(exif) = &mut metadata.exif {
        exif.remove_maker_note();
    }
    metadata.set_xmp(&main.bytes(tag::XMP).ok().flatten().unwrap_or_default());
    metadata
}

fn camera_of(image: &RawImage, warnings: &mut Vec<Warning>) -> Camera {
    let mut matrices =
        Vec::from_iter(image.color_matrix.iter().map(|(&light, entries)| (light as usize, entries)));
    // The order of a hash map must not choose between two lights that are alike.
    matrices.sort_by_key(|(light, _)| *light);
    let matrices = Vec::from_iter(matrices.into_iter().filter_map(|(light, entries)| {
        Some((
            dng::kelvin_of(light),
            dng::matrix_of(&Vec::from_iter(entries.iter().copied().map(f64::from)))?,
        ))
    }));
    if matrices.is_empty() {
        warnings.push(Warning::new(
            Topic::Profile,
            "its camera's colours are not known, so they are only roughly right",
        ));
    }
    let [red, green, blue, _] = image.wb_coeffs.map(f64::from);
    Camera::new(matrices, Some([green / red, 1.0, green / blue]), 0.0)
}
