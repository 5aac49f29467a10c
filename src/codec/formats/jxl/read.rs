//! Opens a JPEG XL file, and decodes its first frame.

use jxl_oxide::image::BitDepth;
use jxl_oxide::{AllocTracker, AuxBoxData, JxlImage, JxlThreadPool};

use super::preview::{box_names, without_preview};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Orientation, Size};
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::{cut_short, damaged};
use crate::codec::format::{PictureHeader, first_frame_only};
use crate::codec::formats::whole;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::Metadata;
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Depth, with_sample};
use crate::system;

/// The code points of sRGB's primaries and curve.
const SRGB: [u8; 2] = [1, 13];

/// The boxes that are read, or are mere storage.
const KNOWN_BOXES: &[&[u8; 4]] = &[b"JXL ", b"ftyp", b"jxll", b"jxli", b"jbrd", b"Exif", b"xml "];

fn failure(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    damaged(format!("JPEG XL: {error}"))
}

/// Parses the file, and decodes nothing.
fn load(file: &InputFile, pool: JxlThreadPool, memory: usize) -> Result<JxlImage> {
    let builder = JxlImage::builder().pool(pool).alloc_tracker(AllocTracker::with_limit(memory));
    let input = match without_preview(file)? {
        Some(bytes) => file.cursor(0..0).after(bytes),
        None => file.cursor_from(0),
    };
    let image = builder.read(input).map_err(failure)?;
    if image.is_loading_done() { Ok(image) } else { Err(cut_short()) }
}

pub fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let image = load(file, JxlThreadPool::none(), 4 << 30)?;
    let size = Size::new(image.width() as usize, image.height() as usize).within_limits()?;
    let mut metadata = metadata(&image);
    for name in box_names(file).filter(|name| !KNOWN_BOXES.contains(&name)) {
        metadata.left_out.note(format!("box {}", name.escape_ascii()));
    }
    let facts = &image.image_header().metadata;
    let format = image.pixel_format();
    let colour = match (format.has_black(), format.is_grayscale()) {
        (true, _) => Photometric::Cmyk(Inks::new(InkCoding::Inverted, &mut metadata.icc)),
        (_, true) => Photometric::Grey,
        _ => Photometric::Rgb,
    };
    let alpha = match facts.ec_info.iter().find_map(|channel| channel.alpha_associated()) {
        None => Alpha::None,
        Some(true) => Alpha::Associated,
        Some(false) => Alpha::Straight,
    };
    let depth = match facts.bit_depth {
        BitDepth::IntegerSample { bits_per_sample: ..=8 } => Depth::U8,
        BitDepth::IntegerSample { bits_per_sample: ..=16 } => Depth::U16,
        _ => Depth::F32,
    };
    // Without a profile, floats would be taken for linear light.
    let is_srgb =
        image.original_icc().is_none() && image.rendered_cicp().is_some_and(|code| code[..2] == SRGB);
    metadata.icc.take_if(|_| is_srgb && depth != Depth::F32);
    let mut warnings = Vec::from_iter(colour.warning());
    warnings.extend((image.num_loaded_keyframes() > 1).then(first_frame_only));
    if facts.ec_info.len() > usize::from(alpha != Alpha::None) + usize::from(format.has_black()) {
        warnings.push(Warning::new(Topic::PartLeftOut, "its extra channels that are not alpha are dropped"));
    }
    let model = ColourModel { colour, alpha, depth };
    let file = file.clone();
    // The decoder holds several planes of floats for each channel.
    let header = whole::converting_header(model, size, 16 / depth.bytes(), move |out, _| {
        let image = load(&file, JxlThreadPool::rayon_global(), system::total_memory() / 4 * 3)?;
        let frame = image.render_frame(0).map_err(failure)?;
        let written =
            with_sample!(depth, S => frame.stream().write_to_buffer::<S>(bytemuck::cast_slice_mut(out)));
        if written * depth.bytes() == out.len() { Ok(()) } else { Err(damaged("a channel is missing")) }
    });
    // The decoder sets the picture upright itself.
    Ok(PictureHeader { orientation: Some(Orientation::default()), metadata, warnings, ..header })
}

fn metadata(image: &JxlImage) -> Metadata {
    let mut metadata = Metadata { icc: Some(image.rendered_icc()), ..Metadata::default() };
    if let Ok(AuxBoxData::Data(exif)) = image.aux_boxes().first_exif() {
        metadata.set_exif(exif.payload().get(exif.tiff_header_offset() as usize..).unwrap_or_default());
    }
    if let AuxBoxData::Data(packet) = image.aux_boxes().first_xml() {
        metadata.set_xmp(packet);
    }
    metadata
}
