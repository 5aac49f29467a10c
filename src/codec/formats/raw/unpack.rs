//! All that is asked of the `rawler` crate.

use std::io::Cursor;
use std::sync::Arc;

use rawler::decoders::dng::DngDecoder;
use rawler::decoders::{Decoder, RawDecodeParams};
use rawler::formats::tiff::{DirectoryWriter, GenericTiffReader, TiffWriter};
use rawler::rawimage::RawPhotometricInterpretation;
use rawler::rawsource::RawSource;
use rawler::{RawImage, RawImageData, RawLoader, RawlerError};

use super::sensor::{PERIOD, Pattern, Samples, Sensor, Site};
use crate::base::error::{Error, Kind, Result, contain_panic};
use crate::base::geometry::{Rect, Size};
use crate::base::text::printable;
use crate::codec::errors::{check_room, damaged};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::tag;

/// Calls `read` with the file's decoder. The crate panics on much that it cannot read.
fn with_decoder<T>(
    file: &InputFile,
    is_dng: bool,
    read: impl FnOnce(&dyn Decoder, &RawSource) -> rawler::Result<T>,
) -> Result<T> {
    check_room(file.length().saturating_mul(4))?;
    let source = RawSource::new_from_shared_vec(Arc::new(file.bytes_at(0, file.length())?));
    let decode = || {
        if !is_dng {
            return read(&*rawler::get_decoder(&source)?, &source);
        }
        // A DNG says all about itself, so the list of cameras, which is slow to load, can stay empty.
        // Its directories are a tree, so nothing that is chained to the first matters.
        let tiff = GenericTiffReader::new(&mut source.reader(), 0, 0, Some(0), &[])?;
        read(&DngDecoder::new(&source, tiff, &RawLoader::default())?, &source)
    };
    match contain_panic(|| Ok(decode())) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(RawlerError::Unsupported { make, model, mode, .. })) if !make.is_empty() => {
            Err(unknown(&format!("the raw files of this camera ({})", [make, model, mode].join(" ").trim())))
        }
        Ok(Err(RawlerError::Unsupported { .. })) => Err(unknown("raw files of this kind")),
        Ok(Err(RawlerError::DecoderFailed(_))) | Err(_) => Err(Error::new(
            Kind::CameraRaw,
            "its sensor's data cannot be unpacked; it is cut short, damaged, or compressed in a way that is not read",
        )),
    }
}

fn unknown(what: &str) -> Error {
    Error::new(
        Kind::CameraRaw,
        format!("{} are not read; convert this one to DNG, or develop it to a 16-bit TIFF", printable(what)),
    )
}

/// All but the pixels of a file that is not a DNG. With `wants_exif`, it also gathers a block of that.
pub fn describe(file: &InputFile, wants_exif: bool) -> Result<(RawImage, Option<Vec<u8>>)> {
    let (image, exif) = with_decoder(file, false, |decoder, source| {
        let image = decoder.raw_image(source, &RawDecodeParams::default(), true)?;
        let exif = if wants_exif { exif_block(decoder, source, &image).ok() } else { None };
        Ok((image, exif))
    })?;
    pattern_of(&image).map(|_| (image, exif))
}

fn exif_block(decoder: &dyn Decoder, source: &RawSource, image: &RawImage) -> rawler::Result<Vec<u8>> {
    let mut block = Cursor::new(Vec::new());
    let (mut tiff, mut main, mut photo) =
        (TiffWriter::new(&mut block)?, DirectoryWriter::new(), DirectoryWriter::new());
    decoder
        .raw_metadata(source, &RawDecodeParams::default())?
        .write_exif_tags(&mut tiff, &mut main, &mut photo)?;
    photo.add_untyped_tag(tag::EXIF_VERSION, rawler::formats::tiff::Value::Undefined(b"0232".to_vec()));
    main.add_untyped_tag(tag::MAKE, image.make.as_str());
    main.add_untyped_tag(tag::MODEL, image.model.as_str());
    main.add_untyped_tag(tag::EXIF, photo.build(&mut tiff)?);
    tiff.build(main)?;
    Ok(block.into_inner())
}

