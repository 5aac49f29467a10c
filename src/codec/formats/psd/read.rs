//! Opens a Photoshop document: its colour mode, its resources, and whether its composite has alpha.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::planes::CompositeSource;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::{cut_short, damaged, unsupported};
use crate::codec::format::PictureHeader;
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::{Metadata, photoshop};
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::encoding::{Encoding, SampleFormat};
use crate::codec::samples::palette::ColourMap;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Buffer, Input, Sample, Source, with_sample};

// The numbers of the resources that are read.
const RESOLUTION: usize = 1005;
const ICC: usize = 1039;
const TRANSPARENT_INDEX: usize = 1047;
const VERSION: usize = 1057;
const EXIF: usize = 1058;
const XMP: usize = 1060;

const DUOTONE: usize = 8;

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let field = |offset, width| file.number_at(offset, width, ByteOrder::Big);
    // PSB widens some lengths, to 8 bytes for sections and 4 for rows.
    let wide = match field(4, 2)? {
        1 => 4,
        2 => 8,
        _ => return Err(damaged("an unknown version")),
    };
    let channels = field(12, 2)?;
    let bits = field(22, 2)?;
    let mode = field(24, 2)?;
    let size = Size::new(field(18, 4)?, field(14, 4)?).within_limits()?;
    let encoding = match bits {
        1 | 8 | 16 => Encoding::unsigned(bits, ByteOrder::Big),
        32 => Encoding { bits, format: SampleFormat::Float, order: ByteOrder::Big },
        _ => return Err(damaged("an impossible depth")),
    };
    let palette = section(file, 26, 4)?;
    let resources = section(file, palette.end, 4)?;
    let layers = section(file, resources.end, wide)?;
    let list = file.bytes_at(resources.start, resources.len().min(256 << 20))?;
    let resources: HashMap<_, _> =
        photoshop::resources(&list).map(|each| (each.number, each.contents)).collect();
    if resources.get(&VERSION).is_some_and(|info| info.get(4) == Some(&0)) {
        return Err(Error::new(
            Kind::Unsupported,
            "it holds layers but no composite; save it again with Maximize Compatibility",
        ));
    }

    let mut metadata = metadata(&resources);
    metadata.set_photoshop(&list);
    let colour = match (mode, bits) {
        (0, 1) => Photometric::InvertedGrey,
        (1 | DUOTONE, 8..) => Photometric::Grey,
        (2, 8) if palette.len() >= 768 => {
            let table = file.bytes_at(palette.start, 768)?;
            let clear = resources.get(&TRANSPARENT_INDEX).map(|index| ByteOrder::Big.number(index));
            let entry =
                |at| [table[at], table[256 + at], table[512 + at], if clear == Some(at) { 0 } else { 255 }];
            Photometric::Palette(ColourMap::from_bytes(encoding, (0..256).map(entry)).in_rgb(true))
        }
        (3, 8..) => Photometric::Rgb,
        (4, 8..) => Photometric::Cmyk(Inks::new(InkCoding::Inverted, &mut metadata.icc)),
        (9, 8..) => {
            metadata.icc = None;
            Photometric::Lab { signed: false }
        }
        (7, _) => return Err(unsupported("a multichannel document")),
        _ => return Err(damaged("an impossible colour mode")),
    };
    let has_alpha = channels > colour.channels() && has_merged_alpha(file, &layers, wide) == Ok(true);
    let mut model = ColourModel {
        colour,
        alpha: if has_alpha { Alpha::OnWhite } else { Alpha::None },
        depth: encoding.depth(),
    };
    if channels < model.channels() {
        return Err(damaged("it has too few channels"));
    }

    let mut warnings = Vec::from_iter(model.colour.warning());
    if mode == DUOTONE {
        warnings.push(Warning::new(Topic::Converted, "its duotone inks are read as plain grey"));
    }
    if channels > model.channels() {
        warnings.push(Warning::new(Topic::PartLeftOut, "its saved selections and spot channels are dropped"));
    }
    let details = vec![("stored as", format!("{bits}-bit {}", model.colour.name()))];
    let planes =
        CompositeSource::new(file, layers.end, size, encoding, model.channels(), channels, wide / 2)?;
    // Photoshop signs its files, and always blends. Not every other program does.
    if has_alpha && !resources.contains_key(&VERSION) && is_unblended(&planes.indexed()?, size, &model)? {
        model.alpha = Alpha::Straight;
    }
    let header = PictureHeader::converting(Arc::new(model), size, move |_| {
        Ok(Input::Random(Arc::new(planes.indexed()?)))
    });
    Ok(PictureHeader { metadata, details, warnings, ..header })
}

/// Whether some rows hold a pixel that is darker than any blend with white could be.
fn is_unblended(planes: &CompositeSource, size: Size, model: &ColourModel) -> Result<bool> {
    let channels = model.channels();
    let lights = if matches!(model.colour, Photometric::Lab { .. }) { 1 } else { channels - 1 };
    let mut buffer = Buffer::default();
    for y in (0..size.height).step_by(size.height.div_ceil(128)) {
        let row = buffer.reuse(size.width * channels * model.depth.bytes());
        planes.read(Rect::new(0, y, size.width, 1), row)?;
        let found = with_sample!(model.depth, S => {
            bytemuck::cast_slice::<u8, S>(row).chunks_exact(channels).any(|pixel| {
                let alpha = pixel[channels - 1].to_unit();
                alpha > 0.0 && pixel[..lights].iter().any(|light| light.to_unit() < 0.98 - alpha)
            })
        });
        if found {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The contents of a section that starts with its length.
fn section(file: &InputFile, offset: usize, width: usize) -> Result<Range<usize>> {
    let start = offset + width;
    let length = file.number_at(offset, width, ByteOrder::Big)?;
    if file.holds(start, length) { Ok(start..start + length) } else { Err(cut_short()) }
}

/// Whether the first extra channel is the composite's transparency. That is shown by a negative count
/// of layers, which deep documents keep in a tagged block, or by a block of its own.
fn has_merged_alpha(file: &InputFile, layers: &Range<usize>, wide: usize) -> Result<bool> {
    const WIDE_BLOCKS: &[&[u8; 4]] =
        &[b"LMsk", b"Lr16", b"Lr32", b"Layr", b"Alph", b"FMsk", b"lnk2", b"FEid", b"FXid", b"PxSD"];
    let is_negative =
        |list: &Range<usize>| Ok(!list.is_empty() && file.array_at::<1>(list.start)?[0] >= 0x80);
    if layers.is_empty() {
        return Ok(false);
    }
    let list = section(file, layers.start, wide)?;
    if !list.is_empty() {
        return is_negative(&list);
    }
    let mut offset = section(file, list.end, 4)?.end;
    while offset + 12 <= layers.end {
        let key = file.array_at(offset + 4)?;
        if matches!(&key, b"Mtrn" | b"Mt16" | b"Mt32") {
            return Ok(true);
        }
        let is_wide = WIDE_BLOCKS.contains(&&key) || file.array_at(offset) == Ok(*b"8B64");
        let block = section(file, offset + 8, if is_wide { wide } else { 4 })?;
        if matches!(&key, b"Lr16" | b"Lr32" | b"Layr") && is_negative(&block)? {
            return Ok(true);
        }
        offset = block.start + block.len().next_multiple_of(4);
    }
    Ok(false)
}

fn metadata(resources: &HashMap<usize, &[u8]>) -> Metadata {
    let mut metadata = Metadata { icc: resources.get(&ICC).map(|icc| icc.to_vec()), ..Metadata::default() };
    if let Some(info) = resources.get(&RESOLUTION) {
        metadata
            .set_dpi([0, 8].map(|at| info.number_at(at, 4, ByteOrder::Big).unwrap_or(0) as f64 / 65536.0));
    }
    if let Some(block) = resources.get(&EXIF) {
        metadata.set_exif(block);
    }
    if let Some(packet) = resources.get(&XMP) {
        metadata.set_xmp(packet);
    }
    // Photoshop stores its pixels upright, whatever the EXIF that it has passed on may say.
    metadata.take_orientation();
    metadata
}