pub fn area(image: &RawImage, part: Option<rawler::imgop::Rect>) -> Rect {
    let whole = Rect::new(0, 0, image.width, image.height);
    part.map_or(whole, |part| Rect::new(part.p.x, part.p.y, part.d.w, part.d.h).intersection(whole))
}

fn pattern_of(image: &RawImage) -> Result<Pattern> {
    let is_slanted = image.camera.find_hint("fuji_rotation") || image.camera.find_hint("fuji_rotation_alt");
    match (&image.photometric, image.cpp) {
        (_, 3) => Ok(Pattern::Colour),
        (RawPhotometricInterpretation::Cfa(config), 1) if config.cfa.is_rgb() && !is_slanted => {
            match (config.cfa.width, config.cfa.height, config.cfa.flat_pattern().as_slice()) {
                (2, 2, [1, _, _, 1] | [_, 1, 1, _]) => Ok(Pattern::Bayer),
                (2 | 3 | 6, 2 | 3 | 6, _) => Ok(Pattern::Other),
                _ => Err(unknown("sensors with this pattern of colours")),
            }
        }
        (RawPhotometricInterpretation::BlackIsZero | RawPhotometricInterpretation::LinearRaw, 1) => {
            Ok(Pattern::Grey)
        }
        _ => Err(unknown(&format!(
            "sensors of four colours or on a slant, as in this {} {},",
            image.make, image.model
        ))),
    }
}

pub fn sensor(file: &InputFile, is_dng: bool) -> Result<Sensor> {
    let image = with_decoder(file, is_dng, |decoder, source| {
        decoder.raw_image(source, &RawDecodeParams::default(), false)
    })?;
    let (pattern, active, size) =
        (pattern_of(&image)?, area(&image, image.active_area), Size::new(image.width, image.height));
    let (blacks, whites, black) = (image.blacklevel.as_vec(), image.whitelevel.as_vec(), &image.blacklevel);
    // A DNG's pattern of blacks begins at its active area.
    let [left, top] = if is_dng { [active.x, active.y].map(|start| PERIOD - start % PERIOD) } else { [0; 2] };
    // Floats are white at 1, unless the file says otherwise.
    let is_unit = matches!(image.data, RawImageData::Float(_))
        && whites.first().is_some_and(|&white| white == 65535.0 || white > 1e7);
    let site = |index: usize| {
        let (x, y, plane) = (index % PERIOD, index / PERIOD % PERIOD, index / (PERIOD * PERIOD));
        let colour = match &image.photometric {
            RawPhotometricInterpretation::Cfa(config) if image.cpp == 1 => config.cfa.color_at(y, x).min(2),
            _ => plane,
        };
        let cell = (y + top) % black.height.max(1) * black.width + (x + left) % black.width.max(1);
        let black = *blacks.get(cell * black.cpp + plane % black.cpp.max(1))?;
        let white = if is_unit {
            1.0
        } else {
            *whites.get(if whites.len() == 4 { y % 2 * 2 + x % 2 } else { plane % whites.len().max(1) })?
        };
        (white > black).then_some(Site { colour, black, white })
    };
    let sites = (0..image.cpp * PERIOD * PERIOD)
        .map(site)
        .collect::<Option<_>>()
        .ok_or_else(|| damaged("its white is no lighter than its black"))?;
    let (count, samples) = match image.data {
        RawImageData::Integer(samples) => (samples.len(), Samples::Integer(samples)),
        RawImageData::Float(samples) => (samples.len(), Samples::Float(samples)),
    };
    if count < size.area() * image.cpp || active.area() == 0 {
        return Err(damaged("its sensor has fewer pixels than it says"));
    }
    Ok(Sensor { samples, size, pattern, sites, active })
}
